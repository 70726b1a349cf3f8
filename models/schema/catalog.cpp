#include "models/schema/catalog.h"

#include "models/base/sql_quoting.h"
#include "models/mysql/cells.h"
#include "models/sql/lexer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::schema {
namespace {

using mysql::number_in;
using mysql::Row;

std::string text_of(const mysql::Cell& cell) {
    return cell.value_or("");
}

/// From "enum('a','it''s')". None if the server had to spell one in hexadecimal.
std::vector<std::string> parse_labels(std::string_view type) {
    std::vector<std::string> labels;
    sql::Lexer lexer(type.substr(type.find('(') + 1));
    do {
        const sql::Token label = lexer.next();
        if (!label.text.starts_with('\''))
            return {};
        labels.push_back(lexer.unquoted(label));
    } while (lexer.next().text == ",");
    return labels;
}

/// information_schema speaks utf8mb3, and puts a question mark for what that lacks.
bool may_have_lost_characters(const binlog::ColumnDefinition& column) {
    constexpr std::array<std::string_view, 6> richer{"utf8mb4", "utf16",   "utf16le",
                                                     "utf32",   "gb18030", "binary"};
    return (column.charset.empty() || std::ranges::contains(richer, column.charset)) &&
           std::ranges::any_of(column.labels, [](const std::string& label) { return label.contains('?'); });
}

constexpr std::string_view column_fields =
    "COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE, EXTRA, CHARACTER_SET_NAME, CHARACTER_OCTET_LENGTH, "
    "NUMERIC_PRECISION, COALESCE(NUMERIC_SCALE, DATETIME_PRECISION), COLLATION_NAME "
    "/*M!100304 , GENERATION_EXPRESSION */";

binlog::ColumnDefinition parse_column(const Row& row) {
    const auto type = text_of(row.at(2));
    const auto extra = text_of(row.at(4));
    binlog::ColumnDefinition column{
        .name = text_of(row.at(0)),
        .data_type = lowercase(text_of(row.at(1))),
        .nullable = row.at(3) == "YES",
        .generated = extra.contains(" GENERATED"), // MySQL's DEFAULT_GENERATED is an ordinary column.
        .invisible = extra.contains("INVISIBLE"),
        .updates_itself = lowercase(extra).contains("on update"),
        .charset = text_of(row.at(5)),
        .max_bytes = number_in(row.at(6)),
        .precision = number_in<unsigned>(row.at(7)),
        .scale = number_in<unsigned>(row.at(8)),
        .collation = text_of(row.at(9))};
    if (column.data_type == "enum" || column.data_type == "set")
        column.labels = parse_labels(type);
    else
        column.is_unsigned = type.contains(" unsigned");
    if (may_have_lost_characters(column))
        column.labels.clear();
    return column;
}

/// Granted on everything or on the schema, to the account itself. What its roles give is not listed.
std::string privilege_query(std::string_view privilege, std::string_view schema) {
    return fmt::format(
        "SELECT 1 FROM (SELECT GRANTEE, PRIVILEGE_TYPE FROM information_schema.USER_PRIVILEGES UNION ALL "
        "SELECT GRANTEE, PRIVILEGE_TYPE FROM information_schema.SCHEMA_PRIVILEGES WHERE {} LIKE "
        "TABLE_SCHEMA) "
        "AS granted WHERE PRIVILEGE_TYPE = '{}' AND "
        "CAST(REPLACE(GRANTEE, '''', '') AS BINARY) = CAST(CURRENT_USER() AS BINARY)",
        sql_string(schema), privilege);
}

using RowsByTable = std::map<std::string, std::vector<Row>>;

/// Takes the first cell of each row for the name of its table.
RowsByTable by_table(mysql::Result result) {
    RowsByTable tables;
    for (Row& row : result.rows) {
        auto& rows = tables[text_of(row.at(0))];
        row.erase(row.begin());
        rows.push_back(std::move(row));
    }
    return tables;
}

} // namespace

std::map<std::string, Definition> describe_tables(mysql::Connection& connection, std::string_view schema,
                                                  std::span<const std::string> names) {
    const auto literals =
        names | std::views::transform([](const std::string& name) { return sql_string(name); });
    auto results = connection.query_all(
        fmt::format("SELECT TABLE_NAME, {0} FROM information_schema.COLUMNS {1} ORDER BY ORDINAL_POSITION;"
                    "SELECT TABLE_NAME, COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE {1} AND "
                    "CONSTRAINT_NAME = 'PRIMARY' "
                    "ORDER BY ORDINAL_POSITION;"
                    "SELECT TABLE_NAME, UNIX_TIMESTAMP(CREATE_TIME), TABLE_TYPE, ENGINE FROM "
                    "information_schema.TABLES {1};"
                    "SELECT TABLE_NAME FROM information_schema.STATISTICS {1} AND INDEX_TYPE = 'HASH' "
                    "AND NON_UNIQUE = 0 AND SEQ_IN_INDEX = 1",
                    column_fields,
                    // With "=", servers before MySQL 8.0 go straight to the table's file.
                    fmt::format("WHERE TABLE_SCHEMA = {} AND TABLE_NAME {} ({})", sql_string(schema),
                                names.size() == 1 ? "=" : "IN", fmt::join(literals, ", "))));
    RowsByTable keys = by_table(std::move(results.at(1))), all_facts = by_table(std::move(results.at(2))),
                hash_keys = by_table(std::move(results.at(3)));
    std::map<std::string, Definition> tables;
    for (const auto& [name, columns] : by_table(std::move(results[0]))) {
        if (!all_facts.contains(name))
            continue;
        binlog::TableDefinition definition{.origin = connection.address()};
        for (const auto& row : columns)
            definition.columns.push_back(parse_column(row));
        for (const auto& row : keys[name])
            definition.primary_key.push_back(text_of(row.at(0)));
        const auto& facts = all_facts[name].front();
        const auto ends_period = [](const Row& column) { return column.back() == "ROW END"; };
        definition.hidden_period =
            facts.at(1) == "SYSTEM VERSIONED" && std::ranges::none_of(columns, ends_period);
        if (connection.dialect().has_hash_unique_keys && facts.at(2) != "MEMORY")
            definition.hash_keys = hash_keys[name].size();
        if (const auto seconds = number_in<std::int64_t>(facts.at(0)))
            definition.create_time = WallTime(std::chrono::seconds(seconds));
        tables[name] = std::make_shared<const binlog::TableDefinition>(std::move(definition));
    }
    return tables;
}

std::vector<std::string> list_tables(mysql::Connection& connection, std::string_view schema) {
    const auto result = connection.query(
        "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = " + sql_string(schema));
    return result.rows | std::views::transform([](const Row& row) { return text_of(row.at(0)); }) |
           std::ranges::to<std::vector>();
}

Definition describe_table(mysql::Connection& connection, const TableName& table) {
    const auto tables = describe_tables(connection, table.schema, std::array{table.name});
    return tables.empty() ? nullptr : tables.begin()->second;
}

std::uint64_t estimated_rows(mysql::Connection& connection, const TableName& table) {
    return number_in(connection.query_value(fmt::format(
        "SELECT TABLE_ROWS FROM information_schema.TABLES WHERE TABLE_SCHEMA = {} AND TABLE_NAME = {}",
        sql_string(table.schema), sql_string(table.name))));
}

std::vector<Index> indexes_of(mysql::Connection& connection, const TableName& table) {
    const auto parts =
        connection.query(fmt::format("SHOW INDEX FROM {}.{}", sql_name(table.schema), sql_name(table.name)));
    std::vector<Index> indexes;
    for (const Row& part : parts.rows) {
        const auto text = [&](std::string_view column) { return text_of(parts.cell(part, column)); };
        if (indexes.empty() || indexes.back().name != text("Key_name"))
            indexes.push_back({.name = text("Key_name"),
                               .unique = text("Non_unique") == "0",
                               .finds_rows = text("Index_type") != "FULLTEXT" &&
                                             text("Index_type") != "SPATIAL" && text("Visible") != "NO"});
        Index& index = indexes.back();
        index.columns.push_back(text("Column_name"));
        index.nullable |= text("Null") == "YES";
        index.has_prefix |= !text("Sub_part").empty();
        index.cardinality = std::max(index.cardinality, number_in(parts.cell(part, "Cardinality")));
    }
    return indexes;
}

std::vector<std::pair<std::string, Columns>> unique_keys(mysql::Connection& connection,
                                                         const binlog::Table& table) {
    std::vector<std::pair<std::string, Columns>> keys;
    for (const Index& index : indexes_of(connection, {table.schema, table.name})) {
        if (auto places = places_of(index.columns, table.columns);
            index.unique && !index.has_prefix && !places.empty())
            keys.emplace_back(index.name, std::move(places));
    }
    return keys;
}

std::vector<Trigger> triggers_of(mysql::Connection& connection, const TableName& table) {
    const auto result = connection.query(fmt::format(
        "SELECT TRIGGER_NAME, EVENT_MANIPULATION, EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS "
        "WHERE EVENT_OBJECT_SCHEMA = {}{} ORDER BY 1",
        sql_string(table.schema),
        table.name.empty() ? "" : " AND EVENT_OBJECT_TABLE = " + sql_string(table.name)));
    std::vector<Trigger> triggers;
    triggers.reserve(result.rows.size());
    for (const Row& row : result.rows)
        triggers.push_back({text_of(row.at(0)), lowercase(text_of(row.at(1))), text_of(row.at(2))});
    return triggers;
}

bool sees_tables(mysql::Connection& connection) {
    return !connection.query(privilege_query("SELECT", "")).rows.empty() ||
           !connection
                .query("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA NOT IN "
                       "('mysql', 'sys', 'information_schema', 'performance_schema') LIMIT 1")
                .rows.empty();
}

std::string grant_to_see(mysql::Connection& connection, std::string_view schema) {
    return fmt::format("GRANT SELECT ON {}.* TO {}", sql_name(schema),
                       sql_account(connection.query_value("SELECT CURRENT_USER()")));
}

} // namespace relaylens::schema
