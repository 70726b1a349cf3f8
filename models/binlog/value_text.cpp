#include "models/binlog/value_text.h"

#include "models/base/byte_scan.h"
#include "models/base/digits.h"
#include "models/binlog/decimal.h"
#include "models/binlog/temporal.h"
#include "models/binlog/valid_utf8.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace relaylens::binlog {
namespace {

template <typename Float>
char* write_finite(char* out, Bytes data) {
    const auto number = load<Float>(data.data());
    if (!std::isfinite(number)) [[unlikely]]
        throw DecodeError("a FLOAT or DOUBLE is not a number");
    return write_shortest(out, number);
}

/// The log drops trailing zeros.
std::array<std::uint8_t, 16> padded(Bytes data) {
    std::array<std::uint8_t, 16> bytes{};
    std::ranges::copy(data.substr(0, bytes.size()), bytes.begin());
    return bytes;
}

char* write_uuid(char* out, std::span<const std::uint8_t> bytes) {
    const auto part = [&](std::size_t start, std::size_t size) {
        return fmt::join(bytes.subspan(start, size), "");
    };
    return fmt::format_to(out, "{:02x}-{:02x}-{:02x}-{:02x}-{:02x}", part(0, 4), part(4, 2), part(6, 2),
                          part(8, 2), part(10, 6));
}

char* write_inet4(char* out, std::span<const std::uint8_t> bytes) {
    return fmt::format_to(out, "{}", fmt::join(bytes.first(4), "."));
}

/// Unlike inet_ntop, MariaDB shortens even a single zero group.
char* write_inet6(char* out, std::span<const std::uint8_t> bytes) {
    std::array<unsigned, 8> groups{};
    std::size_t gap_start = 0, gap_size = 0;
    for (std::size_t index = 0, zeros = 0; index < groups.size(); ++index) {
        groups[index] = bytes[2 * index] << 8 | bytes[2 * index + 1];
        zeros = groups[index] == 0 ? zeros + 1 : 0;
        if (zeros > gap_size)
            std::tie(gap_start, gap_size) = std::pair(index + 1 - zeros, zeros);
    }
    if (gap_size == 0)
        return fmt::format_to(out, "{:x}", fmt::join(groups, ":"));
    if (gap_start == 0 && (gap_size == 6 || (gap_size == 5 && groups[5] == 0xFFFF)))
        return write_inet4(fmt::format_to(out, "::{}", gap_size == 5 ? "ffff:" : ""), bytes.last(4));
    const std::span all(groups);
    return fmt::format_to(out, "{:x}::{:x}", fmt::join(all.first(gap_start), ":"),
                          fmt::join(all.subspan(gap_start + gap_size), ":"));
}

std::optional<std::string_view> string_text(const Charset* charset, Bytes data, std::string& scratch) {
    if (!charset || charset->is_utf8())
        return is_valid_utf8(data) ? std::optional(data) : std::nullopt;
    if (charset->is_binary())
        return std::nullopt;
    if (charset->extends_ascii() && is_ascii(data))
        return data;
    scratch.clear();
    return charset->convert(data, scratch) ? std::optional<std::string_view>(scratch) : std::nullopt;
}

std::optional<std::string_view> enum_text(std::span<const std::string> labels, std::uint64_t index) {
    if (labels.empty() || index > labels.size())
        return std::nullopt;
    return index == 0 ? std::string_view("") : labels[index - 1];
}

std::optional<std::string_view> set_text(std::span<const std::string> labels, std::uint64_t bits,
                                         std::string& scratch) {
    if (labels.empty() || std::cmp_greater(std::bit_width(bits), labels.size()))
        return std::nullopt;
    scratch.clear();
    for (; bits != 0; bits &= bits - 1) {
        if (!scratch.empty())
            scratch += ',';
        scratch += labels[std::countr_zero(bits)];
    }
    return scratch;
}

} // namespace

char* write_scalar(char* out, const Value& value) {
    const Column& column = *value.column;
    switch (column.kind) {
    case ValueKind::Integer:
        if (column.signedness != Signedness::Unsigned)
            return write_signed(out, value.as_signed());
        [[fallthrough]];
    case ValueKind::Year:
    case ValueKind::Bit: return write_unsigned(out, value.as_unsigned());
    case ValueKind::Float: return write_finite<float>(out, value.data);
    case ValueKind::Double: return write_finite<double>(out, value.data);
    case ValueKind::Decimal: return write_decimal(out, value.data, column.precision, column.scale);
    case ValueKind::Uuid: return write_uuid(out, padded(value.data));
    case ValueKind::Inet4: return write_inet4(out, padded(value.data));
    case ValueKind::Inet6: return write_inet6(out, padded(value.data));
    default: return write_temporal(out, column, value.data);
    }
}

std::optional<std::string_view> text_of(const Value& value, std::string& scratch) {
    const Column& column = *value.column;
    switch (column.kind) {
    case ValueKind::String: return string_text(column.charset, value.data, scratch);
    case ValueKind::Enum: return enum_text(column.labels, value.as_unsigned());
    case ValueKind::Set: return set_text(column.labels, value.as_unsigned(), scratch);
    default: return std::nullopt;
    }
}

bool holds_text(const Value& value) {
    const Charset* charset = value.column->charset;
    if (!charset || charset->is_utf8())
        return is_valid_utf8(value.data);
    return (charset->extends_ascii() && is_ascii(value.data)) ||
           (!charset->is_binary() && charset->accepts(value.data));
}

void write_vector(TextBuffer& out, Bytes floats) {
    out.append('[');
    for (Cursor cursor(floats); !cursor.at_end();) {
        const auto number = std::bit_cast<float>(cursor.u32());
        if (std::isfinite(number))
            out.advance_to(write_shortest(out.room(max_number_size), number));
        else
            out.append(std::isnan(number) ? "\"nan\"" : number > 0 ? "\"inf\"" : "\"-inf\"");
        if (!cursor.at_end())
            out.append(',');
    }
    out.append(']');
}

} // namespace relaylens::binlog
