#include "models/trace/navigation_history.h"
#include "models/trace/reach/reach.h"
#include "tests/replication/world.h"

#include <gmock/gmock.h>

namespace relaylens::trace {
namespace {

using namespace std::chrono_literals;
using replication::ServerKey;
using replication::World;
using testing::ElementsAre;
using enum Stage;

std::vector<Stage> stages_of(const TransactionPlace& transaction, World& world) {
    std::vector<Stage> stages;
    for (const auto& arrival : reach_of(transaction, world.run(1)))
        stages.push_back(arrival.stage);
    return stages;
}

TEST(Reach, FollowsAGtidDownFromThoseThatHaveIt) {
    World world({0, 1, 1, 3, 1, 0});
    world[6].status.executed = World::gtids(6, "1-500");
    world.run(1);
    world.commit(1, World::gtids(1, "101"));
    world.commit(2, World::gtids(1, "101"));
    world[3].channel().retrieved = World::gtids(1, "101");
    world[5].contact = replication::Contact::Unreachable;
    EXPECT_THAT(stages_of({gtid::Gtid{{World::uuid(1)}, 101}}, world),
                ElementsAre(Wrote, Applied, Received, NotReceived, Unknown));
    EXPECT_THAT(stages_of({gtid::Gtid{{World::uuid(1)}, 7}}, world),
                ElementsAre(Wrote, Applied, Applied, Applied, Applied));

    world.commit(3, World::gtids(3, "1"));
    EXPECT_THAT(stages_of({gtid::Gtid{{World::uuid(3)}, 1}}, world), ElementsAre(Wrote, NotReceived));
    EXPECT_THAT(stages_of({gtid::Gtid{{World::uuid(9)}, 1}}, world), ElementsAre());
}

TEST(Reach, APositionSpeaksOnlyForDirectReplicas) {
    World world({0, 1, 1, 1, 2});
    world[2].channel().received = world[2].channel().applied = {"bin.000002", 4};
    world[3].channel().received = {"bin.000001", 1200};
    world[4].channel().received = {"bin.000001", 1199};
    world[5].channel().applied = {"bin.000009", 4};
    world[1].status.binlog_end = {"bin.000002", 4};
    EXPECT_THAT(stages_of({{}, ServerKey{1}, {"bin.000001", 1200}}, world),
                ElementsAre(Wrote, Applied, Received, NotReceived, Unknown));
    EXPECT_THAT(stages_of({{}, {}, {"bin.000001", 1200}}, world), ElementsAre());
}

TEST(Reach, WhatIsNewerThanThePollsIsNotYetMissed) {
    World world({0, 1});
    const TransactionPlace streamed{gtid::Gtid{{World::uuid(1)}, 101}, ServerKey{1}};
    EXPECT_THAT(stages_of(streamed, world), ElementsAre(Wrote, Unknown));
    world.commit(1, World::gtids(1, "101"));
    EXPECT_THAT(stages_of(streamed, world), ElementsAre(Wrote, NotReceived));
}

TEST(Reach, ADelayIsCorrectedOnlyForASkewThatThePollsProve) {
    const WallTime noon(1000h);
    const replication::ServerStatus origin{Instant(0ms), Instant(20ms), noon + 1ms};
    const auto delay_with = [&](Duration skew) {
        const replication::ServerStatus replica{Instant(0ms), Instant(20ms), noon + 19ms + skew};
        return time_between(noon, origin, noon + 50ms + skew, replica);
    };
    EXPECT_EQ(delay_with(0s), 50ms);
    for (const Duration skew : {300s, -300s})
        EXPECT_LE(std::chrono::abs(delay_with(skew) - 50ms), 20ms);
}

TEST(NavigationHistory, GoesBackAndForwardAndDropsWhatLayAhead) {
    NavigationHistory trail;
    trail.go_back();
    for (const int view : {1, 1, 2})
        trail.visit({.view = view}, {});
    trail.go_back();
    trail.go_back();
    EXPECT_FALSE(trail.can_go_back());
    trail.go_forward();
    EXPECT_EQ(trail.here().view, 1);
    trail.visit({.view = 3}, {});
    trail.go_forward();
    EXPECT_EQ(trail.here().view, 3);
    trail.go_back();
    EXPECT_EQ(trail.here().view, 1);
}

TEST(NavigationHistory, ADragIsOneStepAndOldStepsAreForgotten) {
    NavigationHistory trail;
    for (const auto when : {100ms, 200ms, 300ms, 5000ms})
        trail.visit({.time = WallTime(when)}, Instant(when));
    trail.go_back();
    EXPECT_EQ(trail.here().time, WallTime(300ms));
    trail.go_back();
    EXPECT_EQ(trail.here(), Location());

    for (int view = 1; view <= 1000; ++view)
        trail.visit({.view = view}, {});
    while (trail.can_go_back())
        trail.go_back();
    EXPECT_EQ(trail.here().view, 1001 - static_cast<int>(NavigationHistory::longest));
}

} // namespace
} // namespace relaylens::trace
