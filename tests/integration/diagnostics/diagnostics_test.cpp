#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/base/diagnostic_log.h"
#include "tests/support/home.h"
#include "tests/support/wait_until.h"

#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using namespace testing;

class Diagnostics : public Test {
protected:
    Diagnostics() { keep_recent_diagnostics(); }

    ProcessResult run_verbose(std::vector<std::string> arguments) const {
        arguments.append_range(std::array<std::string, 2>{
            "--verbose", "--defaults-file=" + source.monitor_option_file().string()});
        return home.run(std::move(arguments));
    }
    auto shows_a_connection_to(const demo::Server& server) const {
        const auto name = server.address() + " #[0-9]+: ";
        return AllOf(ContainsRegex(name + "opened in [.0-9]+ ms as monitor; "),
                     ContainsRegex(name + "[.0-9]+ ms, rows [0-9]+.*SHOW PROCESSLIST"),
                     ContainsRegex(name + "closed\n"), Not(HasSubstr(source.monitor_login().password)));
    }

    Home home;
    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers = sandbox.start_all({{}, {}});
    demo::Server& source = *servers[0];
    demo::Server& replica = *servers[1];
};

TEST_F(Diagnostics, CommandsShowTheirWorkButNoPasswordOrRowValue) {
    replicate(replica, source);
    source.query("CREATE DATABASE shop; CREATE TABLE shop.t (name VARCHAR(40), id INT, note TEXT, PRIMARY "
                 "KEY (name, id))");
    wait_until_caught_up(replica, source);
    const auto no_row_value = AllOf(Not(HasSubstr("MARKER")), Not(HasSubstr("4D41524B")),
                                    Not(HasSubstr("4d41524b")), Not(HasSubstr("918273645")));

    // The applier's error then quotes the key.
    replica.query("SET sql_log_bin = 0; INSERT INTO shop.t VALUES ('MARKER', 918273645, '')");
    source.rotate_binlog();
    source.query(
        "INSERT INTO shop.t VALUES ('MARKER', 918273645, 'MARKER'), ('MARKER''s \\\\', 1, 'MARKER')");
    ASSERT_TRUE(wait_until([&] {
        return replica.query_value("SELECT SUM(LAST_ERROR_MESSAGE LIKE '%MARKER%') > 0 FROM "
                                   "performance_schema.replication_applier_status_by_worker") == "1";
    }));
    for (const char* command : {"status", "why"}) {
        const auto result = run_verbose({command, source.address(), replica.address()});
        EXPECT_THAT(result.errors,
                    AllOf(shows_a_connection_to(source), shows_a_connection_to(replica), no_row_value));
        EXPECT_THAT(result.output, Not(HasSubstr("opened in")));
    }

    const auto file = source.binlog_files().back().filename().string();
    const auto undo = run_verbose({"events", source.url(), "--from", file + ":4", "--format=undo-sql"});
    EXPECT_THAT(undo.output, HasSubstr("MARKER"));
    EXPECT_THAT(undo.errors,
                AllOf(shows_a_connection_to(source), HasSubstr("binlog dump from '" + file + ":4'"),
                      HasSubstr("binlog dump ends at " + file), HasSubstr("WHEN `name` = ? AND `id` = ?"),
                      no_row_value));
}

TEST_F(Diagnostics, FailuresAndRepeatsQuoteNothing) {
    auto login = source.monitor_login();
    mysql::Connection connection(login);
    const auto id = connection.query_value("SELECT CONNECTION_ID()");
    const auto last_line = [] { return recent_diagnostics().back(); };

    // A slow machine may add "slow".
    connection.query("SELECT 'MARKER', 0x4D41, -918273645 /* MARKER */");
    EXPECT_THAT(last_line(), AllOf(HasSubstr(source.address() + " #" + id + ": "), HasSubstr(" ms, rows 1"),
                                   EndsWith(": SELECT ?, ?, -?")));
    connection.query("SELECT 'MARKER', 0x4D41, -918273645 /* MARKER */");
    EXPECT_THAT(last_line(), ContainsRegex(R"(rows 1, (again|slow): SELECT \?, \?, -\?$)"));
    connection.query("SELECT SLEEP(1)");
    EXPECT_THAT(last_line(), EndsWith("rows 1, slow: SELECT SLEEP(?)"));

    connection.query("SELECT '" + std::string(10'000, 'M') + "'");
    EXPECT_THAT(last_line(), Not(HasSubstr("MMM")));
    EXPECT_THAT([&] { connection.query("SELECT 1; SELECT FROM 'MARKER'"); },
                ThrowsMessage<mysql::ServerError>(HasSubstr("MARKER")));
    EXPECT_THAT(last_line(), EndsWith(" ms, error 1064: SELECT ?; SELECT FROM ?"));

    login.password = "MARKER";
    EXPECT_THROW(mysql::Connection{login}, mysql::ServerError);
    EXPECT_THAT(last_line(),
                AllOf(HasSubstr(source.address() + ": not opened after "), HasSubstr("error 1045")));
    EXPECT_THAT(recent_diagnostics(), Each(Not(HasSubstr("MARKER"))));
}

} // namespace
} // namespace relaylens::test
