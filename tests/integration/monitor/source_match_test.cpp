#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/heartbeat.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using replication::Snapshot;

/// A MariaDB replica that dials another address than we do, and that its source lists at another too.
class SourceByServerId : public testing::Test {
protected:
    void SetUp() override {
        if (!std::ranges::contains(flavours_under_test(), demo::Flavour::Mariadb))
            GTEST_SKIP() << "Only MariaDB has no UUID";
        source = &start({"--server-id=1"});
        replica = &start({"--server-id=2", "--report-host=inside"});
        link.emplace(source->port());
        replicate(*replica, *source, {.through = &*link});
        source->query("CREATE DATABASE shop");
        wait_until_caught_up(*replica, *source);
    }

    demo::Server& start(std::vector<std::string> options) {
        return sandbox.start({.flavour = demo::Flavour::Mariadb, .options = std::move(options)});
    }

    const replication::Server& linked_source(const Snapshot& snapshot) const {
        return *snapshot.find(channel_in(snapshot, *replica).source.value());
    }

    demo::Sandbox sandbox;
    demo::Server* source = nullptr;
    demo::Server* replica = nullptr;
    std::optional<demo::Link> link;
};

TEST_F(SourceByServerId, IsNotTheSourceOfAnotherClusterWithTheSameIdsAndPorts) {
    auto& stranger = start({"--server-id=1"});
    const auto& its_replica =
        start({"--server-id=2", "--report-host=elsewhere", fmt::format("--report-port={}", replica->port())});
    replicate(its_replica, stranger);
    stranger.query("CREATE DATABASE shop");
    ASSERT_EQ(stranger.query("SHOW MASTER STATUS").rows, source->query("SHOW MASTER STATUS").rows);

    const auto is_apart = [&](const Snapshot& snapshot) {
        return snapshot.settled && !channel_in(snapshot, *replica).lag.value &&
               linked_source(snapshot).contact == replication::Contact::Seen &&
               linked_source(snapshot).problem.contains(stranger.name() + " has the server_id");
    };
    SnapshotWaiter watch({&stranger, replica});
    watch.settled();
    stranger.query("CREATE DATABASE later");
    EXPECT_TRUE(watch.until(is_apart)->findings.empty());
    EXPECT_TRUE(is_apart(*SnapshotWaiter({&stranger, replica}).settled()));
    stop_replica(*replica);
    EXPECT_TRUE(is_apart(*SnapshotWaiter({&stranger, replica}).settled()));
}

TEST_F(SourceByServerId, IsFoundAtRestAndUnderWritesAndThenKeptThroughAStop) {
    const auto is_measured = [&](const Snapshot& snapshot) {
        return linked_source(snapshot).name == source->name() && channel_in(snapshot, *replica).lag.value;
    };
    EXPECT_TRUE(is_measured(*SnapshotWaiter({source, replica}).settled()));
    source->rotate_binlog();
    stop_replica(*replica);
    start_replica(*replica);
    SnapshotWaiter({source, replica}).until(is_measured);

    const Heartbeat heartbeat(*source, *replica);
    SnapshotWaiter watch({source, replica});
    for (int moves = 0; moves < 5; ++moves) {
        const auto before = channel_in(*watch.until(is_measured), *replica).status.received;
        watch.until(
            [&](const Snapshot& seen) { return channel_in(seen, *replica).status.received > before; });
    }
    stop_replica(*replica);
    const auto snapshot =
        watch.until([&](const Snapshot& seen) { return channel_in(seen, *replica).lag.value > 1s; });
    EXPECT_EQ(linked_source(*snapshot).name, source->name());
}

} // namespace
} // namespace relaylens::test
