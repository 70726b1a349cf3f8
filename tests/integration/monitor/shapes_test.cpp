#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/catalogue.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/heartbeat.h"
#include "tests/support/monitoring/semisync.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using namespace replication;
using demo::Flavour;
using testing::HasSubstr;

const Server& source_of(const Snapshot& snapshot, const Channel& channel) {
    return *snapshot.find(channel.source.value());
}

class Shapes : public testing::TestWithParam<Flavour> {
protected:
    std::vector<demo::Server*> start(std::size_t count, const std::vector<std::string>& options = {}) {
        return sandbox.start_all({count, {.flavour = GetParam(), .options = options}});
    }
    static void give_own_domain(const demo::Server& server) {
        if (GetParam() == Flavour::Mariadb)
            server.query("SET GLOBAL gtid_domain_id = @@server_id");
    }

    demo::Sandbox sandbox;
};

TEST_P(Shapes, MeasuresEachChannelAgainstItsOwnSource) {
    const auto servers = start(3, {"--replicate-ignore-db=scratch", "--replicate-rewrite-db=old->renamed"});
    const auto &east = *servers[0], &west = *servers[1], &merger = *servers[2];
    give_own_domain(west);
    replicate(merger, east, {.name = "east"});
    replicate(merger, west, {.name = "west's"});
    const Heartbeat heartbeat(east, merger);
    SnapshotWaiter watch(servers);
    watch.until_findings({});

    stop_replica(merger, "SQL_THREAD", "west's");
    west.query("CREATE DATABASE west");
    const auto snapshot = watch.until([&](const Snapshot& seen) {
        const auto& channels = server_in(seen, merger).channels;
        return channels.at(0).lag.value == 0s && channels.at(1).lag.at_least > 500ms;
    });
    const auto& stopped = server_in(*snapshot, merger).channels[1];
    EXPECT_EQ(source_of(*snapshot, stopped).name, west.name());
    EXPECT_EQ(stopped.transactions_behind, 1U);
    EXPECT_THAT(stopped.status.filters, HasSubstr("scratch"));
    EXPECT_THAT(stopped.status.filters, HasSubstr("renamed"));
    const auto finding = watch.until_only("applier-stopped", merger);
    EXPECT_EQ(finding.channel, "west's");
    merger.query(finding.details->repair.sql());
    watch.until_findings({});
}

TEST_P(Shapes, FollowsARing) {
    const auto servers = start(2);
    const auto &one = *servers[0], &two = *servers[1];
    give_own_domain(two);
    replicate(one, two);
    replicate(two, one);
    const Heartbeat heartbeat(one, two);
    SnapshotWaiter watch(servers);
    watch.until_findings({});
    watch.until([&](const Snapshot& seen) {
        return channel_in(seen, one).lag.value == 0s && channel_in(seen, two).lag.value == 0s;
    });

    stop_replica(two, "SQL_THREAD");
    const auto snapshot =
        watch.until([&](const Snapshot& seen) { return channel_in(seen, two).lag.value > 1s; });
    EXPECT_EQ(channel_in(*snapshot, one).lag.value, 0s);
    start_replica(two, "SQL_THREAD");

    int count = 0;
    watch.until([&](const Snapshot& seen) {
        two.query(fmt::format("CREATE DATABASE d{}", ++count));
        return server_in(seen, two).takes_writes;
    });
    watch.until_only("multiple-writers", two);
}

TEST_P(Shapes, SeesSemisyncFallBackAndRecover) {
    const auto servers = start(2);
    const auto &source = *servers[0], &replica = *servers[1];
    demo::Link link(source.port());
    enable_semisync_replica(replica);
    enable_semisync_source(source, 200ms);
    replicate(replica, source, {.through = &link});
    SnapshotWaiter watch(servers);
    EXPECT_TRUE(server_in(*watch.until_findings({}), source).status->semisync_source.value().active);

    stop_replica(replica, "IO_THREAD");
    source.query("CREATE DATABASE shop");
    watch.until_findings({"semisync-degraded on db1", "receiver-stopped on db2"});
    start_replica(replica, "IO_THREAD");
    watch.until_findings({});
}

TEST_P(Shapes, FindsTheRestFromOneAddress) {
    const auto servers =
        start(3, {GetParam() == Flavour::Mariadb ? "--performance-schema=ON" : "--performance-schema=OFF"});
    replicate(*servers[1], *servers[0]);
    replicate(*servers[2], *servers[1]);
    SnapshotWaiter watch({servers[1]});
    auto snapshot = watch.settled();
    ASSERT_EQ(snapshot->servers.size(), 3U);
    EXPECT_THAT((std::vector{snapshot->servers[1].address, snapshot->servers[2].address}),
                testing::UnorderedElementsAre(servers[0]->address(), servers[2]->address()));
    EXPECT_EQ(source_of(*snapshot, channel_in(*snapshot, *servers[1])).contact, Contact::Seen);

    watch.monitor().set_discovery({.allowed = {monitor::AddressPattern("127.0.0.1")}});
    snapshot = watch.until([](const Snapshot& seen) {
        return seen.settled && std::ranges::count(seen.servers, Contact::Connected, &Server::contact) == 3;
    });
    EXPECT_EQ(snapshot->servers.size(), 3U);
    EXPECT_EQ(channel_in(*snapshot, *servers[1]).lag.value, 0s);
}

RELAYLENS_ON_EACH_FLAVOUR(Shapes);

TEST(Shape, TellsAliasesFromClonesAndShowsReaders) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({{}, {}, {}});
    auto &source = *servers[0], &replica = *servers[1], &clone = *servers[2];
    replicate(replica, source);
    const demo::Link other_address(source.port());
    auto alias = source.definition();
    alias.name = "alias";
    alias.connection.port = other_address.port();
    const ChildProcess reader(
        source.client("mysqlbinlog", {"--read-from-remote-server", "--stop-never", "--result-file=/dev/null",
                                      "--connection-server-id=77", "bin.000001"}));
    SnapshotWaiter watch({&source, &replica});
    const auto key = watch.monitor().add(alias);
    const auto snapshot = watch.until([](const Snapshot& seen) {
        return seen.settled && std::ranges::contains(seen.servers, Contact::Reader, &Server::contact);
    });
    EXPECT_EQ(snapshot->servers.size(), 4U);
    EXPECT_EQ(snapshot->find(key)->alias_of, server_in(*snapshot, source).key);
    EXPECT_TRUE(snapshot->findings.empty());

    clone.stop();
    std::filesystem::copy_file(replica.data_folder() / "auto.cnf", clone.data_folder() / "auto.cnf",
                               std::filesystem::copy_options::overwrite_existing);
    clone.start();
    replicate(clone, source);
    watch.monitor().add(clone.definition());
    watch.until_only("duplicate-server-uuid", clone);
}

TEST(Shape, FindsGapsAndWhatASourceLost) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({{}, {}});
    const auto &source = *servers[0], &replica = *servers[1];
    const auto uuid = source.query_value("SELECT @@server_uuid");
    source.query("CREATE DATABASE one; CREATE DATABASE two");
    replicate(replica, source, {.by_position = true});
    wait_until_caught_up(replica, source);
    stop_replica(replica);
    source.query("CREATE DATABASE skipped");
    const auto after = source.query("SHOW BINARY LOG STATUS").rows.at(0);
    source.query("CREATE DATABASE four");
    replica.query(fmt::format("CHANGE REPLICATION SOURCE TO SOURCE_LOG_FILE = '{}', SOURCE_LOG_POS = {}",
                              *after[0], *after[1]));
    start_replica(replica);
    SnapshotWaiter watch(servers);
    EXPECT_EQ(watch.until_only("gtid-gap", replica).gtids, uuid + ":3");

    replica.query(
        fmt::format("SET gtid_next = '{0}:3'; BEGIN; COMMIT; SET gtid_next = '{0}:5'; BEGIN; COMMIT", uuid));
    EXPECT_EQ(watch.until_only("source-lost-transactions", replica).gtids, uuid + ":5");
}

TEST(Shape, FindsWhatDoesNotGoRoundARing) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({{}, {}});
    const auto &one = *servers[0], &two = *servers[1];
    replicate(two, one);
    replicate(one, two, {.by_position = true});
    stop_replica(one);
    two.query("CREATE DATABASE skipped");
    const auto after = two.query("SHOW BINARY LOG STATUS").rows.at(0);
    SnapshotWaiter watch(servers);
    watch.until_findings({"receiver-stopped on db1", "applier-stopped on db1"});

    one.query(fmt::format("CHANGE REPLICATION SOURCE TO SOURCE_LOG_FILE = '{}', SOURCE_LOG_POS = {}",
                          *after[0], *after[1]));
    start_replica(one);
    const auto finding = watch.until_only("errant-transactions", two);
    EXPECT_EQ(finding.gtids, two.query_value("SELECT @@server_uuid") + ":1");
    one.query(finding.details->repair.sql());
    watch.until_findings({});
}

TEST(Shape, ReadsGtidsOfSeveralOriginsThatAreBeingCommitted) {
    demo::Sandbox sandbox;
    auto& server = sandbox.start();
    std::vector<std::unique_ptr<mysql::Connection>> owners;
    gtid::GtidSet owned;
    for (const auto* gtid :
         {"12345678-0000-4000-8000-000000000001:7", "12345678-0000-4000-8000-000000000001:9",
          "12345678-0000-4000-8000-000000000001:tag:1", "abcdef00-0000-4000-8000-000000000002:15",
          "98765432-0000-4000-8000-000000000003:2"}) {
        owners.emplace_back(server.connect())->query(fmt::format("SET gtid_next = '{}'", gtid));
        owned = owned | gtid::GtidSet::parse(gtid);
    }
    EXPECT_EQ(server_in(*SnapshotWaiter({&server}).until_findings({}), server).status->owned.text(),
              owned.text());
}

TEST(Shape, MeasuresAcrossVersions) {
    std::vector<demo::ServerSpec> specs;
    for (const auto flavour : flavours_under_test()) {
        if (flavour != Flavour::Mariadb)
            specs.push_back({.flavour = flavour});
    }
    if (specs.size() < 2)
        GTEST_SKIP() << "needs --all-servers";
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all(specs);
    for (std::size_t index = 1; index < servers.size(); ++index)
        replicate(*servers[index], *servers[index - 1]);
    const Heartbeat heartbeat(*servers.front(), *servers.back());
    SnapshotWaiter watch(servers);
    watch.until_findings({});
    stop_replica(*servers[1], "SQL_THREAD");
    const auto snapshot =
        watch.until([&](const Snapshot& seen) { return channel_in(seen, *servers.back()).lag.value > 1s; });
    const auto truth = heartbeat.lag_at(server_in(*snapshot, *servers.back()).status->sent);
    EXPECT_LE(channel_in(*snapshot, *servers.back()).lag.at_least, truth.most + 100ms);
    EXPECT_GE(channel_in(*snapshot, *servers.back()).lag.at_most, truth.least - 100ms);
}

} // namespace
} // namespace relaylens::test
