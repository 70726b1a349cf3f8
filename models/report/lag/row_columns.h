#pragma once

#include "models/history/reader.h"

#include <span>
#include <variant>

// The columns of a sample, which CSV and JSON share.
namespace relaylens::report {

struct Seconds {
    history::Millis millis = 0;
};

/// Unknown, a count, a duration or text.
using Cell = std::variant<std::monostate, std::int64_t, Seconds, std::string_view>;

struct RowColumn {
    std::string_view name;
    Cell (*cell)(const history::LagRow&);
};

/// Those after the time.
std::span<const RowColumn> row_columns();

/// Appends `cell` if it is a number, and returns whether it is.
bool append_number(std::string& text, const Cell& cell);

std::string_view name_of(history::Resolution resolution);

} // namespace relaylens::report
