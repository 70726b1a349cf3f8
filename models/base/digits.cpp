#include "models/base/digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace relaylens {
namespace {

/// `significand` times ten to the `exponent`.
char* lay_out(char* out, std::uint64_t significand, int exponent) {
    // The digits go one place to the right, and those before the point move back. Copying them from another
    // buffer would stall on the stores just made.
    *out = '.';
    char* end = write_unsigned(out + 1, significand);
    const int count = static_cast<int>(end - out - 1);
    const int whole = count + exponent;
    const auto put_point_after = [&](int digits) {
        for (int place = 0; place < digits; ++place)
            std::swap(out[place], out[place + 1]);
        return digits == count ? end - 1 : end;
    };
    if (whole < -14 || (whole > 15 && exponent >= 0)) {
        out = put_point_after(1);
        *out = 'e';
        return write_signed(out + 1, whole - 1);
    }
    if (whole <= 0)
        return write_unsigned(std::fill_n(std::copy_n("0.", 2, out), -whole, '0'), significand);
    if (exponent >= 0)
        return std::fill_n(write_unsigned(out, significand), exponent, '0');
    return put_point_after(whole);
}

/// Neither to_chars nor fmt's public functions give the digits without a layout of their own.
char* write_float(char* out, auto number) {
    *out = '-';
    const auto decimal = fmt::detail::dragonbox::to_decimal(std::abs(number));
    return lay_out(out + std::signbit(number), decimal.significand, decimal.exponent);
}

} // namespace

constinit const std::array<std::uint32_t, 10'000> four_digits = [] {
    std::array<std::uint32_t, 10'000> table{};
    for (std::uint32_t number = 0; number < table.size(); ++number)
        table[number] =
            0x30303030 | number / 1000 | number / 100 % 10 << 8 | number / 10 % 10 << 16 | number % 10 << 24;
    return table;
}();

char* write_shortest(char* out, double number) {
    return write_float(out, number);
}

char* write_shortest(char* out, float number) {
    return write_float(out, number);
}

void write_hex(TextBuffer& out, std::string_view bytes, HexCase letters) {
    const char* digits = letters == HexCase::Lower ? "0123456789abcdef" : "0123456789ABCDEF";
    while (!bytes.empty()) {
        const auto piece = bytes.substr(0, 1 << 14);
        char* next = out.room(2 * piece.size());
        for (const unsigned char byte : piece) {
            *next++ = digits[byte >> 4];
            *next++ = digits[byte & 15];
        }
        out.advance_to(next);
        bytes.remove_prefix(piece.size());
    }
}

} // namespace relaylens
