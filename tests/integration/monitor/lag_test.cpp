#include "tests/support/flavours.h"
#include "tests/support/monitoring/lag_states.h"
#include "tests/support/monitoring/snapshot_waiter.h"
#include "tests/support/wait_until.h"

#include <gmock/gmock.h>

#include <future>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using namespace replication;
using testing::HasSubstr;

/// A commit shows to a reader a moment before it shows in the server's status, or after.
constexpr Duration slack = 100ms;

void expect_true_bounds(const Snapshot& snapshot, const Chain& chain) {
    const auto& lag = channel_in(snapshot, chain.last).lag;
    const auto& poll = *server_in(snapshot, chain.last).status;
    ASSERT_TRUE(lag.at_least);
    EXPECT_LE(*lag.at_least, chain.heartbeat->lag_at(poll.sent).most + slack);
    if (lag.at_most) {
        EXPECT_GE(*lag.at_most, chain.heartbeat->lag_at(poll.received).least - slack);
        EXPECT_LE(lag.value, lag.at_most);
    }
    if (lag.value) {
        EXPECT_LE(lag.at_least, lag.value);
    }
}

void expect_true_lag_in_every_state(Chain& chain) {
    SnapshotWaiter watch(chain.servers);
    watch.settled();
    const auto watch_until = [&](const std::function<bool(const Lag&)>& reached) {
        watch.until([&](const Snapshot& snapshot) {
            expect_true_bounds(snapshot, chain);
            // A position from before our first poll proves no upper bound, but each state has to come to one.
            const auto& lag = channel_in(snapshot, chain.last).lag;
            return lag.at_most && reached(lag);
        });
    };
    // The file position of parallel workers trails them, so under writes it never quite arrives.
    const auto may_be_zero = [](const Lag& lag) { return lag.value && lag.at_least == 0s; };
    for (const auto& state : lag_states()) {
        SCOPED_TRACE(state.name);
        state.enter(chain);
        if (state.falls_behind)
            watch_until([](const Lag& lag) { return lag.value && lag.at_least > 600ms; });
        else
            watch_until(may_be_zero);
        state.leave(chain);
        watch_until(may_be_zero);
    }
}

class LagOnServers : public testing::TestWithParam<demo::Flavour> {};

TEST_P(LagOnServers, HoldsTheHeartbeatWithinItsBounds) {
    Chain chain(GetParam(), false);
    expect_true_lag_in_every_state(chain);
}

TEST_P(LagOnServers, HoldsItByFilePositionsToo) {
    Chain chain(GetParam(), true);
    expect_true_lag_in_every_state(chain);
}

TEST_P(LagOnServers, IsKnownAtOnceForAReplicaThatWasAlreadyBehind) {
    Chain chain(GetParam(), false);
    for (const auto& state : lag_states()) {
        if (state.name != "network stalled" && state.name != "applier stopped" &&
            state.name != "row locked upstream")
            continue;
        SCOPED_TRACE(state.name);
        state.enter(chain);
        ASSERT_TRUE(wait_until([&] { return chain.heartbeat->lag_at(instant_now()).least > 1s; }));
        SnapshotWaiter watch(chain.servers);
        const auto snapshot = watch.until([&](const Snapshot& seen) {
            return !server_in(seen, chain.last).channels.empty() && channel_in(seen, chain.last).lag.value;
        });
        expect_true_bounds(*snapshot, chain);
        EXPECT_GT(channel_in(*snapshot, chain.last).lag.value, 500ms);
        EXPECT_GT(channel_in(*snapshot, chain.last).transactions_behind, 0U);
        state.leave(chain);
        wait_until_caught_up(chain.middle, chain.top);
        wait_until_caught_up(chain.last, chain.middle);
    }
}

TEST_P(LagOnServers, DoesNotCountTheTimeThatARowStatementRanBeforeItsCommit) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({2, {.flavour = GetParam()}});
    const auto &source = *servers[0], &replica = *servers[1];
    replicate(replica, source);
    source.query("CREATE DATABASE shop; CREATE TABLE shop.t (n INT)");
    // It logs its first row at once, and the second when the lock is free.
    const auto holder = source.connect();
    holder->query("DO GET_LOCK('gate', 0)");
    const auto began = instant_now();
    auto statement = std::async(
        std::launch::async, [&] { source.query("INSERT INTO shop.t VALUES (1), (GET_LOCK('gate', 60))"); });
    ASSERT_TRUE(wait_until([&] { return instant_now() > began + 4s; }));
    const auto before_commit = instant_now();
    source.query("INSERT INTO shop.t VALUES (2)");
    wait_until_caught_up(replica, source);
    stop_replica(replica, "SQL_THREAD");
    holder->query("DO RELEASE_LOCK('gate')");
    statement.get();

    const auto snapshot = SnapshotWaiter(servers).until([&](const Snapshot& seen) {
        return !server_in(seen, replica).channels.empty() && channel_in(seen, replica).lag.value;
    });
    const auto most = instant_now() - before_commit;
    EXPECT_LE(channel_in(*snapshot, replica).lag.at_least, most);
    EXPECT_LE(channel_in(*snapshot, replica).lag.value, most + 1s);
}

RELAYLENS_ON_EACH_FLAVOUR(LagOnServers);

TEST(Lag, DoesNotGoByAPositionThatTrailsItsWorkers) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({2, {.gtids = false}});
    const auto &source = *servers[0], &replica = *servers[1];
    replicate(replica, source, {.by_position = true});
    source.query("CREATE DATABASE shop; CREATE TABLE shop.t (n INT)");
    wait_until_caught_up(replica, source);
    stop_replica(replica, "SQL_THREAD");
    replica.query("CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 6");
    start_replica(replica, "SQL_THREAD");
    SnapshotWaiter watch(servers);
    watch.settled();

    // The coordinator hands out the first and at once sleeps for the second, with no checkpoint in between.
    source.query("INSERT INTO shop.t VALUES (1)");
    watch.until([&](const Snapshot& seen) { return channel_in(seen, replica).lag.at_least > 4s; });
    const auto before_second = instant_now();
    source.query("INSERT INTO shop.t VALUES (2)");
    ASSERT_TRUE(wait_until([&] {
        return replica.query_value("SELECT COUNT(*) FROM shop.t") != "0" &&
               replica.query_value(
                   "SELECT COUNT(*) FROM performance_schema.replication_applier_status_by_worker "
                   "WHERE applying_transaction != ''") == "0";
    }));
    const auto first_applied = instant_now();
    watch.until([&](const Snapshot& seen) {
        const auto sent = server_in(seen, replica).status->sent;
        const auto& lag = channel_in(seen, replica).lag;
        if (sent > first_applied) {
            EXPECT_LE(lag.at_least, sent - before_second);
        }
        return sent > first_applied && lag.value == 0s;
    });
}

TEST(Lag, SplitsIntoItsPartsAndAdmitsWhatItCannotSee) {
    Chain chain(demo::Flavour::Mysql84, false);
    SnapshotWaiter watch(chain.servers);
    const auto until_last = [&](const std::function<bool(const Channel&)>& reached) {
        return channel_in(
            *watch.until([&](const Snapshot& seen) { return reached(channel_in(seen, chain.last)); }),
            chain.last);
    };
    watch.settled();

    chain.link.stall();
    auto channel =
        until_last([](const Channel& last) { return last.receive_lag.value > 1s && last.not_applied == 0U; });
    EXPECT_EQ(channel.status.seconds_behind_source, 0);
    EXPECT_GT(channel.not_received, 0U);
    chain.link.heal();

    stop_replica(chain.middle, "SQL_THREAD");
    channel = until_last([](const Channel& last) { return last.lag.value > 1s && last.hop_lag.value == 0s; });
    EXPECT_GT(channel.transactions_behind, 0U);
    start_replica(chain.middle, "SQL_THREAD");

    stop_replica(chain.last, "SQL_THREAD");
    SnapshotWaiter alone({&chain.last});
    alone.settled();
    channel = channel_in(
        *alone.until([&](const Snapshot& seen) { return channel_in(seen, chain.last).lag.at_least > 500ms; }),
        chain.last);
    EXPECT_FALSE(channel.lag.value);
    EXPECT_THAT(channel.lag.why_unknown, HasSubstr("not monitored"));
    start_replica(chain.last, "SQL_THREAD");

    // Seconds_Behind_Source counts a slow statement's time on the source too, so it is no lower bound.
    SnapshotWaiter middle_alone({&chain.middle});
    long_lag_states().front().enter(chain);
    middle_alone.until([&](const Snapshot& seen) {
        const auto bound = channel_in(seen, chain.middle).lag.at_least;
        EXPECT_LE(bound, chain.heartbeat->lag_at(server_in(seen, chain.middle).status->sent).most + slack);
        return bound > 1s;
    });

    chain.heartbeat.reset();
    until_last([](const Channel& last) { return last.lag.value == 0s; });
    chain.top.freeze();
    channel = until_last([](const Channel& last) { return !last.lag.value && last.hop_lag.value == 0s; });
    EXPECT_EQ(channel.status.seconds_behind_source, 0);
    EXPECT_EQ(channel.health, Health::Unknown);
    watch.until_only("server-unreachable", chain.top);
    chain.top.thaw();
    until_last([](const Channel& last) { return last.lag.value == 0s; });
}

} // namespace
} // namespace relaylens::test
