#include "tests/integration/oracle/random_sql.h"

#include "models/base/sql_quoting.h"

#include <fmt/ranges.h>

#include <cmath>

namespace relaylens::test {

using demo::Flavour;

std::string RandomSql::digits(std::size_t count) {
    const auto alphabet = one_of({"0123456789", "0123456789", "09", "0001"});
    std::string made;
    while (made.size() < count)
        made += alphabet[below(alphabet.size())];
    return made;
}

std::string RandomSql::bytes(std::size_t most) {
    std::string hex;
    for (auto count = below(most + 1); count > 0; --count)
        hex += one_of({"00", "20", "27", "5c", "0d", fmt::format("{:02x}", below(256)),
                       fmt::format("{:02x}", below(256))});
    return "X'" + hex + '\'';
}

std::string RandomSql::text(std::size_t most) {
    const bool odd = below(3) == 0;
    std::string made;
    for (auto count = below(most + 1); count > 0; --count) {
        made += odd ? one_of({"a", "\\", "\r", "\n", "\t", "\x1a", std::string(1, '\0'), "\x7f", "\u0085",
                              "~", "é", "€", "ж", "表", "ソ", "한", "🙂"})
                    : one_of({"a", "A", "b", " ", "0", "'", "\"", ";", "%", "-", "#", "`", "\\", "\n", "é"});
    }
    return sql_string(made);
}

std::string RandomSql::floating(int max_exponent) {
    const auto range = below(2) == 0 ? max_exponent : 18;
    return fmt::format("{}{}.{}e{}", one_of({"", "-"}), 1 + below(9), digits(1 + below(17)),
                       static_cast<int>(below(2UZ * range)) - range);
}

std::string RandomSql::date() {
    return below(8) == 0 ? "0000-00-00"
                         : fmt::format("{:04}-{:02}-{:02}", 1 + below(9999), below(13), below(32));
}

std::string RandomSql::clock(std::size_t hours) {
    return fmt::format("{:02}:{:02}:{:02}.{}", below(2) * below(hours), below(2) * below(60), below(59),
                       digits(6));
}

std::string RandomSql::geometry() {
    const auto point = [&] { return floating(30) + ' ' + floating(30); };
    return fmt::format(
        "ST_GeomFromText('{}')",
        one_of({"POINT(" + point() + ')', "LINESTRING(" + point() + ',' + point() + ')',
                "GEOMETRYCOLLECTION(MULTIPOINT(" + point() + "),POLYGON((0 0,1 0,0 1,0 0)))"}));
}

std::string RandomSql::json(int depth) {
    if (const auto shape = below(5); depth > 0 && shape < 3) {
        std::vector<std::string> members;
        for (auto count = below(5); count > 0; --count)
            members.push_back((shape == 0 ? one_of({"'a'", "'d'", text(4)}) + ", " : "") + json(depth - 1));
        return fmt::format("JSON_{}({})", shape == 0 ? "OBJECT" : "ARRAY", fmt::join(members, ", "));
    }
    const auto scalar =
        one_of({"NULL", "TRUE", "FALSE", text(20), text(20), floating(300), bytes(70),
                fmt::to_string(static_cast<std::int64_t>(random_()) >> below(64)),
                fmt::format("CAST({} AS UNSIGNED)", random_() >> below(64)),
                fmt::format("{}{}.{}", one_of({"", "-"}), digits(1 + below(12)), digits(1 + below(12))),
                fmt::format("CAST('{}' AS DATE)", date()),
                fmt::format("CAST('{}{}' AS TIME(6))", one_of({"", "-"}), clock(838)),
                fmt::format("CAST('{} {}' AS DATETIME(6))", date(), clock(24)),
                fmt::format("(SELECT CAST({} AS JSON) FROM typed)",
                            one_of({"b", "y", "bin", "tiny", "plain", "ts"})),
                below(8) == 0 ? "REPEAT('large ', 12000)" : "1e0"});
    return fmt::format("JSON_EXTRACT(JSON_ARRAY({}), '$[0]')", scalar);
}

std::string RandomSql::json_edit(const std::string& column) {
    auto edited = column;
    for (auto count = 1 + below(3); count > 0; --count) {
        const auto path = sql_string(
            "$" + one_of({"", ".a", "[0]", "[1]"}) +
            one_of({".a", ".d", ".\"é \\\"\\n\"", "[0]", "[2]", "[9]",
                    flavour_ == Flavour::Mysql57 ? "[1]" : one_of({"[last]", "[last-1]", "[last-7]"})}));
        edited = below(3) == 0 ? fmt::format("JSON_REMOVE({}, {})", edited, path)
                               : fmt::format("JSON_{}({}, {}, {})", one_of({"SET", "SET", "REPLACE"}), edited,
                                             path, json(1));
    }
    return edited;
}

RandomSql::Column RandomSql::integer_column() {
    constexpr std::pair<const char*, unsigned> types[] = {
        {"TINYINT", 8}, {"SMALLINT", 16}, {"MEDIUMINT", 24}, {"INT", 32}, {"BIGINT", 64}};
    const auto [type, bits] = types[below(std::size(types))];
    const auto shift = [this](std::size_t width) { return 64 - width + below(2) * below(width); };
    if (const auto width = 1 + below(64); below(4) == 0)
        return {fmt::format("BIT({})", width),
                [=, this] { return fmt::to_string(random_() >> shift(width)); }};
    if (below(2) == 0)
        return {fmt::format("{} UNSIGNED", type),
                [=, this] { return fmt::to_string(random_() >> shift(bits)); }};
    return {type, [=, this] { return fmt::to_string(static_cast<std::int64_t>(random_()) >> shift(bits)); }};
}

RandomSql::Column RandomSql::decimal_column() {
    const auto precision = 1 + below(65);
    const auto scale = below(std::min<std::size_t>(precision, 30) + 1);
    return {fmt::format("DECIMAL({},{})", precision, scale), [=, this] {
                return fmt::format("'{}0{}.{}0'", one_of({"", "-"}), digits(below(precision - scale + 1)),
                                   digits(scale));
            }};
}

RandomSql::Column RandomSql::temporal_column() {
    const auto scale = below(7);
    switch (below(6)) {
    case 0: return {"DATE", [this] { return sql_string(date()); }};
    case 1: return {"YEAR", [this] { return fmt::to_string(below(8) == 0 ? 0 : 1901 + below(255)); }};
    case 2:
        return {fmt::format("DATETIME({})", scale), [this] { return sql_string(date() + ' ' + clock(24)); }};
    case 3:
        return {fmt::format("TIMESTAMP({})", scale),
                [this] { return fmt::format("FROM_UNIXTIME({}.{})", 1 + below(2'147'483'646), digits(6)); }};
    default:
        return {fmt::format("TIME({})", scale),
                [this] { return sql_string(one_of({"", "-"}) + clock(838)); }};
    }
}

RandomSql::Column RandomSql::string_column() {
    const auto length = below(3) == 0 ? 60 + below(196) : 1 + below(12);
    const auto compressed = flavour_ == Flavour::Mariadb && below(3) == 0 ? " COMPRESSED" : "";
    if (below(4) == 0) {
        return {one_of({fmt::format("BINARY({})", length), fmt::format("VARBINARY({}){}", length, compressed),
                        one_of({"TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB"}) + compressed}),
                [=, this] { return bytes(length); }};
    }
    const auto type =
        one_of({fmt::format("CHAR({})", length), fmt::format("VARCHAR({}){}", length, compressed),
                one_of({"TEXT", "MEDIUMTEXT", "LONGTEXT"}) + compressed});
    const auto charset = one_of({"utf8mb4", "utf8mb4", "utf8", "latin1", "ascii", "ucs2", "utf16", "utf16le",
                                 "utf32", "sjis", "cp932", "ujis", "gbk", "big5", "euckr", "koi8r", "swe7"});
    return {type + " CHARACTER SET " + charset,
            [=, this] { return fmt::format("CONVERT({} USING {})", text(length), charset); }};
}

RandomSql::Column RandomSql::labelled_column() {
    const bool is_set = below(2) == 0;
    const auto count = 1 + below(below(2) == 0 ? 5 : is_set ? 64 : 400);
    const auto stem = one_of({"l", "", "é", "it's ", "a\\"});
    std::vector<std::string> labels;
    labels.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
        labels.push_back(fmt::format("'{}{}'",
                                     stem == "it's " ? "it''s "
                                     : stem == "a\\" ? "a\\\\"
                                                     : stem,
                                     count - index));
    return {fmt::format("{}({}) CHARACTER SET {}", is_set ? "SET" : "ENUM", fmt::join(labels, ","),
                        one_of({"utf8mb4", "latin1"})),
            [=, this] { return fmt::to_string(is_set ? random_() >> (64 - count) : below(count + 1)); }};
}

RandomSql::Column RandomSql::product_specific_column() {
    if (flavour_ == Flavour::Mariadb) {
        const auto group = [this] { return one_of({"0", "0", "1", "ffff", "ab00"}); };
        if (below(2) == 0)
            return {"INET6", [=] {
                        return fmt::format("'{}:0:{}:{}:{}:{}:{}:{}'", group(), group(), group(), group(),
                                           group(), group(), group());
                    }};
        if (below(2) == 0)
            return {"INET4", [this] { return fmt::format("'{}.0.{}.{}'", below(256), below(2), below(2)); }};
        return {"UUID", [this] {
                    return fmt::format("'{}-{}-{}{}-8{}-{}'", digits(8), digits(4), one_of({"1", "4"}),
                                       digits(3), digits(3), digits(12));
                }};
    }
    if (flavour_ == Flavour::Mysql96 && below(4) == 0)
        return {"VECTOR(3)",
                [this] { return fmt::format("STRING_TO_VECTOR('[{},{}]')", floating(30), floating(30)); }};
    return {"JSON", [this] { return json(3); }};
}

RandomSql::Column RandomSql::any_column() {
    switch (below(14)) {
    case 0:
    case 1: return integer_column();
    case 2: return decimal_column();
    case 3: return {one_of({"FLOAT", "FLOAT", "FLOAT(9,3)"}), [this] { return floating(37); }};
    case 4: return {one_of({"DOUBLE", "DOUBLE", "DOUBLE(14,4)"}), [this] { return floating(307); }};
    case 5:
    case 6: return temporal_column();
    case 7: return labelled_column();
    case 8: return {"GEOMETRY", [this] { return geometry(); }};
    case 9:
    case 10: return product_specific_column();
    default: return string_column();
    }
}

std::string RandomSql::value_for(const Column& column) {
    return column.nullable && below(6) == 0 ? "NULL" : column.value();
}

std::string RandomSql::insert(Table& table) {
    std::vector<std::string> rows;
    for (auto count = 1 + below(4); count > 0; --count) {
        auto& row = rows.emplace_back(fmt::format("({}", table.next_id++));
        for (const auto& column : table.columns)
            row += ", " + value_for(column);
        row += ')';
        if (!table.keyed && below(3) == 0)
            rows.push_back(rows.back());
    }
    return fmt::format("INSERT INTO {} VALUES {};\n", table.name, fmt::join(rows, ", "));
}

std::string RandomSql::update(const Table& table) {
    std::vector<std::string> assignments;
    for (const auto& column : table.columns) {
        if (column.type == "JSON" && below(4) != 0)
            assignments.push_back(column.name + " = " + json_edit(column.name));
        else if (below(4) == 0)
            assignments.push_back(column.name + " = " + value_for(column));
    }
    if (assignments.empty() || below(5) == 0)
        assignments.emplace_back("id = -id");
    return fmt::format("UPDATE {} SET {} WHERE id % 3 = {} LIMIT 3;\n", table.name,
                       fmt::join(assignments, ", "), below(3));
}

std::string RandomSql::create_tables() {
    std::string sql = "CREATE TABLE typed (b BIT(20), y YEAR, bin BINARY(3), tiny TINYBLOB, plain BLOB, ts "
                      "TIMESTAMP(3) NULL);\n"
                      "INSERT INTO typed VALUES (5, 1999, 'a', X'00FF', 'blob', '2020-02-29 01:02:03.4');\n";
    for (const auto* name : {"keyed", "keyless", "wide"}) {
        auto& table = tables_.emplace_back(name, name != std::string_view("keyless"));
        sql += fmt::format("CREATE TABLE {} (id INT{}", name, table.keyed ? " PRIMARY KEY" : "");
        for (auto count = table.name == "wide" ? 40 : 1 + below(14); count > 0; --count) {
            auto& column = table.columns.emplace_back(any_column());
            column.name = sql_name(fmt::format("{}{}", one_of({"c", "c", "a b", "`é", "x'\\"}), count));
            column.nullable = column.type == "JSON" || column.type.starts_with("TIMESTAMP") || below(4) != 0;
            sql += fmt::format(", {} {} {}", column.name, column.type, column.nullable ? "NULL" : "NOT NULL");
        }
        sql += ") ROW_FORMAT = DYNAMIC;\n";
        for (int count = 0; count < 3; ++count)
            sql += insert(table);
    }
    return sql;
}

std::string RandomSql::logging_settings() {
    if (!demo::is_mysql_8_or_later(flavour_))
        return "";
    return fmt::format("SET binlog_row_value_options = '{}', binlog_transaction_compression = {};\n",
                       one_of({"", "PARTIAL_JSON", "PARTIAL_JSON"}), below(2));
}

std::string RandomSql::changes() {
    std::string sql;
    for (int transaction = 0; transaction < 6; ++transaction) {
        sql += "BEGIN;\n";
        for (auto count = 1 + below(5); count > 0; --count) {
            auto& table = tables_[below(tables_.size())];
            const auto kind = below(6);
            sql += kind == 0 ? insert(table)
                   : kind == 1
                       ? fmt::format("DELETE FROM {} WHERE id % 5 = {} LIMIT 1;\n", table.name, below(5))
                       : update(table);
        }
        sql += "COMMIT;\n";
    }
    return sql;
}

} // namespace relaylens::test
