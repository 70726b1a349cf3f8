#include "models/log/filter/filter_literal.h"

#include "models/base/byte_scan.h"
#include "models/base/text.h"
#include "models/binlog/value_text.h"
#include "models/sql/folded.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

using binlog::ValueKind;

constexpr std::string_view digit_characters = "0123456789";

bool all_digits(std::string_view text) {
    return text.find_first_not_of(digit_characters) == std::string_view::npos;
}

/// Splits off what follows the first of `marks`.
std::string_view cut_at(std::string_view& text, std::string_view marks) {
    const auto mark = text.find_first_of(marks);
    if (mark == std::string_view::npos)
        return {};
    return std::exchange(text, text.substr(0, mark)).substr(mark + 1);
}

/// Appends `count` fields as two digits each; those left out are zero.
bool append_fields(std::string& digits, std::string_view text, std::string_view separators, int count) {
    for (int i = 0; i < count; ++i) {
        const auto rest = cut_at(text, separators);
        if (text.size() > 2 || !all_digits(text))
            return false;
        digits += fmt::format("{:0>2}", text);
        text = rest;
    }
    return text.empty();
}

/// "2027-01-01 14:00" as 20270101140000. Unlike a WallTime, this has room for zero dates.
std::optional<ExactNumber> parse_moment(std::string_view text) {
    if (text.ends_with('z'))
        text.remove_suffix(1);
    auto clock = cut_at(text, " t");
    const auto fraction = cut_at(clock, ".");
    const auto month_and_day = cut_at(text, "-/");
    std::string digits(text);
    if (text.size() != 4 || !append_fields(digits, month_and_day, "-/", 2) ||
        !append_fields(digits, clock, ":", 3))
        return std::nullopt;
    return ExactNumber::parse(fmt::format("{}.{}", digits, fraction));
}

/// "-838:59:59.5" as -8385959.5.
std::optional<ExactNumber> parse_clock(std::string_view text) {
    const auto fraction = cut_at(text, ".");
    const auto rest = cut_at(text, ":");
    std::string digits(text);
    if (rest.empty() || !append_fields(digits, rest, ":", 2))
        return std::nullopt;
    return ExactNumber::parse(fmt::format("{}.{}", digits, fraction));
}

std::partial_ordering compare(const std::optional<ExactNumber>& left,
                              const std::optional<ExactNumber>& right) {
    return left && right ? std::partial_ordering(*left <=> *right) : std::partial_ordering::unordered;
}

/// Ignores the case of ASCII letters.
bool contains_any_case(std::string_view text, std::string_view wanted) {
    if (wanted.empty() || text.size() < wanted.size())
        return wanted.empty();
    constexpr signed char lower = 0x20;
    const auto first = static_cast<signed char>(wanted.front() | lower),
               last = static_cast<signed char>(wanted.back() | lower);
    const std::size_t starts = text.size() - wanted.size() + 1;
    const auto may_start_in_block = [&](const char* bytes) {
        using byte_scan::word_at;
        const auto both = std::bit_cast<byte_scan::Halves>(
            ((word_at<ByteBlock>(bytes) | lower) == first) &
            ((word_at<ByteBlock>(bytes + wanted.size() - 1) | lower) == last));
        return (both[0] | both[1]) != 0;
    };
    for (std::size_t block = 0; block < starts; block += sizeof(ByteBlock)) {
        const std::size_t end = std::min(block + sizeof(ByteBlock), starts);
        if (end >= sizeof(ByteBlock) && !may_start_in_block(text.data() + end - sizeof(ByteBlock)))
            continue;
        for (std::size_t start = block; start < end; ++start) {
            if ((text[start] | lower) == first &&
                equals_ignoring_case(text.substr(start, wanted.size()), wanted))
                return true;
        }
    }
    return false;
}

/// Of the letters beyond ASCII, only U+0130 and the kelvin sign fold into it.
bool may_fold_into(std::string_view text, std::string_view wanted) {
    return !is_ascii(wanted) || (wanted.contains('i') && text.contains("\u0130")) ||
           (wanted.contains('k') && text.contains("\u212A"));
}

/// Numbers, times, UUIDs and addresses are written with these.
bool may_be_in_scalar(std::string_view wanted) {
    return std::ranges::all_of(wanted, [](char byte) { return byte <= ':' || (byte >= 'a' && byte <= 'f'); });
}

} // namespace

bool contains_folded(std::string_view text, std::string_view wanted) {
    if (!is_ascii(text) && may_fold_into(text, wanted))
        return sql::folded(text).contains(wanted);
    return contains_any_case(text, wanted);
}

bool shows_text(const binlog::Value& value, std::string_view wanted) {
    if (value.absent() || value.null() || (is_scalar(value.column->kind) && !may_be_in_scalar(wanted)))
        return false;
    // Binary data is shown in hexadecimal, where any short number would be found by chance.
    if (value.column->kind != ValueKind::String || wanted.starts_with("0x"))
        return contains_folded(binlog::display_text(value), wanted);
    if (!value.column->charset || value.column->charset->is_utf8())
        return contains_folded(value.data, wanted);
    std::string converted;
    return contains_folded(binlog::text_of(value, converted).value_or(value.data), wanted);
}

std::optional<ExactNumber> ExactNumber::parse(std::string_view text) {
    ExactNumber number{.negative = text.starts_with('-')};
    if (text.starts_with('-') || text.starts_with('+'))
        text.remove_prefix(1);
    if (text.find_first_of("eE") != std::string_view::npos) {
        const auto power = cut_at(text, "eE");
        const auto exponent = parse_number<std::int16_t>(power.substr(power.starts_with('+') ? 1 : 0));
        if (!exponent)
            return std::nullopt;
        number.exponent = *exponent;
    }
    const auto fraction = cut_at(text, ".");
    number.digits.append(text).append(fraction);
    if (number.digits.empty() || !all_digits(number.digits))
        return std::nullopt;
    const auto zeros = number.digits.find_first_not_of('0');
    if (zeros == std::string::npos)
        return ExactNumber();
    number.exponent += std::ssize(text) - static_cast<std::int64_t>(zeros);
    number.digits.erase(number.digits.find_last_not_of('0') + 1).erase(0, zeros);
    return number;
}

std::strong_ordering ExactNumber::operator<=>(const ExactNumber& other) const {
    if (negative != other.negative)
        return other.negative <=> negative;
    const auto magnitude = [](const ExactNumber& number) {
        return std::tuple(!number.digits.empty(), number.exponent, std::string_view(number.digits));
    };
    return negative ? magnitude(other) <=> magnitude(*this) : magnitude(*this) <=> magnitude(other);
}

FilterLiteral::FilterLiteral(std::string_view text, bool quoted) : text_(sql::folded(text)) {
    null_ = !quoted && text_ == "null";
    number_ = ExactNumber::parse(!quoted && text_ == "true" ? "1" : !quoted && text_ == "false" ? "0" : text);
    integer_ = parse_number<std::int64_t>(text);
    moment_ = parse_moment(text_);
    duration_ = parse_clock(text_);
}

std::partial_ordering FilterLiteral::order_of(const binlog::Value& value) const {
    switch (value.column->kind) {
    case ValueKind::Integer:
    case ValueKind::Year:
    case ValueKind::Bit:
    case ValueKind::Float:
    case ValueKind::Double:
    case ValueKind::Decimal: return order_of_number(value);
    case ValueKind::Date:
    case ValueKind::DateTime:
    case ValueKind::Timestamp: return compare(parse_moment(binlog::display_text(value)), moment_);
    case ValueKind::Time: return compare(parse_clock(binlog::display_text(value)), duration_);
    case ValueKind::String:
        // Binary data is shown in hexadecimal, but often holds text.
        if (value.data.size() == text_.size() && equals_ignoring_case(value.data, text_))
            return std::partial_ordering::equivalent;
        [[fallthrough]];
    default: return sql::folded(binlog::display_text(value)) <=> text_;
    }
}

std::partial_ordering FilterLiteral::order_of_number(const binlog::Value& value) const {
    if (integer_ && value.column->kind == ValueKind::Integer &&
        value.column->signedness != binlog::Signedness::Unsigned && !value.ambiguous())
        return value.as_signed() <=> *integer_;
    // Of an integer's two readings, take the one with the literal's sign.
    if (value.ambiguous() && number_ && !number_->negative)
        return compare(ExactNumber::parse(std::to_string(value.as_unsigned())), number_);
    std::array<char, binlog::max_scalar_size> text;
    return compare(ExactNumber::parse({text.data(), binlog::write_scalar(text.data(), value)}), number_);
}

} // namespace relaylens::log
