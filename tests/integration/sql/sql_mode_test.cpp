#include "app/demo/sandbox.h"
#include "models/binlog/query_event.h"
#include "models/platform/io/files.h"
#include "models/sql/masking.h"
#include "models/sql/statement_tables.h"
#include "tests/support/flavours.h"
#include "tests/support/logs/logs.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using SqlModes = testing::TestWithParam<demo::Flavour>;
RELAYLENS_ON_EACH_FLAVOUR(SqlModes);

// The server's catalog says which table there is, and whether its columns changed.
TEST_P(SqlModes, DecideHowLoggedDdlIsReadAndMasked) {
    struct Case {
        std::string settings, table, clauses, masked_table, masked_clauses;
    };
    const std::string hidden = R"(COMMENT 'secret\', ADD b INT COMMENT \'')";
    const std::vector<Case> cases{
        {"sql_mode = ''", "t", hidden, "t", "COMMENT ?"},
        {"sql_mode = ''", "t", R"(COMMENT "secret\", ADD b INT")", "t", "COMMENT ?"},
        {"sql_mode = 'NO_BACKSLASH_ESCAPES'", "t", R"(COMMENT 'c:\', ADD b INT COMMENT 'secret\')", "t",
         "COMMENT ?, ADD b INT COMMENT ?"},
        {"sql_mode = 'NO_BACKSLASH_ESCAPES'", "t", R"(COMMENT 'secret\', ADD INDEX (a))", "t",
         "COMMENT ?, ADD INDEX (a)"},
        {"sql_mode = 'ANSI_QUOTES'", R"("t""\")", hidden, R"("t""\")", "COMMENT ?"},
        {"sql_mode = 'ANSI_QUOTES'", "t", R"(ADD INDEX "i\" (a), ADD "b" INT COMMENT 'secret')", "t",
         R"(ADD INDEX "i\" (a), ADD "b" INT COMMENT ?)"},
        {"sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'", R"("t'")", R"(COMMENT 'secret\', ADD b INT)", R"("t'")",
         "COMMENT ?, ADD b INT"},
        // The second bytes are a backtick and a backslash.
        {"sql_mode = '', NAMES sjis", "`\x83\x60`", "COMMENT '\x95\x5C', ADD b INT COMMENT 'secret'", "`チ`",
         "COMMENT ?, ADD b INT COMMENT ?"},
    };
    demo::Sandbox sandbox;
    demo::Server& server = sandbox.start({.flavour = GetParam()});
    for (const Case& each : cases) {
        SCOPED_TRACE(each.settings + " " + each.clauses);
        const auto session = server.connect();
        session->query("DROP DATABASE IF EXISTS d; CREATE DATABASE d; USE d; SET " + each.settings);
        session->query(fmt::format("CREATE TABLE {} (a INT)", each.table));
        server.rotate_binlog();
        session->query(fmt::format("ALTER TABLE {} {}", each.table, each.clauses));
        const std::string log = read_file(server.rotate_binlog());
        const auto columns =
            server.query("SELECT table_name FROM information_schema.columns WHERE table_schema = 'd'").rows;

        const auto events = events_in(log);
        const auto event = std::ranges::find_if(events, [](const auto& one) { return is_query(one.type()); });
        ASSERT_NE(event, events.end());
        ByteBuffer inflated;
        const binlog::SqlText text(
            binlog::parse_query(*event, binlog::parse_format(events[0].bytes), inflated));
        using enum sql::SchemaChange::Effect;
        EXPECT_THAT(sql::schema_changes_in(text),
                    testing::ElementsAre(sql::SchemaChange{columns.size() == 1 ? Keeps : Alters, "d",
                                                           columns.at(0).at(0).value()}));
        EXPECT_EQ(sql::mask_sql(text.view(), text.mode()),
                  fmt::format("ALTER TABLE {} {}", each.masked_table, each.masked_clauses));
        EXPECT_THAT(sql::mask_sql(text.view()), testing::Not(testing::HasSubstr("secret")));
    }
}

} // namespace
} // namespace relaylens::test
