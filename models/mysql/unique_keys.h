#pragma once

#include "models/binlog/table.h"
#include "models/mysql/connection.h"

#include <algorithm>

namespace relaylens::mysql {

/// Places in a table's columns.
using Columns = std::vector<std::size_t>;

/// With their names, in the server's order. Those on an expression or on the start of a value, by which no
/// row can be named, are left out. Throws ServerError.
std::vector<std::pair<std::string, Columns>> unique_keys(Connection& connection, const binlog::Table& table);

/// Empty if the table lacks one of them.
Columns places_of(const std::vector<std::string>& names, const auto& columns) {
    Columns places;
    for (const auto& name : names) {
        const auto found = std::ranges::find_if(
            columns, [&](const auto& column) { return equals_ignoring_case(column.name, name); });
        if (found == columns.end())
            return {};
        places.push_back(found - columns.begin());
    }
    return places;
}

} // namespace relaylens::mysql
