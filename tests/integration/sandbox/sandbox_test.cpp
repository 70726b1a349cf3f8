#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "tests/support/flavours.h"
#include "tests/support/wait_until.h"

#include <gmock/gmock.h>

namespace relaylens::demo {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class SandboxTest : public testing::TestWithParam<Flavour> {
protected:
    Sandbox sandbox;
};
RELAYLENS_ON_EACH_FLAVOUR(SandboxTest);

TEST_P(SandboxTest, EveryAccountNeedsItsPasswordAndTheMonitorCannotWrite) {
    const auto& server = sandbox.start({.flavour = GetParam()});
    const auto users = server.query("SELECT DISTINCT user FROM mysql.user").rows;
    ASSERT_GE(users.size(), 3U);
    for (const auto& user : users) {
        auto login = server.login({*user[0], ""});
        EXPECT_THROW(mysql::Connection{login}, mysql::ServerError) << login.user;
        login.socket = server.socket();
        EXPECT_THROW(mysql::Connection{login}, mysql::ServerError) << login.user;
    }
    auto login = server.monitor_login();
    login.unguarded = true; // Else the session would be read-only, whatever the account may do.
    mysql::Connection monitor(login);
    EXPECT_EQ(monitor.query("SHOW BINARY LOGS").rows.size(), server.binlog_files().size());
    EXPECT_THAT([&] { monitor.query("CREATE DATABASE d"); }, ThrowsMessage<Error>(HasSubstr("denied")));
    EXPECT_EQ(server.query_value(GetParam() == Flavour::Mariadb ? "SELECT @@gtid_binlog_pos"
                                                                : "SELECT @@global.gtid_executed"),
              "");
    EXPECT_EQ(run_process(server.client("mysql", {"-Ne", "SELECT @@bind_address"})).output, "127.0.0.1\n");
}

TEST_P(SandboxTest, ReplicatesByGtidAcrossOutages) {
    const auto servers = sandbox.start_all({{.flavour = GetParam()}, {.flavour = GetParam()}});
    auto& source = *servers[0];
    const auto& replica = *servers[1];
    Link link(source.port());
    replicate(replica, source, {.name = "east", .through = &link});
    source.query("CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY)");
    wait_until_caught_up(replica, source, "east");

    link.cut();
    source.query("INSERT INTO d.t VALUES (1)");
    EXPECT_TRUE(
        test::wait_until([&] { return replica_status(replica, "Replica_IO_Running", "east") != "Yes"; }));
    EXPECT_EQ(replica.query_value("SELECT COUNT(*) FROM d.t"), "0");
    link.heal();
    wait_until_caught_up(replica, source, "east");
    EXPECT_EQ(replica.query_value("SELECT COUNT(*) FROM d.t"), "1");

    source.restart({"--max-connections=77"});
    EXPECT_EQ(source.query_value("SELECT @@max_connections"), "77");
    source.freeze();
    auto impatient = source.monitor_login();
    impatient.connect_timeout = impatient.read_timeout = std::chrono::seconds(1);
    EXPECT_THROW(mysql::Connection{impatient}, mysql::ServerError);
    source.thaw();
    EXPECT_EQ(source.query_value("SELECT COUNT(*) FROM d.t"), "1");
}

TEST_P(SandboxTest, ReplicatesWithoutGtidsAndReportsAStoppedApplier) {
    const ServerSpec spec{.flavour = GetParam(), .gtids = false};
    const auto servers = sandbox.start_all({spec, spec});
    const auto& source = *servers[0];
    const auto& replica = *servers[1];
    source.query("CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY)");
    replicate(replica, source, {.by_position = true});
    wait_until_caught_up(replica, source);
    replica.query("SET sql_log_bin = 0; INSERT INTO d.t VALUES (1)");
    source.query("INSERT INTO d.t VALUES (1)");
    EXPECT_THAT([&] { wait_until_caught_up(replica, source); }, ThrowsMessage<Error>(HasSubstr("catch up")));
    EXPECT_EQ(replica_status(replica, "Last_SQL_Errno"), "1062");
}

TEST_P(SandboxTest, ABadOptionIsNamed) {
    EXPECT_THAT([&] { sandbox.start({.flavour = GetParam(), .options = {"--no-such-option=1"}}); },
                ThrowsMessage<Error>(HasSubstr("no-such-option")));
}

} // namespace
} // namespace relaylens::demo
