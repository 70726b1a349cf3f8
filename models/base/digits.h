#pragma once

#include "models/base/text_buffer.h"

#include <bit>
#include <cstdint>
#include <cstring>

// Number writers for hot loops. Each returns the end of its text, and may store scrap beyond it.
namespace relaylens {

/// The room that any of them needs.
constexpr std::size_t max_number_size = 48;

constexpr std::uint32_t powers_of_ten[] = {1,       10,        100,        1'000,       10'000,
                                           100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

/// The eight digits of a number below 10^8, as the values 0 to 9, first digit in the lowest byte.
constexpr std::uint64_t eight_digits(std::uint64_t number) {
    const auto fours = number / 10'000 | number % 10'000 << 32;
    const auto hundreds = fours * 10'486 >> 20 & 0x0000007F'0000007F;
    const auto twos = hundreds | (fours - 100 * hundreds) << 16;
    const auto tens = twos * 103 >> 10 & 0x000F'000F'000F'000F;
    return tens | (twos - 10 * tens) << 8;
}

/// The last `count` of them, 1 to 8.
inline char* store_digits(char* out, std::uint64_t digits, unsigned count) {
    const std::uint64_t text = (digits | 0x30303030'30303030) >> 8 * (8 - count);
    std::memcpy(out, &text, sizeof text);
    return out + count;
}

/// Exactly `count` digits, 1 to 9, of a number below 10^9.
inline char* write_digits(char* out, std::uint32_t number, unsigned count) {
    if (count == 9) {
        *out++ = static_cast<char>('0' + number / 100'000'000);
        --count;
    }
    return store_digits(out, eight_digits(number % 100'000'000), count);
}

inline char* write_unsigned(char* out, std::uint64_t number) {
    if (number >= 100'000'000)
        return store_digits(write_unsigned(out, number / 100'000'000), eight_digits(number % 100'000'000), 8);
    const auto digits = eight_digits(number);
    return store_digits(out, digits, 8 - std::countr_zero(digits | std::uint64_t{1} << 56) / 8);
}

inline char* write_signed(char* out, std::int64_t number) {
    *out = '-';
    const auto bits = static_cast<std::uint64_t>(number);
    return write_unsigned(out + (number < 0), number < 0 ? 0 - bits : bits);
}

/// The fewest digits that read back as the same finite number, laid out as MySQL does: 0.00001, 1e15.
char* write_shortest(char* out, double number);
char* write_shortest(char* out, float number);

enum class HexCase : std::uint8_t { Lower, Upper };

/// Two digits for each byte.
void write_hex(TextBuffer& out, std::string_view bytes, HexCase letters = HexCase::Lower);

} // namespace relaylens
