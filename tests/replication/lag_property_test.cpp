#include "tests/replication/world.h"

#include <gmock/gmock.h>

#include <random>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// A chain of three that writes, applies and stands still at random, with clocks that disagree.
class RandomChain {
public:
    RandomChain(unsigned seed, bool stamps) : random_(seed), stamps_(stamps) {
        for (unsigned server = 1; server <= 3; ++server)
            world[server].clock_skew = std::chrono::seconds(random_() % 600);
    }

    /// Replication by file position, with a relay that applies up to `burst` transactions at once.
    void drop_gtids(unsigned burst) {
        relay_burst_ = burst;
        for (unsigned server = 1; server <= 3; ++server) {
            world[server].settings.gtid_mode = "OFF";
            world[server].status.executed = {};
            if (server > 1)
                world[server].channel().auto_position = false;
        }
    }

    void pass(Duration time) {
        for (const auto end = world.now + time; world.now < end; world.now += 5ms) {
            for (unsigned server = 1; server <= 3; ++server) {
                auto& active = active_.at(server - 1);
                active ^= random_() % 600 == 0;
                if (!active || random_() % (server == 1 ? 8 : 3) != 0)
                    continue;
                for (unsigned step = 0; step < (server == 1 ? 1 : relay_burst_); ++step)
                    advance(server);
            }
        }
    }

    Duration true_lag(unsigned server) const {
        const auto applied = commits_.at(server - 1).size();
        return applied == commits_[0].size() ? 0s : world.now - commits_[0][applied];
    }

    /// Polls from the top down, as the monitor does, and returns each server's true lag at its poll.
    std::array<Duration, 3> poll_in_turn() {
        pass(900ms);
        std::array<Duration, 3> truth{};
        for (unsigned server = 1; server <= 3; ++server) {
            pass(25ms);
            truth.at(server - 1) = true_lag(server);
            world.poll(server);
        }
        return truth;
    }

    World world{{0, 1, 2}};

private:
    void advance(unsigned server) {
        auto& own = commits_.at(server - 1);
        if (server > 1 && own.size() == commits_.at(server - 2).size())
            return;
        own.push_back(world.now);
        const gtid::Gtid gtid{{World::uuid(1)}, static_cast<std::int64_t>(100 + own.size())};
        world.commit(server,
                     world[server].settings.gtid_mode == "ON" ? gtid::GtidSet(gtid) : gtid::GtidSet());
        if (server > 1) {
            auto& channel = world[server].channel();
            channel.applied.offset += 100;
            channel.received = channel.applied;
        }
        if (server > 1 && stamps_)
            world[server].channel().commits = {
                {gtid, world.clock_of(1, commits_[0][own.size() - 1]),
                 world.clock_of(server - 1, commits_.at(server - 2)[own.size() - 1])}};
    }

    std::mt19937 random_;
    bool stamps_;
    unsigned relay_burst_ = 1;
    std::array<bool, 3> active_{true, true, true};
    std::array<std::vector<Instant>, 3> commits_;
};

TEST(Lag, StaysWithinItsBoundsAndRaisesNoErrantAlarm) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        RandomChain chain(seed, seed % 2 == 0);
        chain.world.run(1);
        for (int round = 0; round < 120; ++round) {
            SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
            const auto truth = chain.poll_in_turn();
            const auto snapshot = chain.world.analyse();
            for (unsigned index = 1; index < 3; ++index) {
                const auto& lag = snapshot.servers[index].channels.at(0).lag;
                ASSERT_TRUE(lag.value) << lag.why_unknown;
                ASSERT_LE(lag.at_least, truth.at(index));
                ASSERT_GE(lag.at_most, truth.at(index));
                ASSERT_LE(*lag.at_most - *lag.at_least, 1200ms);
                ASSERT_TRUE(snapshot.servers[index].errant.empty() &&
                            snapshot.servers[index].lost_by_source.empty());
            }
        }
    }
}

TEST(Lag, StaysWithinItsBoundsByFilePositionsBelowARelayThatCatchesUp) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        RandomChain chain(seed, false);
        chain.drop_gtids(1 + seed % 8);
        chain.world.run(1);
        for (int round = 0; round < 120; ++round) {
            SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
            const auto truth = chain.poll_in_turn().back();
            const auto channel = chain.world.analyse().servers[2].channels.at(0);
            ASSERT_LE(channel.lag.at_least.value(), truth);
            if (channel.lag.value) {
                ASSERT_GE(channel.lag.at_most, truth);
            } else {
                ASSERT_GT(channel.bytes_behind, 0U);
                ASSERT_EQ(channel.lag.why_unknown, "db2 has just passed on a long backlog at once");
            }
        }
    }
}

TEST(Lag, ByFilePositionsGoesByTheOldestWorkerThatOthersHaveNotGonePast) {
    RandomChain chain(0, false);
    chain.drop_gtids(1);
    auto& world = chain.world;
    world[2].settings.applier_workers = 2;
    world[2].settings.variables["replica_preserve_commit_order"] = "ON";
    world.run(1);
    const auto first = world.clock_of(1, world.now + 200ms);
    for (int count = 0; count < 3; ++count)
        world.commit(1, {});
    auto& workers = world[2].channel().workers;
    for (const auto committed : {first, first + 400ms})
        workers.push_back({.original_commit = committed, .immediate_commit = committed});

    auto lag = world.run(1).servers[1].channels.at(0).lag;
    EXPECT_NEAR(to_seconds(lag.value.value()), 0.8, 0.01);
    EXPECT_NEAR(to_seconds(lag.at_least.value()), 0.8, 0.01);
    workers[1].last_applied_commit = first + 200ms;
    lag = world.run(1).servers[1].channels.at(0).lag;
    EXPECT_NEAR(to_seconds(lag.value.value()), 1.4, 0.01);
    EXPECT_NEAR(to_seconds(lag.at_least.value()), 1.4, 0.01);
}

TEST(Lag, IsNeverZeroForWantOfKnowledge) {
    World world({0, 1, 2});
    world.commit(1, World::gtids(1, "101"));
    auto lag = world.run(3).servers[2].channels.at(0).lag; // behind since before the first poll
    EXPECT_FALSE(lag.value || lag.at_most);
    EXPECT_GT(lag.at_least, 1s);

    World silent({0, 1, 2});
    silent.run(1);
    silent[1].contact = Contact::Unreachable;
    for (const auto& server : silent.run(2).servers) {
        for (const auto& channel : server.channels)
            EXPECT_FALSE(channel.lag.value || channel.lag.why_unknown.empty()) << server.name;
    }
}

TEST(Lag, KeepsItsPlaceThroughALongStop) {
    World world({0, 1});
    world.run(1);
    Snapshot snapshot;
    for (int second = 0; second < 5000; ++second) {
        world.commit(1, World::gtids(1, std::to_string(101 + second)));
        snapshot = world.run(1);
    }
    EXPECT_NEAR(to_seconds(snapshot.servers[1].channels.at(0).lag.value.value()), 5000 * 1.002, 1);
    world.commit(2, World::gtids(1, "1-3100"));
    EXPECT_NEAR(to_seconds(world.run(1).servers[1].channels.at(0).lag.value.value()), 2001 * 1.002, 1);
}

} // namespace
} // namespace relaylens::replication
