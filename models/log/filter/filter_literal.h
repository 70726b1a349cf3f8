#pragma once

#include "models/binlog/value.h"
#include "models/sql/folded.h"

#include <compare>

namespace relaylens::log {

/// The same as `sql::folded(text).contains(wanted)`, but mostly without a copy.
bool contains_folded(std::string_view text, std::string_view wanted);
/// Whether a value, as it is shown and in any letter case, contains `wanted`, which is folded.
bool shows_text(const binlog::Value& value, std::string_view wanted);

/// A number of any size, exactly: 0.DIGITS times ten to the power of `exponent`.
struct ExactNumber {
    bool negative = false;
    std::string digits; ///< Without zeros at either end; empty for zero.
    std::int64_t exponent = 0;

    /// Reads "-12", "0.50" or "1e-7".
    static std::optional<ExactNumber> parse(std::string_view text);
    std::strong_ordering operator<=>(const ExactNumber& other) const;
};

/// What a filter compares values with, read beforehand in each way that a column may call for.
class FilterLiteral {
public:
    /// Unless `quoted`, NULL, TRUE and FALSE are what they are in SQL.
    FilterLiteral(std::string_view text, bool quoted);

    bool null() const { return null_; }
    const std::string& text() const { return text_; }

    /// How a present value compares with it: as a number, as a date or time, or as text in any letter case.
    /// Unordered if the literal is not of the value's kind.
    std::partial_ordering order_of(const binlog::Value& value) const;

private:
    std::partial_ordering order_of_number(const binlog::Value& value) const;

    bool null_ = false;
    std::string text_; ///< Folded.
    std::optional<ExactNumber> number_;
    std::optional<std::int64_t> integer_;
    std::optional<ExactNumber> moment_;
    std::optional<ExactNumber> duration_;
};

} // namespace relaylens::log
