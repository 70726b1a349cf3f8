#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/catalogue.h"
#include "models/report/words/words.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/snapshot_waiter.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using demo::Flavour;
using replication::Severity;
using replication::Snapshot;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A source, a replica behind a link, and a replica below that, which no fault above it may be blamed on.
class Findings : public testing::TestWithParam<Flavour> {
protected:
    Findings() {
        replicate(replica, source, {.through = &link});
        replicate(below, replica);
        source.query("CREATE DATABASE shop; CREATE TABLE shop.items (id INT PRIMARY KEY, name VARCHAR(20))");
        catch_up();
        watch.monitor().set_thresholds({1s, 1h});
        watch.until_findings({});
    }

    static bool is_mariadb() { return GetParam() == Flavour::Mariadb; }
    void write() { source.query(fmt::format("INSERT INTO shop.items VALUES ({}, 'lamp')", ++last_id)); }
    std::string last_gtid() const {
        if (is_mariadb())
            return source.query_value("SELECT @@gtid_binlog_pos");
        return source.query_value(
            "SELECT CONCAT(@@server_uuid, ':', SUBSTRING_INDEX(@@global.gtid_executed, '-', -1))");
    }
    void catch_up() const {
        wait_until_caught_up(replica, source);
        wait_until_caught_up(below, replica);
    }
    void repair(const demo::Server& server, const replication::Finding& finding) {
        server.query(finding.details->repair.sql());
        watch.until_findings({});
    }
    void change_source(const std::string& settings) const {
        stop_replica(replica);
        replica.query(in_dialect(GetParam(), "CHANGE REPLICATION SOURCE TO " + settings));
        start_replica(replica);
    }

    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers = sandbox.start_all({3, {.flavour = GetParam()}});
    demo::Server& source = *servers[0];
    demo::Server& replica = *servers[1];
    demo::Server& below = *servers[2];
    demo::Link link{source.port()};
    SnapshotWaiter watch{servers};
    int last_id = 0;
};

TEST_P(Findings, NameWhatStopsAnApplier) {
    stop_replica(replica, "SQL_THREAD");
    write();
    watch.until([&](const Snapshot& seen) { return channel_in(seen, below).lag.at_least > 1200ms; });
    repair(replica, watch.until_only("applier-stopped", replica));

    replica.query("SET sql_log_bin = 0; INSERT INTO shop.items VALUES (2, 'secret')");
    write();
    auto finding = watch.until_only("applier-error", replica);
    EXPECT_EQ(finding.severity, Severity::Critical);
    EXPECT_EQ(finding.gtids, last_gtid());
    EXPECT_THAT(finding.tables, ElementsAre("shop.items"));
    EXPECT_THAT(report::words_of(finding).summary, HasSubstr("PRIMARY"));
    EXPECT_THAT(report::words_of(finding).summary, Not(HasSubstr("'2'")));
    EXPECT_THAT(report::words_of(finding).evidence.front(), HasSubstr("Duplicate entry '2'"));
    replica.query("SET sql_log_bin = 0; DELETE FROM shop.items WHERE id = 2");
    repair(replica, finding);

    const auto holder = replica.connect();
    holder->query("BEGIN; SELECT * FROM shop.items FOR UPDATE");
    source.query("UPDATE shop.items SET name = 'desk'");
    finding = watch.until_only("replica-lagging", replica);
    EXPECT_EQ(finding.severity, Severity::Warning);
    watch.monitor().set_thresholds({500ms, 1s});
    watch.until([](const Snapshot& seen) { return seen.findings.at(0).severity == Severity::Critical; });
    holder->query("COMMIT");
    watch.until_findings({});
}

TEST_P(Findings, TellAReceiversFaultsApart) {
    stop_replica(replica, "IO_THREAD");
    repair(replica, watch.until_only("receiver-stopped", replica));

    link.stall();
    write();
    watch.until_only("receiver-stalled", replica);
    EXPECT_EQ(replica_status(replica, "Replica_IO_Running"), "Yes");
    link.cut();
    EXPECT_THAT(report::words_of(watch.until_only("receiver-error", replica)).summary,
                HasSubstr("cannot connect"));
    link.heal();
    watch.until_findings({});

    change_source("SOURCE_PASSWORD = 'wrong'");
    EXPECT_THAT(report::words_of(watch.until_only("receiver-error", replica)).summary,
                HasSubstr("refuses the login"));

    write();
    const auto lost = last_gtid();
    ASSERT_TRUE(wait_until([&] { // a file is kept for as long as anything still reads it
        source.rotate_binlog();
        source.query(
            fmt::format("PURGE BINARY LOGS TO '{}'", source.binlog_files().back().filename().string()));
        return source.binlog_files().size() == 1;
    }));
    change_source(fmt::format("SOURCE_PASSWORD = '{}'", sandbox.accounts().replication.password));
    ASSERT_TRUE(wait_until([&] { return replica_status(replica, "Replica_IO_Running") == "No"; }));
    EXPECT_EQ(watch.until_only("binlogs-purged", replica).gtids, is_mariadb() ? "" : lost);
}

TEST_P(Findings, FindErrantWritesAndASecondWriter) {
    replica.query("INSERT INTO shop.items VALUES (1000, 'stray')");
    const auto finding = watch.until_only("errant-transactions", replica);
    EXPECT_EQ(finding.gtids, replica.query_value(is_mariadb() ? "SELECT @@gtid_binlog_pos"
                                                              : "SELECT CONCAT(@@server_uuid, ':1')"));
    EXPECT_THAT(report::words_of(finding).summary, HasSubstr("not growing"));
    if (!is_mariadb())
        repair(source, finding);

    int id = 1000;
    watch.until([&](const Snapshot& seen) {
        write();
        replica.query(fmt::format("INSERT INTO shop.items VALUES ({}, 'stray')", ++id));
        return server_in(seen, replica).errant_grows && server_in(seen, replica).takes_writes;
    });
    watch.until_findings({"errant-transactions on db2", "multiple-writers on db2"});
}

TEST_P(Findings, FindASharedServerIdAndADeadSource) {
    stop_replica(below);
    below.query("SET GLOBAL server_id = 1");
    start_replica(below);
    write();
    repair(below, watch.until_only("duplicate-server-id", below));

    source.kill();
    EXPECT_EQ(watch.until_only("source-down", source).severity, Severity::Critical);
    EXPECT_FALSE(channel_in(*watch.next(), replica).lag.value);
    source.start();
    watch.until_findings({});
    below.kill();
    watch.until_only("server-unreachable", below);
    // A poll that was under way when it died fails in another way.
    watch.until([](const Snapshot& seen) {
        return report::words_of(seen.findings.at(0)).evidence.front().contains("refused");
    });
}

TEST_P(Findings, GiveTheGrantThatIsMissing) {
    auto definition = replica.definition();
    definition.connection = replica.login(replica.create_account("few"));
    watch.monitor().replace(server_in(*watch.next(), replica).key, definition);
    const auto finding = watch.until_only("missing-grant", replica);
    EXPECT_EQ(server_in(*watch.next(), replica).status->server_id, 2U);

    replica.query("SET sql_log_bin = 0;" + finding.details->repair.sql());
    watch.monitor().replace(finding.server, definition);
    const auto snapshot = watch.until_findings({});
    EXPECT_EQ(channel_in(*snapshot, replica).lag.value, 0s);
    for (const auto& [privilege, grant] : server_in(*snapshot, replica).status->missing_grants)
        replica.query("SET sql_log_bin = 0;" + grant);
    watch.monitor().replace(finding.server, definition);
    EXPECT_TRUE(server_in(*watch.until_findings({}), replica).status->missing_grants.empty());
}

RELAYLENS_ON_EACH_FLAVOUR(Findings);

} // namespace
} // namespace relaylens::test
