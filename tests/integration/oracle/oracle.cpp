#include "tests/integration/oracle/oracle.h"

#include "models/base/sql_quoting.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <bit>

namespace relaylens::test {
namespace {

using nlohmann::json;

struct Column {
    std::string name;
    std::string type;

    bool is(std::initializer_list<std::string_view> types) const {
        return std::ranges::contains(types, type);
    }
    bool is_integer() const {
        return type != "point" && type != "multipoint" && (type.ends_with("int") || is({"year", "bit"}));
    }
    bool is_text() const { return type.ends_with("char") || type.ends_with("text") || is({"enum", "set"}); }
    bool is_printed() const { return is({"decimal", "date", "time", "datetime", "timestamp", "json"}); }
    bool is_mariadbs() const { return is({"uuid", "inet4", "inet6"}); }
};

struct Table {
    std::string name;
    std::string quoted_name;
    bool versioned = false;
    std::vector<Column> columns;
};

std::vector<Table> tables_of(mysql::Connection& connection, const std::string& schema) {
    const auto listed = connection.query_all(fmt::format(
        "SET time_zone = '+00:00';"
        "SELECT TABLE_NAME, TABLE_TYPE FROM information_schema.TABLES WHERE TABLE_SCHEMA = '{0}' ORDER BY 1;"
        "SELECT TABLE_NAME, COLUMN_NAME, DATA_TYPE, GENERATION_EXPRESSION FROM information_schema.COLUMNS "
        "WHERE TABLE_SCHEMA = "
        "'{0}' ORDER BY ORDINAL_POSITION",
        schema));
    std::vector<Table> tables;
    for (const auto& row : listed.at(1).rows) {
        auto& table = tables.emplace_back(*row[0], sql_name(schema) + '.' + sql_name(*row[0]),
                                          row[1] == "SYSTEM VERSIONED");
        bool declares_period = false;
        for (const auto& column : listed.at(2).rows) {
            if (column[0] != table.name)
                continue;
            table.columns.emplace_back(*column[1], *column[2]);
            declares_period |= column[3] == "ROW START";
        }
        if (table.versioned && !declares_period)
            table.columns.insert(table.columns.end(), {{"row_start", "timestamp"}, {"row_end", "timestamp"}});
    }
    return tables;
}

std::vector<mysql::Row> select(mysql::Connection& connection, const Table& table, auto expression_for) {
    return connection
        .query(fmt::format("SELECT {} FROM {}{}",
                           fmt::join(table.columns | std::views::transform(expression_for), ", "),
                           table.quoted_name, table.versioned ? " FOR SYSTEM_TIME ALL" : ""))
        .rows;
}

std::string shown(const Column& column, bool schema_known = true) {
    auto name = sql_name(column.name);
    if (column.is({"bit", "year", "int"}))
        return name + " + 0"; // Without the zeros of ZEROFILL.
    if (column.is({"float", "double"}))
        return name + " + 0e0"; // SELECT alone cuts a FLOAT to six digits.
    if (column.is_integer() || column.is_printed() || column.is_text() ||
        (column.is_mariadbs() && schema_known))
        return name;
    return fmt::format("LOWER(HEX({}))", name);
}

std::string stored(const Column& column) {
    const auto name = sql_name(column.name);
    if (column.is({"enum", "set"}))
        return fmt::format("CAST({} AS UNSIGNED)", name);
    if (column.is_text())
        return fmt::format("HEX({})", name);
    if (column.type != "json")
        return shown(column);
    auto typed = fmt::format("CONCAT_WS(' ', {0}, JSON_TYPE({0})", name);
    for (const auto* path :
         {"$[0]", "$[1]", "$[2]", "$[3]", "$[0][0]", "$[1][1]", "$.a", "$.d", "$.dt", "$.a[0]"})
        typed += fmt::format(", JSON_TYPE(JSON_EXTRACT({}, '{}'))", name, path);
    return typed + ')';
}

json floats_in(std::string_view hex) {
    auto floats = json::array();
    for (; !hex.empty(); hex.remove_prefix(8)) {
        const auto bits = static_cast<std::uint32_t>(std::stoul(std::string(hex.substr(0, 8)), nullptr, 16));
        floats.push_back(std::bit_cast<float>(std::byteswap(bits)));
    }
    return floats;
}

/// MySQL 5.7 prints those inside base64 as they are.
std::string with_escaped_line_ends(std::string_view text) {
    return text | std::views::split('\n') | std::views::join_with(std::string_view("\\n")) |
           std::ranges::to<std::string>();
}

/// MySQL 5.7 prints the double 1.0 as 1. The dumps compare types.
json without_zero_fractions(json value) {
    if (value.is_number_float() && std::abs(value.get<double>()) < 1e18 && value == value.get<std::int64_t>())
        return value.get<std::int64_t>();
    if (value.is_structured()) {
        for (auto& member : value)
            member = without_zero_fractions(std::move(member));
    }
    return value;
}

json expected_value(const Column& column, const mysql::Cell& cell, bool schema_known) {
    if (!cell)
        return nullptr;
    if (column.is_integer() || column.is({"float", "double"}))
        return json::parse(*cell);
    if (column.type == "json")
        return {{"json", json::parse(with_escaped_line_ends(*cell))}};
    if (column.type == "vector")
        return floats_in(*cell);
    return shown(column, schema_known).starts_with("LOWER") ? json{{"hex", *cell}} : json(*cell);
}

/// As text, since the library holds -1 equal to 18446744073709551615.
std::string comparable(const Column& column, const json& value) {
    if (column.type == "vector" && value.is_array())
        return fmt::format("{}", value.get<std::vector<float>>());
    if (column.is({"float", "double"}) && value.is_number())
        return column.type == "float" ? fmt::to_string(value.get<float>())
                                      : fmt::to_string(value.get<double>());
    return without_zero_fractions(value).dump();
}

using Fields = std::map<std::string, std::string>;

Fields fields_of(const Table& table, const json& row) {
    Fields fields;
    for (const auto& column : table.columns) {
        if (row.contains(column.name))
            fields[column.name] = comparable(column, row[column.name]);
    }
    return fields;
}

/// Tables that follow a log's changes, as a consumer of the JSON would keep them.
class Follower {
public:
    void apply(const json& change) {
        if (change.at("position") != position_)
            at_start_ = tables_;
        position_ = change.at("position");
        if (change.contains("sql"))
            return apply_statement(change.at("sql"));
        auto& rows = tables_[change.at("table")];
        if (change.at("type") == "insert")
            return rows.push_back(change.at("after"));
        const auto found = find(rows, change.at("before"));
        ASSERT_NE(found, rows.end()) << "no row was logged like the one before "
                                     << change.dump().substr(0, 2000);
        if (change.at("type") == "delete") {
            rows.erase(found);
            return;
        }
        found->update(change.at("before"));
        for (const auto& [name, value] : change.at("after").items()) {
            if (value.contains("json_diff"))
                found->erase(name);
            else
                (*found)[name] = value;
        }
    }

    const std::vector<json>& rows(const std::string& table) { return tables_[table]; }

private:
    static std::vector<json>::iterator find(std::vector<json>& rows, const json& image) {
        return std::ranges::find_if(rows, [&](const json& row) {
            return std::ranges::all_of(image.items(), [&](const auto& field) {
                return !row.contains(field.key()) || row[field.key()] == field.value();
            });
        });
    }

    void apply_statement(const std::string& sql) {
        if (sql.starts_with("SAVEPOINT"))
            saved_ = tables_;
        else if (sql.starts_with("ROLLBACK TO"))
            tables_ = saved_;
        else if (sql.starts_with("XA ROLLBACK"))
            tables_ = before_xa_;
        else if (sql.starts_with("XA PREPARE"))
            before_xa_ = at_start_;
    }

    std::map<std::string, std::vector<json>> tables_, at_start_, saved_, before_xa_;
    json position_;
};

} // namespace

std::string dump_of(mysql::Connection& connection, const std::string& schema) {
    std::vector<std::string> lines;
    for (const auto& table : tables_of(connection, schema)) {
        lines.push_back(table.name);
        for (const auto& row : select(connection, table, stored)) {
            auto& line = lines.emplace_back(table.name);
            for (const auto& [column, cell] : std::views::zip(table.columns, row))
                line += fmt::format(" | {}={}", column.name, cell.value_or("NULL"));
        }
    }
    std::ranges::sort(lines);
    return fmt::to_string(fmt::join(lines, "\n"));
}

testing::AssertionResult same_dump(std::string_view found, std::string_view expected) {
    if (found == expected)
        return testing::AssertionSuccess();
    const std::size_t at = std::ranges::mismatch(found, expected).in1 - found.begin();
    const auto around = [&](std::string_view dump) {
        return printable(dump.substr(at - std::min(at, 100UZ), 200));
    };
    return testing::AssertionFailure() << "in " << printable(found.substr(found.rfind('\n', at) + 1, 30))
                                       << "\n   found " << around(found) << "\nexpected " << around(expected);
}

void expect_json_matches_select(mysql::Connection& connection, const std::string& schema,
                                const std::string& json_lines, bool schema_known) {
    Follower follower;
    for (const auto line : split(json_lines, '\n'))
        follower.apply(json::parse(line));

    for (const auto& table : tables_of(connection, schema)) {
        SCOPED_TRACE("table " + table.name);
        auto logged = follower.rows(table.name) |
                      std::views::transform([&](const json& row) { return fields_of(table, row); }) |
                      std::ranges::to<std::vector>();
        const auto selected =
            select(connection, table, [&](const Column& column) { return shown(column, schema_known); });
        ASSERT_EQ(logged.size(), selected.size());
        for (const auto& row : selected) {
            json expected;
            for (const auto& [column, cell] : std::views::zip(table.columns, row))
                expected[column.name] = expected_value(column, cell, schema_known);
            const auto fields = fields_of(table, expected);
            const auto differences_from = [&](const Fields& candidate) {
                Fields differences;
                std::ranges::set_difference(candidate, fields, std::inserter(differences, differences.end()));
                return differences;
            };
            const auto nearest = std::ranges::min_element(
                logged, {}, [&](const Fields& candidate) { return differences_from(candidate).size(); });
            EXPECT_FALSE(nearest->empty()) << "a row has no column names";
            for (const auto& [name, value] : differences_from(*nearest))
                EXPECT_TRUE(same_dump(value, fields.at(name))) << "column " << name;
            logged.erase(nearest);
        }
    }
}

void expect_deletion_is_undone(const Workbench& bench, const std::string& schema) {
    const auto before = dump_of(bench.connection(), schema);
    std::string deletions = "SET NAMES utf8mb4, foreign_key_checks = 0;";
    for (const auto& table : tables_of(bench.connection(), schema))
        deletions += fmt::format("DELETE FROM {};", table.quoted_name);
    const auto logs = bench.log(deletions);
    ASSERT_NE(dump_of(bench.connection(), schema), before);
    std::vector<std::string> options;
    if (!bench.connection()
             .query(fmt::format("SHOW TABLE STATUS FROM {} WHERE Engine = 'MyISAM'", schema))
             .rows.empty())
        options.emplace_back("--ignore-side-effects");
    bench.run(bench.output(logs, "undo-sql", options));
    EXPECT_TRUE(same_dump(dump_of(bench.connection(), schema), before));
}

} // namespace relaylens::test
