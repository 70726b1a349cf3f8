#pragma once

#include <string>

namespace relaylens::sql {

struct TableName {
    std::string schema;
    std::string name;

    /// "shop.orders"
    std::string full_name() const { return schema + '.' + name; }
    auto operator<=>(const TableName&) const = default;
};

} // namespace relaylens::sql
