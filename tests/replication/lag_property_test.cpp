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

    void pass(Duration time) {
        for (const auto end = world.now + time; world.now < end; world.now += 5ms) {
            for (unsigned server = 1; server <= 3; ++server) {
                auto& active = active_.at(server - 1);
                active ^= random_() % 600 == 0;
                if (active && random_() % (server == 1 ? 8 : 3) == 0)
                    advance(server);
            }
        }
    }

    Duration true_lag(unsigned server) const {
        const auto applied = commits_.at(server - 1).size();
        return applied == commits_[0].size() ? 0s : world.now - commits_[0][applied];
    }

    World world{{0, 1, 2}};

private:
    void advance(unsigned server) {
        auto& own = commits_.at(server - 1);
        if (server > 1 && own.size() == commits_.at(server - 2).size())
            return;
        own.push_back(world.now);
        const gtid::Gtid gtid{{World::uuid(1)}, static_cast<std::int64_t>(100 + own.size())};
        world.commit(server, gtid::GtidSet(gtid));
        if (server > 1 && stamps_)
            world[server].channel().commits = {
                {gtid, world.clock_of(1, commits_[0][own.size() - 1]),
                 world.clock_of(server - 1, commits_.at(server - 2)[own.size() - 1])}};
    }

    std::mt19937 random_;
    bool stamps_;
    std::array<bool, 3> active_{true, true, true};
    std::array<std::vector<Instant>, 3> commits_;
};

TEST(Lag, StaysWithinItsBoundsAndRaisesNoErrantAlarm) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        RandomChain chain(seed, seed % 2 == 0);
        chain.world.run(1);
        for (int round = 0; round < 120; ++round) {
            SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
            chain.pass(900ms);
            std::array<Duration, 3> truth{};
            for (unsigned server = 1; server <= 3; ++server) {
                chain.pass(25ms);
                truth.at(server - 1) = chain.true_lag(server);
                chain.world.poll(server);
            }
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
