#pragma once

#include "models/binlog/table_definition.h"
#include "models/mysql/connection.h"
#include "models/sql/table_name.h"

#include <algorithm>
#include <map>
#include <span>

// A server's tables as they are now, as far as the account may see them. Calls throw ServerError.
namespace relaylens::schema {

using sql::TableName;
using Definition = std::shared_ptr<const binlog::TableDefinition>;

std::vector<std::string> list_tables(mysql::Connection& connection, std::string_view schema);
/// Those of `names` that are there, by the server's spelling. It takes one round trip.
std::map<std::string, Definition> describe_tables(mysql::Connection& connection, std::string_view schema,
                                                  std::span<const std::string> names);
/// Null if there is none.
Definition describe_table(mysql::Connection& connection, const TableName& table);
std::uint64_t estimated_rows(mysql::Connection& connection, const TableName& table);

struct Index {
    std::string name;
    std::vector<std::string> columns; ///< An empty name stands for an expression.
    bool unique = false;
    bool nullable = false;   ///< Any of its columns is.
    bool has_prefix = false; ///< It holds only the start of some value.
    bool finds_rows = false; ///< By their values: it is not FULLTEXT, SPATIAL or invisible.
    std::uint64_t cardinality = 0;
};

/// In the server's order. A table that is missing or out of sight is an error.
std::vector<Index> indexes_of(mysql::Connection& connection, const TableName& table);

/// Places in a table's columns.
using Columns = std::vector<std::size_t>;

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

/// The unique indexes by which a logged row can be named, with their names.
std::vector<std::pair<std::string, Columns>> unique_keys(mysql::Connection& connection,
                                                         const binlog::Table& table);

struct Trigger {
    std::string name;
    std::string action; ///< "insert", "update" or "delete", as binlog::action_name spells them.
    std::string table;
};

/// Of one table, or with an empty name of its whole schema. The server does not tell whether there are more.
std::vector<Trigger> triggers_of(mysql::Connection& connection, const TableName& table);

/// Whether the account may see the columns of any table but the server's own, or could if there were one.
bool sees_tables(mysql::Connection& connection);
/// The GRANT that shows the connection's account the tables of `schema`.
std::string grant_to_see(mysql::Connection& connection, std::string_view schema);

} // namespace relaylens::schema
