#include "models/sql/unsafe_statement.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

namespace relaylens::sql {
namespace {

TEST(Statements, AreUnsafeByWhatTheyDoNotByWhatTheyQuote) {
    for (const auto& [sql, reasons] : std::vector<std::pair<std::string, std::string>>{
             {"DELETE FROM carts LIMIT 5", "limit"},
             {"UPDATE t SET a = uuid (), b = SYSDATE(6), c = UUID() limit 1", "uuid sysdate limit"},
             {"INSERT INTO t VALUES (CURRENT_USER, @@hostname)", "current_user system_variable"},
             {"INSERT INTO t VALUES (1,-2.5,'a,\\',',NULL),(2, UUID(), 3), (4,NULL,@@port,5,RAND(1),6)",
              "uuid system_variable rand"},
             {"INSERT INTO t VALUES (1,'sixteen and more bytes before \\' , uuid()','it''s uuid()'),(2,3)",
              ""},
             {"DELETE FROM t WHERE (a, b) IN ((1,2),(3,4)) ORDER BY 1,2 LIMIT 1", "limit"},
             {"INSERT IGNORE INTO t SELECT * FROM s", "row_order"},
             {"INSERT INTO t SELECT * FROM s ON DUPLICATE KEY UPDATE a = 1", "row_order"},
             {"INSERT INTO t SELECT * FROM s IGNORE INDEX (i)", ""},
             {"INSERT INTO user (uuid, `limit`) VALUES ('it\\'s uuid() limit', \"@@x\") /* LIMIT 1 */", ""},
             {"UPDATE t SET t.limit = @limit, at = NOW()", ""}})
        EXPECT_EQ(fmt::to_string(fmt::join(unsafe_reasons({sql}), " ")), reasons) << sql;
}

TEST(Statements, AreUnsafeInTheirOwnMode) {
    const std::string_view copy = R"(INSERT INTO "t\" SELECT 1 FROM "mysql"."slow_log")";
    EXPECT_THAT(unsafe_reasons({.text = copy, .mode = {.ansi_quotes = true}}),
                testing::ElementsAre("system_table"));
    const std::string_view list = R"(INSERT INTO t VALUES (1,'\',UUID(),'\'))";
    EXPECT_THAT(unsafe_reasons({.text = list, .mode = {Mode::Backslash::Ordinary}}),
                testing::ElementsAre("uuid"));
    EXPECT_THAT(unsafe_reasons({.text = R"(INSERT INTO t VALUES (1,'\',UUID(),\''))", .mode = Mode::of(0)}),
                testing::IsEmpty());
}

} // namespace
} // namespace relaylens::sql
