#pragma once

#include "models/base/text.h"

#include <optional>
#include <string>
#include <vector>

namespace relaylens::mysql {

/// Empty for NULL.
using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;

struct Result {
    std::vector<std::string> columns;
    std::vector<Row> rows;
    unsigned warnings = 0;

    /// The cell in the column of that name, whatever its letter case; NULL if there is no such column.
    const Cell& cell(const Row& row, std::string_view column) const {
        static const Cell null;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (equals_ignoring_case(columns[i], column))
                return row[i];
        }
        return null;
    }
};

} // namespace relaylens::mysql
