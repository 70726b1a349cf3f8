#pragma once

#include "models/capture/table_name.h"
#include "models/trace/repair/sql_row.h"

// A table's unique and foreign keys on one server. Calls throw ServerError.
namespace relaylens::trace {

/// By name. Those on an expression or on the start of a value, by which no row can be named, are left out.
std::map<std::string, Columns> unique_keys(mysql::Connection& connection, const binlog::Table& table);

struct Reference {
    std::string name;
    capture::TableName child, parent;
    std::vector<std::string> child_columns, parent_columns;
};

/// The table's own foreign keys.
std::vector<Reference> references_from(mysql::Connection& connection, const capture::TableName& child);
/// Those of other tables, as far as the account may see them.
std::vector<Reference> references_to(mysql::Connection& connection, const capture::TableName& parent);

/// What a change to an ancestor can do to a table's rows by cascades, which most servers do not log.
struct CascadeEffect {
    bool deletes = false;
    bool updates = false;

    CascadeEffect operator|(CascadeEffect other) const {
        return {deletes || other.deletes, updates || other.updates};
    }
    bool operator==(const CascadeEffect&) const = default;
};

struct CascadeOrigin {
    capture::TableName table;
    CascadeEffect of_delete;
    CascadeEffect of_update;
    Columns referred; ///< An update of other columns has no effect.

    bool operator==(const CascadeOrigin&) const = default;
};

/// From however far up.
std::vector<CascadeOrigin> cascade_origins(mysql::Connection& connection, const capture::TableName& table);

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

} // namespace relaylens::trace
