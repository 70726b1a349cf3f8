#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/catalogue.h"
#include "tests/support/flavours.h"
#include "tests/support/home.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

class GtidReuse : public testing::TestWithParam<demo::Flavour> {
protected:
    void SetUp() override {
        if (GetParam() == demo::Flavour::Mariadb)
            GTEST_SKIP() << "Only MySQL's GTIDs are compared.";
        home.move_in();
        servers = sandbox.emplace().start_all({2, {.flavour = GetParam()}});
        source = servers[0];
        replica = servers[1];
        uuid = source->query_value("SELECT @@server_uuid");
        replica->query("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON");
        source->query("CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY)");
        demo::replicate(*replica, *source);
        demo::wait_until_caught_up(*replica, *source);
    }

    void write_and_resume(const std::string& sql) const {
        source->query(sql);
        demo::start_replica(*replica);
        demo::wait_until_caught_up(*replica, *source);
    }
    /// MySQL 5.7 logs times in whole seconds.
    void let_a_second_pass() const { source->query("DO SLEEP(1)"); }
    static void reset_binlog(const demo::Server& server) {
        server.query(GetParam() == demo::Flavour::Mysql57 || GetParam() == demo::Flavour::Mysql80
                         ? "RESET MASTER"
                         : "RESET BINARY LOGS AND GTIDS");
    }
    std::vector<replication::Finding> findings_of_new_monitor() const {
        return SnapshotWaiter(servers).settled()->findings;
    }
    std::string scans() const {
        return replica->query_value(
            "SELECT COUNT(*) FROM mysql.general_log WHERE command_type = 'Binlog Dump GTID'");
    }
    void expect_reuse_of(int number) const {
        const auto findings = findings_of_new_monitor();
        ASSERT_EQ(findings.size(), 1U);
        EXPECT_EQ(findings[0].code.name, "source-lost-transactions");
        EXPECT_EQ(findings[0].gtids, fmt::format("{}:{}", uuid, number));
    }

    Home home;
    std::optional<demo::Sandbox> sandbox;
    std::vector<demo::Server*> servers;
    demo::Server *source = nullptr, *replica = nullptr;
    std::string uuid;
};

TEST_P(GtidReuse, IsFoundAfterAResetThatNobodyWatched) {
    EXPECT_THAT(findings_of_new_monitor(), testing::IsEmpty());
    demo::stop_replica(*replica);
    let_a_second_pass();
    reset_binlog(*source);
    write_and_resume("INSERT INTO d.t VALUES (1); INSERT INTO d.t VALUES (2); INSERT INTO d.t VALUES (3)");
    ASSERT_EQ(replica->query_value("SELECT GROUP_CONCAT(id) FROM d.t"), "3");
    expect_reuse_of(1);
    expect_reuse_of(1);
    EXPECT_EQ(scans(), "2"); // one before the reset, and one after

    replica->query("FLUSH LOCAL BINARY LOGS");
    const auto newest = *replica->query("SHOW BINARY LOGS").rows.back()[0];
    replica->query(fmt::format("PURGE BINARY LOGS TO '{}'", newest));
    ASSERT_EQ(replica->query("SHOW BINARY LOGS").rows.size(), 1U);
    expect_reuse_of(1);

    // As a rebuild from a dump does it.
    demo::stop_replica(*replica);
    reset_binlog(*replica);
    replica->query(fmt::format("SET GLOBAL gtid_purged = '{}:1-3'", uuid));
    demo::start_replica(*replica);
    EXPECT_THAT(findings_of_new_monitor(), testing::IsEmpty());
}

TEST_P(GtidReuse, IsFoundAfterACrashThatCutTheBinlogShort) {
    source->query("FLUSH BINARY LOGS");
    const auto last = source->query("SHOW BINARY LOGS").rows.back();
    const auto file =
        std::filesystem::path(source->query_value("SELECT @@log_bin_basename")).replace_filename(*last[0]);
    source->query("INSERT INTO d.t VALUES (1)");
    demo::wait_until_caught_up(*replica, *source);
    demo::stop_replica(*replica);
    source->query("DO SLEEP(3)"); // A server's start is known only to about a second.
    source->query("SET sql_log_bin = 0; DELETE FROM d.t");
    source->kill();
    std::filesystem::resize_file(file, std::stoull(*last[1]));
    source->start();
    // InnoDB may have kept the GTID that the binlog lost.
    source->query("SET sql_log_bin = 0; DELETE FROM mysql.gtid_executed");
    source->restart();
    write_and_resume("INSERT INTO d.t VALUES (2); INSERT INTO d.t VALUES (3)");
    ASSERT_EQ(replica->query_value("SELECT GROUP_CONCAT(id ORDER BY id) FROM d.t"), "1,3");
    expect_reuse_of(3);
}

TEST_P(GtidReuse, IsNotSeenInARestartOrASkippedTransaction) {
    demo::stop_replica(*replica);
    source->query("DO SLEEP(3)");
    source->restart();
    write_and_resume("SET timestamp = 1000000000; BEGIN; INSERT INTO d.t VALUES (1); "
                     "SET timestamp = DEFAULT; COMMIT");
    EXPECT_THAT(findings_of_new_monitor(), testing::IsEmpty());
    EXPECT_EQ(scans(), "2");

    demo::stop_replica(*replica);
    source->query("DO SLEEP(3)");
    source->restart();
    // As on a replica whose clock is behind.
    replica->query(fmt::format("SET timestamp = 1000000000; SET gtid_next = '{}:4'; BEGIN; COMMIT", uuid));
    write_and_resume("INSERT INTO d.t VALUES (2); INSERT INTO d.t VALUES (3)");
    EXPECT_THAT(findings_of_new_monitor(), testing::IsEmpty());
    EXPECT_THAT(findings_of_new_monitor(), testing::IsEmpty());
    EXPECT_EQ(scans(), "3");
}

RELAYLENS_ON_EACH_FLAVOUR(GtidReuse);

} // namespace
} // namespace relaylens::test
