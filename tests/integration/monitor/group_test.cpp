#include "app/demo/sandbox.h"
#include "models/report/status/status_report.h"
#include "models/report/words/words.h"
#include "tests/support/monitoring/heartbeat.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using replication::Snapshot;
using testing::HasSubstr;

/// With the MySQL communication stack, members talk over their usual port, which is on loopback only.
void form_group(const std::vector<demo::Server*>& members) {
    for (const auto* member : members) {
        const auto& account = member->accounts().replication;
        member->query(fmt::format(
            "SET sql_log_bin = 0; INSTALL PLUGIN group_replication SONAME 'group_replication.so';"
            "GRANT GROUP_REPLICATION_STREAM, CONNECTION_ADMIN ON *.* TO {0};"
            "CHANGE REPLICATION SOURCE TO SOURCE_USER = '{0}', SOURCE_PASSWORD = '{1}' FOR CHANNEL "
            "'group_replication_recovery';"
            "SET GLOBAL group_replication_group_name = 'aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee',"
            "GLOBAL group_replication_communication_stack = MYSQL, GLOBAL group_replication_ssl_mode = "
            "REQUIRED,"
            "GLOBAL group_replication_recovery_use_ssl = ON, GLOBAL group_replication_local_address = "
            "'{2}',"
            "GLOBAL group_replication_group_seeds = '{3}', GLOBAL group_replication_bootstrap_group = "
            "{4:d};"
            "START GROUP_REPLICATION; SET GLOBAL group_replication_bootstrap_group = OFF",
            account.user, account.password, member->address(), members.front()->address(),
            member == members.front()));
    }
}

TEST(Group, ShowsLagLostMembersAndALostQuorum) {
    demo::Sandbox sandbox;
    const auto members = sandbox.start_all({3, {.options = {"--report-host=127.0.0.1"}}});
    auto &primary = *members[0], &second = *members[1], &third = *members[2];
    form_group(members);
    SnapshotWaiter watch(members);
    watch.until_findings({});
    {
        const Heartbeat heartbeat(primary, second);
        const auto holder = second.connect();
        holder->query("FLUSH TABLES WITH READ LOCK");
        const auto snapshot =
            watch.until([&](const Snapshot& seen) { return channel_in(seen, second).lag.value > 1s; });
        const auto& channel = channel_in(*snapshot, second);
        const auto truth = heartbeat.lag_at(server_in(*snapshot, second).status->sent);
        EXPECT_EQ(channel.source, server_in(*snapshot, primary).key);
        EXPECT_EQ(nlohmann::json::parse(report::status_json(*snapshot))["servers"][1]["channels"][0]["kind"],
                  "group");
        EXPECT_LE(channel.lag.at_least, truth.most + 100ms);
        EXPECT_GE(channel.lag.at_most, truth.least - 100ms);
    }

    third.query("STOP GROUP_REPLICATION");
    EXPECT_THAT(report::words_of(watch.until_only("group-member-offline", third)).summary,
                HasSubstr("OFFLINE"));
    third.kill();
    watch.until([&](const Snapshot& seen) { return !server_in(seen, third).problem.empty(); });
    EXPECT_THAT(report::words_of(watch.until_only("group-member-offline", third)).summary,
                HasSubstr("no longer"));

    second.kill();
    watch.until_findings(
        {"group-no-quorum on db1", "server-unreachable on db2", "server-unreachable on db3"});
}

} // namespace
} // namespace relaylens::test
