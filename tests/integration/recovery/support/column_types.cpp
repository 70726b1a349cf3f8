#include "tests/integration/recovery/support/column_types.h"

#include <fmt/format.h>

#include <cmath>

namespace relaylens::test::undo {
namespace {

constexpr std::string_view as_number = "{0} + 0";
constexpr std::string_view as_double = "{0} + 0e0";
constexpr std::string_view as_hex = "CONCAT('x''', HEX({0}), '''')";

/// One word, with the bits of `number` as its letter case and accent.
std::string same_word(unsigned number) {
    std::string word = "relay";
    for (std::size_t bit = 0; bit < word.size(); ++bit) {
        if ((number >> (bit + 1) & 1) != 0)
            word[bit] = static_cast<char>(word[bit] - 'a' + 'A');
    }
    return fmt::format("'{}{}'", word, number % 2 == 0 ? "e" : "é");
}

std::string letters(std::string_view type, char last) {
    std::string sql = fmt::format("{}('it''s'", type);
    for (char letter = 'a'; letter <= last; ++letter)
        sql += fmt::format(",'{}'", letter);
    return sql + ")";
}

std::string microsecond(unsigned number) {
    return fmt::format("'2021-10-31 01:30:00.{:06}'", number);
}

std::string huge_number(unsigned number) {
    return fmt::to_string(UINT64_MAX - number);
}

} // namespace

ColumnType integer_type() {
    return {"INT", [](unsigned n) { return fmt::to_string(n * 10); }, as_number};
}

ColumnType code_type(std::string_view collation) {
    return {fmt::format("VARCHAR(20) COLLATE {}", collation),
            [](unsigned n) { return fmt::format("'k{:02}-é''s'", n); }};
}

std::vector<ColumnType> key_types() {
    return {
        integer_type(),
        integer_type(),
        integer_type(),
        code_type("utf8mb4_general_ci"),
        code_type("utf8mb4_unicode_ci"),
        code_type("latin1_swedish_ci"),
        {"BIGINT UNSIGNED", huge_number, as_number},
        {"BINARY(4)", [](unsigned n) { return fmt::format("x'ff{:02x}'", n); }, as_hex},
        {"TIMESTAMP(6)", microsecond},
    };
}

std::vector<ColumnType> payload_types(demo::Flavour flavour) {
    std::vector<ColumnType> types{
        integer_type(),
        integer_type(),
        {"TINYINT", [](unsigned n) { return fmt::to_string(static_cast<int>(n) - 128); }, as_number},
        {"MEDIUMINT UNSIGNED", [](unsigned n) { return fmt::to_string(16'777'215 - n); }, as_number},
        {"BIGINT UNSIGNED", huge_number, as_number},
        {"DECIMAL(30,10)", [](unsigned n) { return fmt::format("-12345678901234567890.{:010}", n); }},
        {"FLOAT", [](unsigned n) { return fmt::to_string(0.1 + std::ldexp(n, -26)); }, as_double},
        {"FLOAT(7,2)", [](unsigned n) { return fmt::format("19.{:02}", n); }, as_double},
        {"DOUBLE", [](unsigned n) { return fmt::format("{}e0", 0.1 + std::ldexp(n, -55)); }, as_double},
        {"BIT(64)", huge_number, as_number},
        {"YEAR", [](unsigned n) { return fmt::to_string(n == 0 ? 0 : 1900 + n); }, as_number},
        {"DATE", [](unsigned n) { return fmt::format("'{:04}-00-00'", n); }},
        {"TIME(3)", [](unsigned n) { return fmt::format("'-838:00:00.{:03}'", n); }},
        {"DATETIME(6)", microsecond},
        {"TIMESTAMP(6)", microsecond},
        {"VARCHAR(40) COLLATE utf8mb4_general_ci", same_word},
        {"CHAR(10) COLLATE latin1_swedish_ci", same_word},
        {"VARCHAR(10) CHARACTER SET utf16", same_word},
        {"VARCHAR(80) COLLATE utf8mb4_bin", [](unsigned n) { return fmt::format("'{:{}}'", "", n); }},
        {"VARCHAR(40)", [](unsigned n) { return fmt::format(R"('😀\\''";\n-- ?%\0{}')", n); }},
        {"TEXT", [](unsigned n) { return fmt::format("CONCAT(REPEAT('x', 1100), {})", n); }},
        {"VARBINARY(80)", [](unsigned n) { return fmt::format("x'ff5c{}'", std::string(2UZ * n, '0')); },
         as_hex},
        {"BLOB", [](unsigned n) { return fmt::format("x'00270d0a{:02x}'", n); }, as_hex},
        {letters("ENUM", 'z'), [](unsigned n) { return fmt::to_string(n + 1); }},
        {letters("SET", 'f'), [](unsigned n) { return fmt::to_string(n); }},
        {"JSON", [](unsigned n) { return fmt::format(R"('{{"a": [{}{}, null]}}')", n, n % 2 ? ".0" : ""); }},
        {"POINT", [](unsigned n) { return fmt::format("POINT(1, {})", n); }, as_hex},
    };
    if (flavour == demo::Flavour::Mariadb)
        types.push_back({"INET6", [](unsigned n) { return fmt::format("'fd00::{:x}'", n); }});
    return types;
}

} // namespace relaylens::test::undo
