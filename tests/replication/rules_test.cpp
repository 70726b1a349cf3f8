#include "models/dialect/repair/repair_sql.h"
#include "models/findings/catalogue.h"
#include "models/report/status/status_report.h"
#include "models/report/words/health_checks.h"
#include "models/topology/error_text.h"
#include "tests/replication/world.h"

#include <gmock/gmock.h>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

std::string findings_of(const Snapshot& snapshot) {
    std::string text;
    for (const auto& finding : snapshot.findings)
        text += fmt::format("{}{}{} on {}", text.empty() ? "" : ", ", finding.code.name,
                            finding.severity == Severity::Critical ? "!" : "",
                            snapshot.find(finding.server)->name);
    return text;
}

void fail_receiver(World::Node& node, ThreadState state, unsigned code, const char* message) {
    node.channel().receiver = state;
    node.channel().receiver_error = {code, message};
}

/// db1 commits one more, and it reaches db2 but is not applied.
void hold_up_applier(World& world) {
    world.commit(1, World::gtids(1, "101"));
    world[2].channel().retrieved = World::gtids(1, "101");
    world[2].channel().received = world[1].status.binlog_end;
}

struct Case {
    const char* name;
    void (*stage)(World&);
    unsigned polls;
    const char* expected; ///< A critical finding is marked with "!".
};

// On the chain db1, db2, db3.
const Case chain_cases[] = {
    {"healthy", [](World&) {}, 70, ""},
    {"silent source", [](World& w) { w[1].contact = Contact::Unreachable; }, 2, "server-unreachable on db1"},
    {"dead source",
     [](World& w) {
         w[1].contact = Contact::Unreachable;
         fail_receiver(w[2], ThreadState::Connecting, 2003, "error reconnecting");
     },
     2, "source-down! on db1"},
    {"a stopped receiver is no witness",
     [](World& w) {
         w[1].contact = Contact::Unreachable;
         w[2].channel().receiver = ThreadState::Stopped;
     },
     2, "receiver-stopped! on db2, server-unreachable on db1"},
    {"no grant",
     [](World& w) {
         w[3].status.channels.clear();
         w[3].status.missing_grants[Privilege::ReplicaStatus] = "GRANT";
     },
     2, "missing-grant on db3"},
    {"no grant for an extra", [](World& w) { w[3].status.missing_grants[Privilege::Process] = "GRANT"; }, 3,
     ""},
    {"starting receiver", [](World& w) { w[2].channel().receiver = ThreadState::Connecting; }, 2, ""},
    {"receiver that never connects", [](World& w) { w[2].channel().receiver = ThreadState::Connecting; }, 5,
     "receiver-error! on db2"},
    {"stopped applier",
     [](World& w) {
         hold_up_applier(w);
         w[2].channel().applier = ThreadState::Stopped;
     },
     70, "applier-stopped! on db2"},
    {"failed applier",
     [](World& w) {
         w[2].channel().applier = ThreadState::Error;
         w[2].channel().applier_error = {1032, ""};
     },
     2, "applier-error! on db2"},
    {"stall", [](World& w) { w.commit(1, World::gtids(1, "101")); }, 5, "receiver-stalled! on db2"},
    {"full relay log",
     [](World& w) {
         w.commit(1, World::gtids(1, "101"));
         w[2].channel().receiver_activity = "Waiting to free enough relay log space";
     },
     6, ""},
    {"brief lag", hold_up_applier, 9, ""},
    {"lag", hold_up_applier, 12, "replica-lagging on db2"},
    {"long lag", hold_up_applier, 62, "replica-lagging! on db2"},
    {"lag within the delay",
     [](World& w) {
         hold_up_applier(w);
         w[2].channel().configured_delay = 60s;
     },
     65, ""},
    {"errant", [](World& w) { w.commit(3, World::gtids(3, "1")); }, 3, "errant-transactions on db3"},
    {"awaiting a semi-sync ack",
     [](World& w) {
         w[1].status.owned = World::gtids(1, "101");
         w[2].status.executed = w[3].status.executed = World::gtids(1, "1-101");
     },
     5, ""},
    {"source restored", [](World& w) { w[1].status.executed = World::gtids(1, "1-90"); }, 3,
     "source-lost-transactions! on db2"},
    {"gap", [](World& w) { w[2].status.executed = w[3].status.executed = World::gtids(1, "1-49:51-100"); },
     12, "gtid-gap on db2"},
    {"hole between workers",
     [](World& w) {
         hold_up_applier(w);
         w[2].channel().retrieved = World::gtids(1, "1-101");
         w[2].status.executed = w[3].status.executed = World::gtids(1, "1-98:100");
     },
     3, ""},
    {"purged",
     [](World& w) {
         w.commit(1, World::gtids(1, "101"));
         w[1].status.purged = World::gtids(1, "1-101");
         fail_receiver(w[2], ThreadState::Error, 13114, "the source purged required binary logs");
     },
     2, "binlogs-purged! on db2"},
    {"a dump loaded into the source",
     [](World& w) {
         w[1].status.purged = World::gtids(9, "1-5");
         w[1].status.executed = w[1].status.executed | w[1].status.purged;
     },
     15, "binlogs-purged! on db2"},
    {"expiring",
     [](World& w) {
         w.commit(1, World::gtids(1, "101"));
         w[1].settings.binlog_retention = 60s;
         w[2].channel().receiver = ThreadState::Stopped;
     },
     33, "receiver-stopped! on db2, binlogs-expiring on db2"},
    {"same id", [](World& w) { w[3].status.server_id = 1; }, 2, "duplicate-server-id! on db3"},
    {"same uuid", [](World& w) { w[3].status.uuid = World::uuid(1); }, 2, "duplicate-server-uuid! on db3"},
    {"same uuid as a stranger",
     [](World& w) {
         fail_receiver(w[3], ThreadState::Error, 13114, "A replica with the same server_uuid/server_id");
     },
     2, "duplicate-server-uuid! on db3"},
    {"semi-sync fallen back", [](World& w) { w[1].status.semisync_source = {false, 1}; }, 2,
     "semisync-degraded on db1"},
    {"semi-sync short", [](World& w) { w[1].status.semisync_source = {true, 0}; }, 2,
     "semisync-degraded on db1"},
    {"semi-sync on standby", [](World& w) { w[3].status.semisync_source = {false, 0}; }, 3, ""},
};

TEST(Rules, GiveOneFindingAtTheRootOfEachFault) {
    for (const auto& [name, stage, polls, expected] : chain_cases) {
        World world({0, 1, 2});
        world.run(2);
        stage(world);
        EXPECT_EQ(findings_of(world.run(polls)), expected) << name;
    }
}

TEST(Rules, ReadAGroupsViews) {
    // The states of db1, db2 and db3 as db1 sees them; a blank one has no row.
    const std::pair<std::array<std::string, 3>, const char*> cases[] = {
        {{"ONLINE", "ONLINE", "ONLINE"}, ""},
        {{"ONLINE", "ONLINE", "UNREACHABLE"}, "group-member-offline on db3"},
        {{"ONLINE", "ONLINE", ""}, "group-member-offline on db3"},
        {{"ONLINE", "RECOVERING", "ONLINE"}, "group-member-offline on db2"},
        {{"ONLINE", "UNREACHABLE", "UNREACHABLE"}, "group-no-quorum! on db1"},
    };
    for (const auto& [states, expected] : cases) {
        World world({0});
        const auto view = [&](const std::array<std::string, 3>& seen) {
            world[1].status.group.clear();
            for (unsigned number = 1; number <= seen.size(); ++number) {
                if (!seen.at(number - 1).empty())
                    world[1].status.group.push_back({World::uuid(number), fmt::format("db{}", number), 0,
                                                     seen.at(number - 1), number == 1});
            }
        };
        world[1].settings.group_name = World::uuid(9);
        view({"ONLINE", "ONLINE", "ONLINE"});
        world.run(1);
        view(states);
        const auto found = findings_of(world.run(2));
        EXPECT_EQ(found.substr(0, found.find(":0")), expected);
    }
}

TEST(Rules, CountWritersOnlyWhereOneIsMeant) {
    const auto write_on = [](World& world, const std::vector<unsigned>& writers, unsigned servers) {
        Snapshot snapshot;
        for (int round = 101; round < 106; ++round) {
            for (const auto writer : writers) {
                for (unsigned server = 1; server <= servers; ++server)
                    world.commit(server, World::gtids(writer, fmt::format("1-{}", round)));
            }
            snapshot = world.run(1);
        }
        return findings_of(snapshot);
    };
    World ring({2, 1});
    EXPECT_EQ(write_on(ring, {1}, 2), "");
    World busy_ring({2, 1});
    EXPECT_EQ(write_on(busy_ring, {1, 2}, 2), "multiple-writers on db2");
    World assigning({0, 1});
    assigning[1].settings.gtid_mode = "OFF";
    EXPECT_EQ(write_on(assigning, {2}, 2), "");
    World merged({0, 0, 1});
    merged.add_channel(3, 2, "second");
    EXPECT_EQ(write_on(merged, {1, 2}, 3), "");
}

TEST(Rules, FindInARingOnlyWhatWillNotGoRound) {
    World ring({3, 1, 2});
    ring.run(2);
    ring.commit(1, World::gtids(1, "101"));
    ring[2].channel().applier = ThreadState::Stopped;
    ring[2].channel().received = ring[1].status.binlog_end;
    EXPECT_EQ(findings_of(ring.run(4)), "applier-stopped! on db2");

    // It reaches db2, and is on its way to db3, which is the source of db1.
    ring[2].channel().applier = ThreadState::Running;
    ring[2].channel().applied = ring[1].status.binlog_end;
    ring.commit(2, World::gtids(1, "101"));
    EXPECT_THAT(ring.run(4).servers[0].errant.text(), IsEmpty());

    ring.commit(1, World::gtids(1, "102"));
    ring[2].channel().applied = ring[2].channel().received = ring[1].status.binlog_end;
    EXPECT_EQ(ring.run(4).servers[0].errant, World::gtids(1, "102"));
    ring.commit(2, World::gtids(1, "102"));
    EXPECT_THAT(ring.run(4).servers[0].errant.text(), IsEmpty());
}

TEST(Rules, FindWhatAMemberOfARingLost) {
    World ring({2, 1});
    ring.run(2);
    ring[1].status.executed = World::gtids(1, "1-90");
    EXPECT_EQ(findings_of(ring.run(3)), "source-lost-transactions! on db2");
}

TEST(Rules, FindLocalWritesInAGroupOfPrimaries) {
    World world({0, 0});
    for (const unsigned member : {1, 2}) {
        world[member].settings.group_name = World::uuid(9);
        world[member].status.group = {{World::uuid(1), "db1", 3306, "ONLINE", true},
                                      {World::uuid(2), "db2", 3306, "ONLINE", true}};
    }
    world.commit(1, World::gtids(9, "1") | World::gtids(7, "1"));
    EXPECT_EQ(findings_of(world.run(3)), "");
    world.commit(2, World::gtids(2, "1"));
    EXPECT_EQ(findings_of(world.run(4)), "errant-transactions on db2");
}

TEST(Rules, ExtendRetentionInTheUnitThatIsInUse) {
    for (const auto& [days, sql] :
         {std::pair("0", "binlog_expire_logs_seconds = 345600;"), std::pair("1", "expire_logs_days = 4;")}) {
        World world({0, 1});
        world.run(2);
        world[1].settings.variables["expire_logs_days"] = days;
        world[1].settings.binlog_retention = 60s;
        world.commit(1, World::gtids(1, "101"));
        world[2].channel().receiver = ThreadState::Stopped;
        EXPECT_THAT(world.run(33).findings.at(1).details->repair.sql(), HasSubstr(sql));
    }
}

TEST(Rules, TakeASwitchoverForNoFault) {
    World world({0, 1});
    for (const auto* written : {"1-101", "1-102", "1-103"}) {
        for (const unsigned server : {1, 2})
            world.commit(server, World::gtids(1, written));
        world.run(1);
    }
    world[2].status.channels.clear();
    world.add_channel(1, 2, "");
    EXPECT_EQ(findings_of(world.run(3)), "");
}

TEST(Rules, BlameAResetOnce) {
    World world({0, 1, 1});
    for (const unsigned server : {1, 2, 3})
        world.commit(server, World::gtids(9, "1-5"));
    world.run(2);
    world[1].status.executed = World::gtids(1, "1");
    const auto snapshot = world.run(3);
    EXPECT_EQ(findings_of(snapshot), "source-lost-transactions! on db2");
    EXPECT_FALSE(snapshot.servers[2].channels.at(0).lag.value);
}

TEST(Rules, DoNotForgetALossWhenItsGtidsAreUsedAgain) {
    World world({0, 1});
    world[1].status.executed = World::gtids(1, "1-90");
    EXPECT_EQ(findings_of(world.run(4)), "source-lost-transactions! on db2");
    for (const unsigned server : {1, 2})
        world[server].status.executed = World::gtids(1, "1-120");
    EXPECT_EQ(findings_of(world.run(10)), "source-lost-transactions on db2");
    world[1].status.purged = World::gtids(1, "1-120");
    EXPECT_EQ(findings_of(world.run(3)), "");
}

TEST(Rules, MissAGroupMemberThatLeftBeforeTheFirstPoll) {
    for (const auto& [seeds, expected] : {std::pair{"db2:33061, db3:33061", "group-member-offline on db1"},
                                          {"DB1.example.com:33061,db2.example.com:33061", ""},
                                          {"10.0.0.1:33061,10.0.0.2:33061", ""}}) {
        World world({0, 0});
        for (const unsigned member : {1, 2}) {
            world[member].settings.group_name = World::uuid(9);
            world[member].status.group = {{World::uuid(1), "db1", 3306, "ONLINE", true},
                                          {World::uuid(2), "db2", 3306, "ONLINE", false}};
        }
        world[1].settings.variables = {{"group_replication_group_seeds", seeds},
                                       {"group_replication_local_address", "db1:33061"}};
        EXPECT_EQ(findings_of(world.run(3)), expected) << seeds;
    }
}

TEST(Rules, TakeAShortWaitForTheBinlogForNoStall) {
    World world({0, 1});
    world[1].status.binlog_stalled_for = 2s;
    EXPECT_EQ(findings_of(world.run(2)), "");
    world[1].status.binlog_stalled_for = 4s;
    EXPECT_EQ(findings_of(world.run(1)), "commits-stalled! on db1");
}

TEST(Rules, KeepClustersApart) {
    World world({0, 1, 0, 3});
    for (const unsigned server : {2, 4})
        fail_receiver(world[server], ThreadState::Error, 13114,
                      "A replica with the same server_uuid/server_id");
    EXPECT_EQ(findings_of(world.run(2)), "duplicate-server-uuid! on db2, duplicate-server-uuid! on db4");
}

TEST(Topology, DoesNotTakeAnotherClustersServerForAMariadbSource) {
    // db3 follows a server that is not monitored, and both have the ids of db1 and db2.
    const auto source_of_db3 = [](std::uint16_t its_port, bool db2_is_monitored) {
        World world({0, 1, 1});
        for (unsigned number = 1; number <= 3; ++number) {
            world[number].settings.dialect = dialect_for("10.11.19-MariaDB");
            world[number].status.uuid.reset();
        }
        world[1].status.readers = {{.host = "db2", .port = 3306, .server_id = 2}};
        world[2].channel().source_uuid = world[3].channel().source_uuid = std::nullopt;
        world[2].contact = db2_is_monitored ? Contact::Connected : Contact::Connecting;
        world[3].status.server_id = 2;
        world[3].settings.port = world[3].dialled_port = its_port;
        world[3].channel().source_host = "elsewhere";
        const auto snapshot = world.run(1);
        return snapshot.find(snapshot.servers[2].channels.at(0).source.value())->name;
    };
    EXPECT_EQ(source_of_db3(3306, true), "elsewhere:3306");
    EXPECT_EQ(source_of_db3(3307, false), "elsewhere:3306");
}

TEST(Trends, AReceiverThatIsBehindButMovingKeepsNoOneWaiting) {
    World world({0, 1});
    world.run(2);
    Snapshot snapshot;
    for (int round = 101; round < 105; ++round) {
        world.commit(1, World::gtids(1, std::to_string(round)));
        ++world[2].channel().received.offset;
        snapshot = world.run(1);
    }
    EXPECT_FALSE(snapshot.servers[1].channels.at(0).starved_for);
    EXPECT_FALSE(world.analyse().servers[1].channels.at(0).starved_for);
    EXPECT_GE(world.run(6).servers[1].channels.at(0).starved_for, std::chrono::seconds(6));
}

TEST(ApplierFault, WithoutGtidsIsThatOfTheFirstTransactionInTheLog) {
    const auto failure = [](unsigned code, std::string_view place, std::string_view table) {
        return ThreadError{code,
                           fmt::format("Worker 1 failed executing transaction 'ANONYMOUS' at source log {}; "
                                       "Could not execute Write_rows event on table {}; ",
                                       place, table)};
    };
    World world({0, 1});
    auto& channel = world[2].channel();
    channel.applier_error = failure(1062, "bin.000002, end_log_pos 300", "s.later");
    channel.workers = {{.error = channel.applier_error},
                       {},
                       {.error = failure(1032, "bin.000001, end_log_pos 900", "s.first")}};
    world.poll(2);
    const auto fault = applier_fault(channel, *world[2].polled);
    EXPECT_EQ(fault.code, 1032U);
    EXPECT_EQ(fault.table, "s.first");
    EXPECT_EQ(fault.event_end, 900U);
}

TEST(RepairSql, LeavesStoppedThreadsStopped) {
    World world({0, 0, 1});
    world.add_channel(3, 2, "paused");
    world[3].status.channels[1].applier = ThreadState::Stopped;
    world.poll(3);
    const auto stopping = [&](Threads threads) {
        const auto& status = *world[3].polled;
        return sql_of(while_stopped(status.channels, threads, {step::Sql{"DO 1;"}}), status);
    };
    EXPECT_EQ(stopping(Threads::Applier),
              "STOP REPLICA SQL_THREAD FOR CHANNEL '';\nDO 1;\nSTART REPLICA SQL_THREAD FOR CHANNEL '';");
    world[3].settings.dialect = dialect_for("10.11.19-MariaDB");
    world.poll(3);
    EXPECT_EQ(stopping(Threads::Both),
              "STOP SLAVE '';\nSTOP SLAVE 'paused' IO_THREAD;\nDO 1;\nSTART SLAVE '';\n"
              "START SLAVE 'paused' IO_THREAD;");
    EXPECT_EQ(sql_of({step::UseTls{""}}, *world[3].polled), "CHANGE MASTER '' TO MASTER_SSL = 1;");
}

TEST(Trends, GiveNoRateForAMoment) {
    World world({0});
    world.run(1);
    world.poll(1);
    EXPECT_FALSE(world.analyse().servers[0].transactions_per_second);
    world.commit(1, World::gtids(1, "101-117"));
    EXPECT_NEAR(world.run(1).servers[0].transactions_per_second.value(), 17, 0.1);
}

TEST(Findings, NeedTwoPollsToComeAndTwoToGo) {
    World world({0, 1});
    const auto after = [&](ThreadState applier) {
        world[2].channel().applier = applier;
        return world.run(1).findings;
    };
    for (int flicker = 0; flicker < 3; ++flicker) {
        EXPECT_THAT(after(ThreadState::Stopped), IsEmpty());
        EXPECT_THAT(after(ThreadState::Running), IsEmpty());
    }
    after(ThreadState::Stopped);
    const auto began = world.clock_of(1, world.now);
    EXPECT_EQ(after(ThreadState::Stopped).at(0).since, began);
    EXPECT_EQ(after(ThreadState::Running).size(), 1U);
    EXPECT_EQ(after(ThreadState::Stopped).at(0).since, began);
    after(ThreadState::Running);
    EXPECT_THAT(after(ThreadState::Running), IsEmpty());
}

TEST(Reports, KeepAServersTextAsText) {
    World world({0, 1});
    world[2].channel().name = "a\"b\\\n\x1b[2J\xff'";
    world[2].channel().applier = ThreadState::Stopped;
    const auto snapshot = world.run(2);
    EXPECT_THAT(report::status_json(snapshot), HasSubstr(R"("name":"a\"b\\\n\u001b[2J)"));
    for (const auto& text : {report::status_table(snapshot, false), report::status_metrics(snapshot),
                             report::checks_table(report::health_checks(snapshot), false)})
        EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos) << text;
    EXPECT_THAT(report::status_metrics(snapshot), HasSubstr(R"(channel="a\"b\\)"));
}

} // namespace
} // namespace relaylens::replication
