#include "models/schema/foreign_keys.h"

#include "models/base/sql_quoting.h"
#include "models/mysql/cells.h"

#include <fmt/format.h>

namespace relaylens::schema {
namespace {

/// `side` is "" for the child and "REFERENCED_" for the parent.
std::vector<ForeignKey> read_key_columns(mysql::Connection& connection, std::string_view side,
                                         const TableName& table) {
    const auto result = connection.query(fmt::format(
        "SELECT CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, "
        "COLUMN_NAME, REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE "
        "WHERE {0}TABLE_SCHEMA = {1} AND {0}TABLE_NAME = {2} AND REFERENCED_TABLE_NAME IS NOT NULL "
        "ORDER BY 2, 3, 1, ORDINAL_POSITION",
        side, sql_string(table.schema), sql_string(table.name)));
    std::vector<ForeignKey> keys;
    for (const auto& row : result.rows) {
        const auto text = [&](std::size_t cell) { return row.at(cell).value_or(""); };
        const TableName child{text(1), text(2)};
        if (keys.empty() || keys.back().name != text(0) || keys.back().child != child)
            keys.push_back({text(0), child, {text(3), text(4)}});
        keys.back().child_columns.push_back(text(5));
        keys.back().parent_columns.push_back(text(6));
    }
    return keys;
}

ForeignKey::Rule rule_in(std::string_view create_table, const ForeignKey& key, const std::string& clause) {
    using enum ForeignKey::Rule;
    const auto start = create_table.find(fmt::format("\n  CONSTRAINT {} FOREIGN KEY", sql_name(key.name)));
    if (start == std::string_view::npos)
        throw Error(fmt::format("the rules of the foreign key {} cannot be read", printable(key.name)));
    const auto line = create_table.substr(start, create_table.find('\n', start + 1) - start);
    const auto rules = line.substr(line.rfind(')'));
    return rules.contains(clause + " CASCADE") ? Cascade
           : rules.contains(clause + " SET")   ? SetNull
                                               : Restrict;
}

} // namespace

std::vector<ForeignKey> foreign_keys_of(mysql::Connection& connection, const TableName& child) {
    // Some servers hide the rules in information_schema from an account that may only read.
    const auto shown = connection.query(
        fmt::format("SHOW CREATE TABLE {}.{}", sql_name(child.schema), sql_name(child.name)));
    const auto create_table = mysql::text_in(shown.rows.at(0).at(1));
    auto keys = read_key_columns(connection, "", child);
    for (ForeignKey& key : keys) {
        key.on_delete = rule_in(create_table, key, "ON DELETE");
        key.on_update = rule_in(create_table, key, "ON UPDATE");
    }
    return keys;
}

std::vector<ForeignKey> foreign_keys_to(mysql::Connection& connection, const TableName& parent) {
    return read_key_columns(connection, "REFERENCED_", parent);
}

} // namespace relaylens::schema
