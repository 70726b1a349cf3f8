#pragma once

#include <string>

namespace relaylens::sql {

struct TableName {
    std::string schema;
    std::string name;

    auto operator<=>(const TableName&) const = default;
};

} // namespace relaylens::sql
