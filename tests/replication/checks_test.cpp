#include "models/report/status/status_report.h"
#include "tests/replication/world.h"

#include <gmock/gmock.h>

namespace relaylens::replication {
namespace {

void expect_unknown_though_muted(Snapshot snapshot) {
    ASSERT_FALSE(snapshot.findings.empty());
    for (auto& finding : snapshot.findings)
        finding.muted = true;
    EXPECT_EQ(verdict(health_checks(snapshot)), CheckResult::Unknown);
    EXPECT_THAT(report::status_metrics(snapshot),
                testing::HasSubstr(R"(lag_known{server="db2",channel=""} 0)"));
}

TEST(Muting, HidesNoReplicaThatDoesNotAnswer) {
    for (const unsigned polls_answered : {0, 2}) {
        World world({0, 1});
        world.run(polls_answered);
        world[2].contact = Contact::Unreachable;
        expect_unknown_though_muted(world.run(10));
    }
}

TEST(Muting, HidesNoUnknownLag) {
    World world({0, 1});
    world[1].contact = Contact::Unreachable;
    world[2].channel().receiver = ThreadState::Stopped;
    expect_unknown_though_muted(world.run(10));
}

TEST(Muting, HidesNoMissingGrant) {
    World world({0, 0});
    world[2].status.missing_grants[Privilege::ReplicaStatus] = "GRANT REPLICATION CLIENT";
    expect_unknown_though_muted(world.run(10));
}

TEST(Checks, DoNotPassAMariadbReplicaWithMoreOfItsSourceThanThatHas) {
    const auto lag_at = [](const char* applied) {
        World world({0, 1});
        for (const unsigned number : {1, 2}) {
            world[number].settings.mariadb = true;
            world[number].status.uuid.reset();
            world[number].status.executed = {};
        }
        world[2].channel().source_uuid.reset();
        auto& source = world[1].status;
        source.mariadb_state = source.mariadb_logged = gtid::MariadbPosition::parse("0-1-100");
        world[2].status.mariadb_replicated = gtid::MariadbPosition::parse(applied);
        return world.run(3).servers[1].channels.at(0).lag.value;
    };
    EXPECT_EQ(lag_at("0-1-100"), Duration());
    EXPECT_EQ(lag_at("0-1-500"), std::nullopt);
}

} // namespace
} // namespace relaylens::replication
