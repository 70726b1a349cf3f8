#include "models/recovery/catalog_checks.h"

#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::recovery {
namespace {

using binlog::Table;
using binlog::ValueKind;

template <typename... Arguments>
std::string reason(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return sql_string(printable(fmt::format(format, std::forward<Arguments>(arguments)...)));
}

/// With "=", servers before MySQL 8.0 go straight to the table's file.
std::string is_table(const Table& table, std::string_view schema_column = "TABLE_SCHEMA",
                     std::string_view table_column = "TABLE_NAME") {
    return fmt::format("{} = {} AND {} = {}", schema_column, sql_string(table.schema), table_column,
                       sql_string(table.name));
}

std::string listed(const std::vector<std::string>& texts) {
    return fmt::to_string(fmt::join(texts | std::views::transform(sql_string), ", "));
}

/// To the account or to one of its active roles. MariaDB does not list what a role may do.
std::string is_granted(std::string_view privilege, std::string_view level, std::string_view where = {}) {
    return fmt::format(
        "EXISTS (SELECT 1 FROM information_schema.{}_PRIVILEGES WHERE {}PRIVILEGE_TYPE = '{}' AND "
        "FIND_IN_SET(CAST(REPLACE(GRANTEE, '''', '') AS BINARY), CAST(CONCAT_WS(',', CURRENT_USER() "
        "/*!80000 , REPLACE(CURRENT_ROLE(), '`', '') */) AS BINARY)))",
        level, where, privilege);
}

/// Empty if only a backslash or what information_schema cannot hold could spell it.
std::string labelled_type(const binlog::Column& column) {
    const auto is_odd = [](unsigned char byte) {
        return byte < ' ' || byte == '\\' || byte == '\'' || byte >= 0xF0;
    };
    if (column.labels.empty() || !column.charset || column.charset->is_binary() ||
        std::ranges::any_of(column.labels | std::views::join, is_odd))
        return {};
    return fmt::format("{}('{}')", column.kind == ValueKind::Enum ? "enum" : "set",
                       fmt::join(column.labels, "','"));
}

/// Only what would change a value without an error: strict mode rejects one that is too long or too large.
std::string keeps_values(const binlog::Column& column) {
    const auto of_type = [](std::string_view type) { return fmt::format(" AND DATA_TYPE = '{}'", type); };
    const auto fraction =
        column.is_old_temporal() ? "" : fmt::format(" AND DATETIME_PRECISION >= {}", column.scale);
    switch (column.kind) {
    case ValueKind::Decimal: return fmt::format(" AND NUMERIC_SCALE >= {}", column.scale);
    case ValueKind::Float: return " AND DATA_TYPE IN ('float', 'double')";
    case ValueKind::Double: return of_type("double");
    case ValueKind::Time: return of_type("time") + fraction;
    case ValueKind::DateTime: return of_type("datetime") + fraction;
    case ValueKind::Timestamp: return of_type("timestamp") + fraction;
    case ValueKind::Enum:
    case ValueKind::Set: {
        const auto type = labelled_type(column);
        return type.empty() ? "" : " AND COLUMN_TYPE = " + sql_string(type);
    }
    default: return {};
    }
}

std::string has_index(const ParentChange& change, bool unique_only = false) {
    return fmt::format(
        "EXISTS (SELECT 1 FROM information_schema.STATISTICS WHERE {} AND COLUMN_NAME IN ({}){})",
        is_table(*change.table), listed(change.columns), unique_only ? " AND NON_UNIQUE = 0" : "");
}

std::string refers_to(const Table& table) {
    return is_table(table, "k.REFERENCED_TABLE_SCHEMA", "k.REFERENCED_TABLE_NAME");
}

/// MariaDB hides the rules of a key from those who may only read, and it then counts as cascading.
std::string may_cascade(std::string_view rule) {
    return fmt::format("NOT EXISTS (SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS AS r WHERE "
                       "r.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND r.TABLE_NAME = k.TABLE_NAME AND "
                       "r.CONSTRAINT_NAME = k.CONSTRAINT_NAME AND r.{} IN ('RESTRICT', 'NO ACTION'))",
                       rule);
}

std::string backticked(std::string_view expression) {
    return fmt::format("'`', REPLACE({}, '`', '``'), '`'", expression);
}

} // namespace

std::string lock_definition(const Table& table) {
    return fmt::format("DO (SELECT 1 FROM {}.{} WHERE FALSE FOR UPDATE)", script_name(table.schema),
                       script_name(table.name));
}

std::string has_global_privilege(std::string_view privilege) {
    return is_granted(privilege, "USER");
}

std::string trigger_check(const Table& table, binlog::RowAction action) {
    return fmt::format(
        "COALESCE((SELECT CONCAT('the trigger ', TRIGGER_NAME, ' would fire') FROM "
        "information_schema.TRIGGERS "
        "WHERE {} AND LOWER(EVENT_MANIPULATION) = '{}' LIMIT 1), IF({} OR {} OR {}, NULL, {}))",
        is_table(table, "EVENT_OBJECT_SCHEMA", "EVENT_OBJECT_TABLE"), binlog::action_name(action),
        is_granted("TRIGGER", "USER"),
        is_granted("TRIGGER", "SCHEMA", sql_string(table.schema) + " LIKE TABLE_SCHEMA AND "),
        is_granted("TRIGGER", "TABLE", is_table(table) + " AND "),
        reason("this account needs TRIGGER on {} to see whether a trigger would fire", table.full_name()));
}

std::string engine_check(const Table& table) {
    return fmt::format("IF((SELECT ENGINE FROM information_schema.TABLES WHERE {} LIMIT 1) IN (SELECT ENGINE "
                       "FROM information_schema.ENGINES WHERE TRANSACTIONS = 'YES'), NULL, {})",
                       is_table(table), reason("{} cannot roll back", table.full_name()));
}

std::string columns_check(const Table& table, std::span<const std::size_t> columns) {
    std::string cases;
    for (const std::size_t index : columns) {
        cases += fmt::format(" WHEN {} THEN COLUMN_NAME = {}{}", index + 1,
                             sql_string(table.columns[index].name), keeps_values(table.columns[index]));
    }
    return fmt::format("(SELECT IF(COUNT(*) <= {} AND SUM(CASE ORDINAL_POSITION{} END) = {}, NULL, {}) FROM "
                       "information_schema.COLUMNS WHERE {})",
                       table.columns.size(), cases, columns.size(),
                       reason("the columns of {} have changed", table.full_name()), is_table(table));
}

std::string generated_check(const Table& table, std::span<const std::size_t> columns) {
    return fmt::format(
        "(SELECT CONCAT(COLUMN_NAME, ' is generated: write the script with --schema-from') FROM "
        "information_schema.COLUMNS WHERE {} AND EXTRA LIKE '% GENERATED%' AND ORDINAL_POSITION - 1 "
        "IN ({}) LIMIT 1)",
        is_table(table), fmt::join(columns, ", "));
}

std::string sees_all_keys_check() {
    return fmt::format(
        "IF({}, NULL, 'this account needs SELECT on *.* to see the foreign keys of all schemas')",
        is_granted("SELECT", "USER"));
}

std::string cascade_check(std::span<const ParentChange> changes) {
    std::vector<std::string> indexed, deleted, updated;
    for (const auto& change : changes) {
        if (change.deletes)
            deleted.push_back(refers_to(*change.table));
        if (change.columns.empty())
            continue;
        indexed.push_back(has_index(change));
        updated.push_back(fmt::format("{} AND k.REFERENCED_COLUMN_NAME IN ({})", refers_to(*change.table),
                                      listed(change.columns)));
    }
    const auto any_of = [](const std::vector<std::string>& conditions) {
        return conditions.empty() ? "FALSE" : fmt::to_string(fmt::join(conditions, " OR "));
    };
    // A foreign key refers only to indexed columns.
    return fmt::format(
        "IF({}, COALESCE((SELECT CONCAT('it would cascade to ', k.TABLE_SCHEMA, '.', k.TABLE_NAME) FROM "
        "information_schema.KEY_COLUMN_USAGE AS k WHERE ({}) AND {} OR ({}) AND {} LIMIT 1), {}), NULL)",
        deleted.empty() ? any_of(indexed) : "TRUE", any_of(deleted), may_cascade("DELETE_RULE"),
        any_of(updated), may_cascade("UPDATE_RULE"), sees_all_keys_check());
}

std::string unindexed_check(const ParentChange& change, bool unique_only) {
    return fmt::format("IF({}, {}, NULL)", has_index(change, unique_only),
                       reason("the change to an indexed column of {} may have cascaded, unlogged",
                              change.table->full_name()));
}

std::string referrers_query(const Table& table) {
    const auto matches = [](std::string_view alias) {
        return fmt::format("GROUP_CONCAT('{}.', {}, ' = p.', {} SEPARATOR ' AND ')", alias,
                           backticked("k.COLUMN_NAME"), backticked("k.REFERENCED_COLUMN_NAME"));
    };
    // The row is locked before its children are counted, so that none can be added. It may refer to itself.
    return fmt::format(
        "(SELECT CONCAT('SELECT COALESCE(MAX(', COALESCE(GROUP_CONCAT(test SEPARATOR ' OR '), '0'), {}) FROM "
        "(SELECT CONCAT('(SELECT COUNT(*) FROM ', {}, '.', {}, ' AS c WHERE ', {}, ' LOCK IN SHARE MODE) > "
        "', "
        "IF(CAST(k.TABLE_SCHEMA AS BINARY) = {} AND CAST(k.TABLE_NAME AS BINARY) = {}, CONCAT('((', {}, ') "
        "IS "
        "TRUE)'), '0')) AS test FROM information_schema.KEY_COLUMN_USAGE AS k WHERE {} GROUP BY "
        "k.TABLE_SCHEMA, k.TABLE_NAME, k.CONSTRAINT_NAME) AS tests)",
        sql_string(fmt::format("), 0) INTO @rl_referred FROM {}.{} AS p", script_name(table.schema),
                               script_name(table.name))),
        backticked("k.TABLE_SCHEMA"), backticked("k.TABLE_NAME"), matches("c"), sql_string(table.schema),
        sql_string(table.name), matches("p"), refers_to(table));
}

} // namespace relaylens::recovery
