#include "models/sql/masking.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace relaylens::sql {
namespace {

using MaskCases = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Masking, EndsAMessageAtItsFirstValue) {
    for (const auto& [message, masked] : MaskCases{
             {"Duplicate entry 'O'Brien' for key 'users.name'", "Duplicate entry …"},
             {"Worker 1 failed executing transaction 'a:5' at source log bin.000002, end_log_pos 7; Error "
              "'Data too long' on query",
              "Worker 1 failed executing transaction 'a:5' at source log bin.000002, end_log_pos 7; Error …"},
             {"Can't find record in 'orders', Error_code: 1032", "Can't find record in …"},
             {"Table has no partition for value 19850412", "Table has no partition for value …"},
             {"Invalid JSON text: \"{secret\" at position 1", "Invalid JSON text: …"},
             {"Thread 412 runs: update t set pin=1234", "Thread 412 runs: update t set pin= …"},
             {"It runs INSERT INTO t VALUES (7, N's secret')", "It runs INSERT INTO t VALUES (…"},
             {"Error connecting to source 'repl@db1:3306'.\nThe source's log is gone",
              "Error connecting to source 'repl@db1:3306'. The source's log is gone"},
             {"8,214 transactions received but not applied.", "8,214 transactions received but not applied."},
             {"Longitude -200.125 is out of range", "Longitude -…"},
             {"It runs /* customer ann */ COMMIT", "It runs …"},
             {"It runs LOCK TABLES t WRITE -- for ann", "It runs LOCK TABLES t WRITE …"},
             {"It runs DO pay(4711)", "It runs DO pay(…"},
             {"", ""}})
        EXPECT_EQ(mask_message(message), masked);
}

TEST(Masking, ReplacesTheLiteralsOfSql) {
    for (const auto& [sql, masked] :
         MaskCases{{"UPDATE t1 SET a = 'it''s', b = -1.5e3 WHERE `c'2` IN (0xAB, x'cd', \"e\", TRUE)",
                    "UPDATE t1 SET a = ?, b = -?.? WHERE `c'2` IN (?, x?, ?, ?)"},
                   {"-- for ann\nDELETE /* id 5 */FROM t # 6", "DELETE  FROM t"},
                   {R"(SELECT 'a\', 'secret', 'b\'')", "SELECT …"},
                   {"SELECT 'cut off", "SELECT …"},
                   {"SELECT a--1 /* open", "SELECT a--?"},
                   {"/*!50003 SET a = '*/', b = 'secret' */", "/*!? SET a = ?, b = ? */"},
                   {"CREATE FUNCTION f() AS $js$ return `ann` $js$", "CREATE FUNCTION f() AS …"},
                   {"CREATE USER u IDENTIFIED BY 'pw'", "CREATE USER u IDENTIFIED BY ?"}})
        EXPECT_EQ(mask_sql(sql), masked);
}

TEST(Masking, ReliesOnAModeOnlyWhereItHolds) {
    const Mode plain = Mode::of(0), ansi{Mode::Backslash::Ordinary, true};
    for (const auto& [mode, sql, masked] : std::initializer_list<std::tuple<Mode, const char*, const char*>>{
             {plain, R"(SELECT 'a\'b', "c", d)", "SELECT ?, ?, d"},
             {ansi, R"(SELECT 'a\', "c\", d)", R"(SELECT ?, "c\", d)"},
             {ansi, R"(SELECT "cut off)", "SELECT …"},
             {ansi, R"(SET STATEMENT sql_mode='ANSI' FOR DO "secret")", "SET STATEMENT sql_mode=? FOR DO ?"},
             {ansi, R"(ALTER USER u IDENTIFIED WITH p AS '$A$\'hash\'')",
              "ALTER USER u IDENTIFIED WITH p AS …"},
             {plain, "SELECT '\x95\\', 'secret'", "SELECT …"}})
        EXPECT_EQ(mask_sql(sql, mode), masked);
}

TEST(Masking, NoValueGetsThroughHoweverItIsBuilt) {
    const std::array pieces{"'",  "\"",  "\\", "`", " table ", "' for key '", "/*",
                            "*/", "-- ", "\n", "s", " ",       "SECRET"};
    std::mt19937 random(6);
    for (int round = 0; round < 5000; ++round) {
        std::string value;
        for (auto count = random() % 8; count > 0; --count)
            value += pieces[random() % pieces.size()];
        ASSERT_THAT(mask_message("Duplicate entry '" + value + "' for key 'k'"),
                    testing::Not(testing::HasSubstr("SECRET")));
        for (const bool backslashes : {true, false}) {
            std::string literal;
            for (const char c : value)
                literal += backslashes && (c == '\'' || c == '\\') ? std::string{'\\', c}
                                                                   : std::string(c == '\'' ? 2 : 1, c);
            const std::string sql = fmt::format("INSERT INTO t VALUES ('{0}', '{0}')", literal);
            const std::string start = sql.substr(0, sql.size() - random() % 10);
            const Mode known{backslashes ? Mode::Backslash::Escapes : Mode::Backslash::Ordinary};
            ASSERT_THAT(mask_sql(start) + mask_sql(start, known), testing::Not(testing::HasSubstr("SECRET")))
                << sql;
            ASSERT_EQ(mask_sql(sql, known), "INSERT INTO t VALUES (?, ?)") << sql;
        }
    }
}

} // namespace
} // namespace relaylens::sql
