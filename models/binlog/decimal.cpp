#include "models/binlog/decimal.h"

#include "models/base/digits.h"

#include <fmt/format.h>

// Digits are stored big-endian in groups of nine, with a shorter group at each end. The first bit is set
// for a positive number; a negative one has all bits inverted.
namespace relaylens::binlog {
namespace {

constexpr unsigned group_digits = 9;
constexpr unsigned group_sizes[] = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
/// A column stops at 65; a computed value inside JSON may have more.
constexpr unsigned max_precision = 81;

constexpr std::size_t size_of_digits(unsigned digits) {
    return digits / group_digits * 4 + group_sizes[digits % group_digits];
}

[[noreturn]] void throw_damaged(unsigned precision, unsigned scale) {
    throw DecodeError(fmt::format("DECIMAL({},{}) or its value is impossible", precision, scale));
}

} // namespace

std::size_t decimal_size(unsigned precision, unsigned scale) {
    if (precision == 0 || precision > max_precision || scale > precision) [[unlikely]]
        throw_damaged(precision, scale);
    return size_of_digits(precision - scale) + size_of_digits(scale);
}

char* write_decimal(char* out, Bytes data, unsigned precision, unsigned scale) {
    if (data.size() != decimal_size(precision, scale)) [[unlikely]]
        throw_damaged(precision, scale);
    const bool negative = (data[0] & 0x80) == 0;
    const std::uint8_t inversion = negative ? 0xFF : 0;
    std::uint8_t sign_bit = 0x80;
    const char* next = data.data();
    const auto read_group = [&](unsigned digits) {
        std::uint32_t group = 0;
        for (auto size = group_sizes[digits]; size > 0; --size, sign_bit = 0)
            group = group << 8 | static_cast<std::uint8_t>(*next++ ^ inversion ^ sign_bit);
        if (group >= powers_of_ten[digits]) [[unlikely]]
            throw_damaged(precision, scale);
        return group;
    };

    *out = '-';
    out += negative;
    const unsigned whole = precision - scale;
    auto leading = read_group(whole % group_digits);
    auto groups = whole / group_digits;
    for (; leading == 0 && groups > 0; --groups)
        leading = read_group(group_digits);
    out = write_unsigned(out, leading);
    for (; groups > 0; --groups)
        out = write_digits(out, read_group(group_digits), group_digits);

    *out = '.';
    out += scale > 0;
    for (unsigned left = scale; left > 0;) {
        const auto digits = std::min(left, group_digits);
        out = write_digits(out, read_group(digits), digits);
        left -= digits;
    }
    return out;
}

} // namespace relaylens::binlog
