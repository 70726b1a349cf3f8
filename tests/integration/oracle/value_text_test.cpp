#include "models/binlog/geometry.h"
#include "models/binlog/value_text.h"
#include "tests/integration/oracle/workbench.h"
#include "tests/support/flavours.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using binlog::Charset;

class ValueText : public testing::TestWithParam<demo::Flavour> {
protected:
    Workbench bench{GetParam()};
    mysql::Connection* connection = &bench.connection();
};

TEST_P(ValueText, KnowsEveryCollation) {
    const auto collations = connection->query(
        fmt::format("SELECT ID, CHARACTER_SET_NAME FROM information_schema.{}",
                    bench.is_mariadb() ? "COLLATION_CHARACTER_SET_APPLICABILITY" : "COLLATIONS"));
    ASSERT_GT(collations.rows.size(), 200U);
    for (const auto& row : collations.rows) {
        ASSERT_NE(Charset::named(*row[1]), nullptr) << *row[1];
        EXPECT_EQ(Charset::of_collation(std::stoi(*row[0]), bench.is_mariadb()), Charset::named(*row[1]))
            << *row[0];
    }
}

/// A query for every byte sequence that may be a character. Of the longest, the planes that differ in kind.
std::string candidates_for(const Charset& charset) {
    std::string sql = "SELECT CAST(CHAR(n) AS BINARY(1)) AS x FROM bytes";
    if (charset.width() > 1)
        sql += " UNION ALL SELECT CHAR(a.n, b.n) FROM bytes a, bytes b WHERE a.n > 128 AND b.n >= 64";
    if (charset.width() == 3)
        sql += " UNION ALL SELECT CHAR(143, a.n, b.n) FROM bytes a, bytes b WHERE a.n > 160 AND b.n > 160";
    if (charset.width() == 4)
        sql += " UNION ALL SELECT CHAR(a.n, b.n, c.n, d.n) FROM bytes a, bytes b, bytes c, bytes d WHERE a.n "
               "IN (129, 130, 132, 149) "
               "AND b.n BETWEEN 48 AND 57 AND c.n BETWEEN 129 AND 254 AND d.n BETWEEN 48 AND 57";
    return sql;
}

TEST_P(ValueText, ConvertsEveryCharacterAsTheServerDoes) {
    bench.reset_schema("letters");
    connection->query(
        fmt::format("USE letters; CREATE TABLE bytes (n INT PRIMARY KEY); INSERT INTO bytes VALUES ({})",
                    fmt::join(std::views::iota(0, 256), "),(")));
    const auto charsets =
        connection->query("SELECT CHARACTER_SET_NAME FROM information_schema.CHARACTER_SETS "
                          "WHERE CHARACTER_SET_NAME NOT REGEXP '^(u[tc]|binary)'");
    ASSERT_GT(charsets.rows.size(), 30U);
    for (const auto& named : charsets.rows) {
        const auto& charset = *Charset::named(*named[0]);
        const auto converted = connection->query(fmt::format(
            "SELECT x, CONVERT(CONVERT(x USING {0}) USING utf8mb4) AS y FROM ({1}) AS candidates "
            "WHERE CHAR_LENGTH(CONVERT(x USING {0})) = 1 AND LENGTH(CONVERT(x USING {0})) = LENGTH(x)",
            charset.name(), candidates_for(charset)));
        ASSERT_GE(converted.rows.size(), 128U) << charset.name();
        std::vector<std::string> differences;
        for (const auto& row : converted.rows) {
            std::string ours;
            binlog::Bytes encoded = *row[0];
            const bool server_has_none =
                row[1] != row[0] && (row[1].value_or("").empty() || row[1] == "?" || row[1] == "\uFFFD");
            const bool ours_has_none =
                !charset.convert(encoded, ours) || (ours == "\uFFFD" && server_has_none);
            if (ours_has_none != server_has_none || (!ours_has_none && ours != row[1]))
                differences.push_back(fmt::format("{:x}", binlog::big_endian(*row[0])));
        }
        EXPECT_THAT(differences, testing::IsEmpty()) << charset.name();
    }
}

TEST_P(ValueText, WritesGeometryThatTheServerReadsBack) {
    for (const auto* wkt :
         {"POINT(-0.5 1e20)", "LINESTRING(0 1,4 5,0.1 0.30000000000000004)",
          "POLYGON((0 0,8 0,0 8,0 0),(1 1,2 1,1 2,1 1))", "MULTILINESTRING((0 0,0 3),(7 7,8 9))",
          "MULTIPOLYGON(((0 0,3 0,0 3,0 0)))", "GEOMETRYCOLLECTION(POINT(6 6),LINESTRING(0 2,2 0))"}) {
        TextBuffer text;
        binlog::write_wkt(text, connection->query_value(fmt::format("SELECT ST_GeomFromText('{}')", wkt)));
        EXPECT_EQ(text.view(), wkt);
    }
    TextBuffer text;
    binlog::write_wkt(text, connection->query_value("SELECT ST_GeomFromText('MULTIPOINT(3 4,5 6)', 3857)"));
    EXPECT_EQ(text.view(), "SRID=3857;MULTIPOINT((3 4),(5 6))");
}

TEST_P(ValueText, LaysOutDoublesAsSelectDoes) {
    const binlog::Column column{.type = binlog::ColumnType::Double, .kind = binlog::ValueKind::Double};
    for (int exponent = -18; exponent <= 18; ++exponent) {
        for (const auto* digits : {"1", "-1.5", "1.2345678901234567"}) {
            const auto literal = fmt::format("{}e{}", digits, exponent);
            const auto bytes = std::bit_cast<std::array<char, 8>>(std::stod(literal));
            const binlog::Value value{&column, binlog::Value::State::Present, {bytes.data(), bytes.size()}};
            EXPECT_EQ(binlog::display_text(value), connection->query_value("SELECT " + literal + " + 0e0"));
        }
    }
}

RELAYLENS_ON_EACH_FLAVOUR(ValueText);

} // namespace
} // namespace relaylens::test
