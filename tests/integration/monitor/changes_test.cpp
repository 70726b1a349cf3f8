#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/catalogue.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

// Topologies that have a past: switchovers, resets and migrations.
namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using demo::Flavour;
using replication::Snapshot;

bool is_under_test(Flavour flavour) {
    return std::ranges::contains(flavours_under_test(), flavour);
}

TEST(Change, DatesABacklogFromSeveralOrigins) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({{}, {}});
    const auto &source = *servers[0], &replica = *servers[1];
    replicate(replica, source);
    stop_replica(replica, "IO_THREAD");
    source.query("SET gtid_next = 'AUTOMATIC:tag'; CREATE DATABASE one");
    source.query("CREATE DATABASE two");
    SnapshotWaiter watch(servers);
    watch.until_only("receiver-stopped", replica);
    watch.until([&](const Snapshot& seen) { return channel_in(seen, replica).lag.value > 0s; });
}

TEST(Change, FollowsAMariadbSwitchoverAndReset) {
    if (!is_under_test(Flavour::Mariadb))
        GTEST_SKIP() << "needs --all-servers";
    demo::Sandbox sandbox;
    const auto servers =
        sandbox.start_all({3, {.flavour = Flavour::Mariadb, .options = {"--log-slave-updates=0"}}});
    const auto &former = *servers[0], &promoted = *servers[1], &third = *servers[2];
    former.query("CREATE DATABASE one");
    for (const auto* replica : {&promoted, &third}) {
        replicate(*replica, former);
        wait_until_caught_up(*replica, former);
    }
    promoted.query("STOP SLAVE; RESET SLAVE ALL");
    third.query(fmt::format("STOP SLAVE; CHANGE MASTER TO MASTER_PORT = {}", promoted.port()));
    SnapshotWaiter watch(servers);
    const auto repointed = watch.settled();
    EXPECT_EQ(channel_in(*repointed, third).source, server_in(*repointed, promoted).key);

    start_replica(third);
    former.query("SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos");
    replicate(former, promoted);
    promoted.query("CREATE DATABASE two; CREATE DATABASE three");
    wait_until_caught_up(former, promoted);
    wait_until_caught_up(third, promoted);
    watch.until_findings({});

    promoted.query("RESET MASTER");
    watch.until([&](const Snapshot& seen) {
        return !channel_in(seen, third).lag.value &&
               std::ranges::contains(seen.findings, replication::code_named("source-lost-transactions"),
                                     &replication::Finding::code);
    });
}

TEST(Change, MeasuresMariadbSourcesThatShareADomain) {
    if (!is_under_test(Flavour::Mariadb))
        GTEST_SKIP() << "needs --all-servers";
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({3, {.flavour = Flavour::Mariadb}});
    const auto &east = *servers[0], &west = *servers[1], &merger = *servers[2];
    replicate(merger, east, {.name = "east", .by_position = true});
    replicate(merger, west, {.name = "west", .by_position = true});
    stop_replica(merger, "SQL_THREAD", "west");
    east.query("CREATE DATABASE one; CREATE DATABASE two");
    wait_until_caught_up(merger, east, "east");
    west.query("CREATE DATABASE three");
    SnapshotWaiter(servers).until([&](const Snapshot& seen) {
        return seen.settled && server_in(seen, merger).channels.at(1).lag.value > 0s;
    });
}

TEST(Change, PollsMysql57WhileMariadbReplicatesFromIt) {
    if (!is_under_test(Flavour::Mariadb) || !is_under_test(Flavour::Mysql57))
        GTEST_SKIP() << "needs --all-servers";
    demo::Sandbox sandbox;
    const auto servers =
        sandbox.start_all({{.flavour = Flavour::Mysql57, .gtids = false}, {.flavour = Flavour::Mariadb}});
    replicate(*servers[1], *servers[0], {.by_position = true});
    const auto snapshot = SnapshotWaiter(servers).until(
        [&](const Snapshot& seen) { return seen.settled && channel_in(seen, *servers[1]).lag.value == 0s; });
    EXPECT_EQ(snapshot->servers.size(), 2U);
    EXPECT_TRUE(snapshot->findings.empty());
}

} // namespace
} // namespace relaylens::test
