#include "models/mysql/table_catalog.h"

#include "models/base/sql_quoting.h"
#include "models/mysql/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::mysql {
namespace {

std::string text_of(const Cell& cell) {
    return cell.value_or("");
}

char unescaped(char letter) {
    return letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter == '0' ? '\0' : letter;
}

/// From "enum('a','it''s')". None if the server had to spell one in hexadecimal.
std::vector<std::string> parse_labels(std::string_view type) {
    std::vector<std::string> labels;
    for (std::size_t i = type.find('(') + 1; i < type.size() && type[i - 1] != ')'; i += 2) {
        if (type[i] != '\'')
            return {};
        auto& label = labels.emplace_back();
        for (++i; i + 1 < type.size() && (type[i] != '\'' || type[i + 1] == '\''); ++i) {
            const bool escape = type[i] == '\\' || type[i] == '\'';
            label += escape ? unescaped(type[++i]) : type[i];
        }
    }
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
    "NUMERIC_PRECISION, COALESCE(NUMERIC_SCALE, DATETIME_PRECISION) /*M!100304 , GENERATION_EXPRESSION */";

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
        .scale = number_in<unsigned>(row.at(8))};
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

/// MariaDB hides a key's rules in information_schema from those who may only read, but not here.
void read_rules(Cascade& key, std::string_view create_table) {
    const auto start = create_table.find(fmt::format("CONSTRAINT {} FOREIGN KEY", sql_name(key.name)));
    auto rules = create_table.substr(std::min(start, create_table.size()));
    rules = rules.substr(0, rules.find('\n'));
    rules.remove_prefix(rules.rfind(')') + 1);
    key.on_delete = rules.contains("ON DELETE CASCADE") || rules.contains("ON DELETE SET");
    key.on_update = rules.contains("ON UPDATE CASCADE") || rules.contains("ON UPDATE SET");
}

std::vector<Cascade> find_cascades(Connection& connection, std::span<const Row> referring_columns) {
    std::vector<Cascade> keys;
    for (const auto& row : referring_columns) {
        const auto schema = text_of(row.at(0));
        const auto table = text_of(row.at(1));
        if (row.at(4) == "1") {
            auto& key = keys.emplace_back(text_of(row.at(2)), fmt::format("{}.{}", schema, table));
            const auto shown = connection.query(
                fmt::format("SET sql_mode = '', sql_quote_show_create = 1; SHOW CREATE TABLE {}.{}",
                            sql_name(schema), sql_name(table)));
            read_rules(key, text_of(shown.rows.at(0).at(1)));
        }
        if (!keys.empty())
            keys.back().parent_columns.push_back(text_of(row.at(3)));
    }
    std::erase_if(keys, [](const Cascade& key) { return !key.on_delete && !key.on_update; });
    return keys;
}

using RowsByTable = std::map<std::string, std::vector<Row>>;

/// Takes the first cell of each row for the name of its table.
RowsByTable by_table(Result result) {
    RowsByTable tables;
    for (Row& row : result.rows) {
        auto& rows = tables[text_of(row.at(0))];
        row.erase(row.begin());
        rows.push_back(std::move(row));
    }
    return tables;
}

} // namespace

std::map<std::string, CatalogTable> describe_tables(Connection& connection, std::string_view schema,
                                                    std::span<const std::string> names) {
    const auto literals =
        names | std::views::transform([](const std::string& name) { return sql_string(name); });
    auto results = connection.query_all(
        fmt::format("SET time_zone = '+00:00';"
                    "SELECT TABLE_NAME, {0} FROM information_schema.COLUMNS {1} ORDER BY ORDINAL_POSITION;"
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
    RowsByTable keys = by_table(std::move(results.at(2))), all_facts = by_table(std::move(results.at(3))),
                hash_keys = by_table(std::move(results.at(4)));
    std::map<std::string, CatalogTable> tables;
    for (const auto& [name, columns] : by_table(std::move(results[1]))) {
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
        if (connection.version().mariadb && facts.at(2) != "MEMORY")
            definition.hash_keys = hash_keys[name].size();
        CatalogTable& table = tables[name];
        table.definition = std::make_shared<const binlog::TableDefinition>(std::move(definition));
        if (const auto seconds = number_in<std::int64_t>(facts.at(0)))
            table.built_at = WallTime(std::chrono::seconds(seconds));
    }
    return tables;
}

std::vector<std::string> list_tables(Connection& connection, std::string_view schema) {
    const auto result = connection.query(
        "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = " + sql_string(schema));
    return result.rows | std::views::transform([](const Row& row) { return text_of(row.at(0)); }) |
           std::ranges::to<std::vector>();
}

std::optional<CatalogTable> describe_table(Connection& connection, std::string_view schema,
                                           std::string_view name) {
    const auto tables = describe_tables(connection, schema, std::array{std::string(name)});
    return tables.empty() ? std::nullopt : std::optional(tables.begin()->second);
}

bool sees_tables(Connection& connection) {
    return !connection.query(privilege_query("SELECT", "")).rows.empty() ||
           !connection
                .query("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA NOT IN "
                       "('mysql', 'sys', 'information_schema', 'performance_schema') LIMIT 1")
                .rows.empty();
}

std::string grant_to_see(Connection& connection, std::string_view schema) {
    return fmt::format("GRANT SELECT ON {}.* TO {}", sql_name(schema),
                       sql_account(connection.query_value("SELECT CURRENT_USER()")));
}

SideEffectCatalog::SideEffectCatalog(Connection& connection) : connection_(connection) {
    auto results = connection.query_all(
        "SELECT @@lower_case_table_names; SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, "
        "REFERENCED_COLUMN_NAME, ORDINAL_POSITION, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME "
        "FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL ORDER BY 1, 2, 3, "
        "5");
    ignores_case_ = results.at(0).rows.at(0).at(0) != "0";
    for (Row& row : results.at(1).rows) {
        auto& columns = referring_columns_[{key_of(text_of(row.at(5))), key_of(text_of(row.at(6)))}];
        columns.push_back(std::move(row));
    }
}

std::string SideEffectCatalog::key_of(std::string_view name) const {
    return ignores_case_ ? lowercase(name) : std::string(name);
}

const SideEffectCatalog::Schema& SideEffectCatalog::schema_named(std::string_view schema) {
    if (const auto known = schemas_.find(key_of(schema)); known != schemas_.end())
        return known->second;
    const auto results = connection_.query_all(fmt::format(
        "{}; {}; SELECT EVENT_OBJECT_TABLE, TRIGGER_NAME, EVENT_MANIPULATION "
        "FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = {} ORDER BY 2",
        privilege_query("TRIGGER", schema), privilege_query("SELECT", schema), sql_string(schema)));
    Schema found{!results.at(0).rows.empty(), !results.at(1).rows.empty()};
    for (const auto& row : results.at(2).rows)
        found.triggers[key_of(text_of(row.at(0)))].push_back(
            {text_of(row.at(1)), lowercase(text_of(row.at(2)))});
    return schemas_[key_of(schema)] = std::move(found);
}

SideEffects SideEffectCatalog::of(std::string_view schema, std::string_view name) {
    const Schema& seen = schema_named(schema);
    SideEffects effects;
    if (const auto triggers = seen.triggers.find(key_of(name)); triggers != seen.triggers.end())
        effects.triggers = triggers->second;
    else if (seen.may_see_triggers)
        effects.triggers.emplace();
    auto cascades = find_cascades(connection_, referring_columns_[{key_of(schema), key_of(name)}]);
    if (seen.may_see_keys || !cascades.empty())
        effects.cascades = std::move(cascades);
    return effects;
}

} // namespace relaylens::mysql
