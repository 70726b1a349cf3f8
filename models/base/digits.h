#pragma once

#include "models/base/text_buffer.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

// Number writers for hot loops. Each returns the end of its text, and may store scrap beyond it.
namespace relaylens {

/// The room that any of them needs.
constexpr std::size_t max_number_size = 48;

constexpr std::uint32_t powers_of_ten[] = {1,       10,        100,        1'000,       10'000,
                                           100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

/// "0000" to "9999"
extern const std::array<std::uint32_t, 10'000> four_digits;

/// The eight digits of a number below 10^8, the first in the lowest byte.
inline std::uint64_t eight_digits(std::uint64_t number) {
    const auto narrow = static_cast<std::uint32_t>(number);
    return four_digits[narrow / 10'000] | std::uint64_t{four_digits[narrow % 10'000]} << 32;
}

/// The last `count` of them, 1 to 8.
inline char* store_digits(char* out, std::uint64_t digits, unsigned count) {
    const std::uint64_t text = digits >> 8 * (8 - count);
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

/// Of a number below 10^8.
inline char* write_short_unsigned(char* out, std::uint64_t number) {
    // Counted apart from the digits, so that what is written next need not wait for them.
    const unsigned fewest = std::bit_width(number | 1) * 1233 >> 12;
    return store_digits(out, eight_digits(number), fewest + ((number | 1) >= powers_of_ten[fewest]));
}

inline char* write_unsigned(char* out, std::uint64_t number) {
    constexpr std::uint64_t eight = 100'000'000, sixteen = eight * eight;
    if (number < eight)
        return write_short_unsigned(out, number);
    out = number < sixteen ? write_short_unsigned(out, number / eight)
                           : store_digits(write_short_unsigned(out, number / sixteen),
                                          eight_digits(number / eight % eight), 8);
    return store_digits(out, eight_digits(number % eight), 8);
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
