#include "models/recovery/drift/table_keys.h"

#include "models/base/sql_quoting.h"
#include "models/mysql/cells.h"
#include "models/mysql/table_catalog.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::trace {
namespace {

using sql::TableName;

/// `side` is "" for the child and "REFERENCED_" for the parent.
std::vector<Reference> read_references(mysql::Connection& connection, std::string_view side,
                                       const TableName& table) {
    const auto result = connection.query(fmt::format(
        "SELECT CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, "
        "COLUMN_NAME, REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE {0}TABLE_SCHEMA "
        "= "
        "{1} AND {0}TABLE_NAME = {2} AND REFERENCED_TABLE_NAME IS NOT NULL ORDER BY 2, 3, 1, "
        "ORDINAL_POSITION",
        side, sql_string(table.schema), sql_string(table.name)));
    std::vector<Reference> references;
    for (const auto& row : result.rows) {
        const auto text = [&](std::size_t cell) { return row.at(cell).value_or(""); };
        const TableName child{text(1), text(2)};
        if (references.empty() || references.back().name != text(0) || references.back().child != child)
            references.push_back({text(0), child, {text(3), text(4)}});
        references.back().child_columns.push_back(text(5));
        references.back().parent_columns.push_back(text(6));
    }
    return references;
}

/// Some servers hide the rules in information_schema from an account that may only read.
std::string_view rules_of(const Reference& reference, std::string_view create_table) {
    const auto start =
        create_table.find(fmt::format("\n  CONSTRAINT {} FOREIGN KEY", sql_name(reference.name)));
    if (start == std::string_view::npos)
        throw Error(fmt::format("the rules of the foreign key {} cannot be read", printable(reference.name)));
    const auto line = create_table.substr(start, create_table.find('\n', start + 1) - start);
    return line.substr(line.rfind(')'));
}

} // namespace

std::vector<Reference> references_from(mysql::Connection& connection, const TableName& child) {
    return read_references(connection, "", child);
}

std::vector<Reference> references_to(mysql::Connection& connection, const TableName& parent) {
    return read_references(connection, "REFERENCED_", parent);
}

std::vector<CascadeOrigin> cascade_origins(mysql::Connection& connection, const TableName& table) {
    std::vector<CascadeOrigin> origins;
    std::vector<CascadeOrigin> open{{table, {.deletes = true}, {.updates = true}}};
    while (!open.empty()) {
        const CascadeOrigin child = std::move(open.back());
        open.pop_back();
        // It also fails for a table that the account cannot see, whose keys would seem to be none.
        const auto shown = connection.query(
            fmt::format("SHOW CREATE TABLE {}.{}", sql_name(child.table.schema), sql_name(child.table.name)));
        for (const auto& reference : references_from(connection, child.table)) {
            const auto rules = rules_of(reference, mysql::text_in(shown.rows.at(0).at(1)));
            CascadeOrigin origin{reference.parent};
            if (rules.contains("ON DELETE CASCADE"))
                origin.of_delete = child.of_delete;
            if (rules.contains("ON DELETE SET"))
                origin.of_delete = child.of_update;
            if (rules.contains("ON UPDATE CASCADE") || rules.contains("ON UPDATE SET"))
                origin.of_update = child.of_update;
            if ((origin.of_delete | origin.of_update) == CascadeEffect())
                continue;
            if (const auto parent = mysql::describe_table(connection, origin.table.schema, origin.table.name))
                origin.referred = places_of(reference.parent_columns, parent->definition->columns);
            if (!std::ranges::contains(origins, origin))
                open.push_back(origins.emplace_back(std::move(origin)));
        }
    }
    return origins;
}

} // namespace relaylens::trace
