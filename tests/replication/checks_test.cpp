#include "models/report/status/status_report.h"
#include "models/report/words/health_checks.h"
#include "tests/replication/world.h"

#include <gmock/gmock.h>

namespace relaylens::replication {
namespace {

void expect_unknown_though_muted(Snapshot snapshot) {
    ASSERT_FALSE(snapshot.findings.empty());
    for (auto& finding : snapshot.findings)
        finding.muted = true;
    EXPECT_EQ(verdict(report::health_checks(snapshot)), CheckResult::Unknown);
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

/// "code on name" of each finding that is not `muted`, after a minute in which db1 is a transaction ahead.
std::vector<std::string> unmuted_findings(World& world, const std::vector<std::string>& muted) {
    world.mutes = [&](const Server& server, Code code) {
        return std::ranges::contains(muted, std::string(code.name) + " on " + server.name);
    };
    world.run(2);
    world.commit(1, World::gtids(1, "101"));
    world[2].channel().retrieved = World::gtids(1, "101");
    world[2].channel().received = world[1].status.binlog_end;
    const auto snapshot = world.run(70);
    std::vector<std::string> found;
    for (const auto& finding : snapshot.findings) {
        if (const auto& server = *snapshot.find(finding.server); !world.mutes(server, finding.code))
            found.push_back(std::string(finding.code.name) + " on " + server.name);
    }
    world.mutes = {};
    return found;
}

TEST(Muting, AStoppedApplierLeavesItsLagToBeReported) {
    const auto with_muted = [](const std::vector<std::string>& muted) {
        World world({0, 1, 2});
        world[2].channel().applier = ThreadState::Stopped;
        return unmuted_findings(world, muted);
    };
    EXPECT_THAT(with_muted({}), testing::ElementsAre("applier-stopped on db2"));
    EXPECT_THAT(with_muted({"applier-stopped on db2"}), testing::ElementsAre("replica-lagging on db2"));
    EXPECT_THAT(with_muted({"applier-stopped on db2", "replica-lagging on db2"}),
                testing::ElementsAre("replica-lagging on db3"));
}

TEST(Muting, ASourceThatIsDownLeavesItsReplicasErrorToBeReported) {
    World world({0, 1});
    world[1].contact = Contact::Unreachable;
    world[2].channel().receiver = ThreadState::Connecting;
    world[2].channel().receiver_error = {2003, "error reconnecting"};
    EXPECT_THAT(unmuted_findings(world, {"source-down on db1"}),
                testing::ElementsAre("receiver-error on db2"));
}

TEST(Checks, NameTheFilterOfAReplicaThatIsNotBehind) {
    World world({0, 1});
    world[2].channel().filters = "Replicate_Do_DB=shop";
    EXPECT_THAT(report::health_checks(world.run(3)).back().summary,
                testing::HasSubstr("Replicate_Do_DB=shop"));
}

TEST(Checks, DoNotPassAMariadbReplicaWithMoreOfItsSourceThanThatHas) {
    const auto lag_at = [](const char* applied) {
        World world({0, 1});
        for (const unsigned number : {1, 2}) {
            world[number].settings.dialect = dialect_for("10.11.19-MariaDB");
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
