#include "models/base/digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace relaylens {
namespace {

/// `significand` times ten to the `exponent`.
char* lay_out(char* out, std::uint64_t significand, int exponent) {
    constexpr std::size_t most_digits = 17;
    char digits[max_number_size] = {};
    const int count = static_cast<int>(write_unsigned(digits, significand) - digits);
    const int whole = count + exponent;
    // A copy of fixed size is quicker than an exact one.
    const auto copy_digits = [&](char* target, int first) {
        std::memcpy(target, digits + first, most_digits);
        return target + count - first;
    };
    if (whole < -14 || (whole > 15 && exponent >= 0)) {
        out[0] = digits[0];
        out[1] = '.';
        out = count == 1 ? out + 1 : copy_digits(out + 2, 1);
        *out = 'e';
        return write_signed(out + 1, whole - 1);
    }
    if (whole <= 0)
        return copy_digits(std::fill_n(std::copy_n("0.", 2, out), -whole, '0'), 0);
    char* end = copy_digits(out, 0);
    if (exponent >= 0)
        return std::fill_n(end, exponent, '0');
    out[whole] = '.';
    return copy_digits(out + whole + 1, whole);
}

/// Neither to_chars nor fmt's public functions give the digits without a layout of their own.
char* write_float(char* out, auto number) {
    *out = '-';
    const auto decimal = fmt::detail::dragonbox::to_decimal(std::abs(number));
    return lay_out(out + std::signbit(number), decimal.significand, decimal.exponent);
}

} // namespace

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
