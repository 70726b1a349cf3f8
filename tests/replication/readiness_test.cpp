#include "models/base/error.h"
#include "models/findings/readiness/advice.h"
#include "models/findings/readiness/comparison.h"
#include "models/report/status/checklist_report.h"
#include "models/report/status/status_report.h"
#include "models/report/words/health_checks.h"
#include "tests/replication/world.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <set>

namespace relaylens::readiness {
namespace {

using namespace replication;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Change = std::function<void(World&)>;

/// MySQL 8.4, with nothing to advise.
World sound_world(const std::vector<unsigned>& sources) {
    World world(sources);
    for (unsigned number = 1; number <= sources.size(); ++number) {
        auto& node = world[number];
        node.settings.log_replica_updates = true;
        node.settings.version = "8.4.2";
        node.settings.binlog_format = "ROW";
        node.settings.applier_workers = 4;
        node.settings.variables = {{"binlog_row_image", "FULL"},
                                   {"binlog_row_metadata", "FULL"},
                                   {"binlog_row_value_options", ""},
                                   {"binlog_checksum", "CRC32"},
                                   {"binlog_expire_logs_seconds", "0"},
                                   {"enforce_gtid_consistency", "ON"},
                                   {"sync_binlog", "1"},
                                   {"innodb_flush_log_at_trx_commit", "1"},
                                   {"log_replica_updates", "ON"},
                                   {"replica_skip_errors", "OFF"},
                                   {"replica_parallel_workers", "4"},
                                   {"have_ssl", "YES"}};
        node.status.read_only = !node.status.channels.empty();
        for (auto& channel : node.status.channels)
            channel.encrypted = true;
    }
    return world;
}

void make_older(World& world, std::string_view version) {
    for (const unsigned number : {1U, 2U}) {
        auto& settings = world[number].settings;
        settings.dialect = dialect_for(version);
        std::erase_if(settings.variables, [](const auto& entry) {
            return entry.first.contains("replica") || entry.first.contains("seconds");
        });
    }
}

void drop_gtids(World& world, unsigned number, const char* mode = "OFF", const char* consistency = "ON") {
    world[number].settings.gtid_mode = mode;
    world[number].settings.variables["enforce_gtid_consistency"] = consistency;
    for (auto& channel : world[number].status.channels)
        channel.auto_position = false;
}

/// "code on name" of each line that does not pass.
std::string unmet_in(std::span<const Check> lines) {
    std::vector<std::string> words;
    for (const auto& line : lines) {
        if (line.result != CheckResult::Pass)
            words.push_back(fmt::format("{}{} on {}",
                                        std::array{"", "?", "", "!"}[std::to_underlying(line.result)],
                                        line.code.name, line.name));
    }
    return fmt::to_string(fmt::join(words, ", "));
}

Change set_on(unsigned number, const char* variable, const char* value) {
    return [=](World& world) { world[number].settings.variables[variable] = value; };
}

TEST(Advice, EachFaultGivesItsAdviceInTheDialectOfTheServer) {
    struct Case {
        Change change;
        std::string advice;
        std::string sql; ///< Of the first.
        std::string option;
    };
    const std::vector<Case> cases{
        {[](World&) {}, ""},
        {[](World& w) { w[2].status.read_only = false; }, "writable-replica on db2",
         "SET PERSIST super_read_only = ON;", "super_read_only = ON"},
        {[](World& w) {
             make_older(w, "10.11.19-MariaDB");
             w[2].status.read_only = false;
         },
         "writable-replica on db2", "SET GLOBAL read_only = ON;", "read_only = ON"},
        {[](World& w) {
             w.add_channel(1, 2, "");
             w[1].channel().encrypted = true;
             w[2].status.read_only = false;
         },
         ""},
        {[](World& w) { w[1].status.read_only = true; }, "read-only-source on db1",
         "SET GLOBAL read_only = OFF;"},
        {[](World& w) {
             w[2].settings.log_bin = w[2].settings.log_replica_updates = false;
             w[2].settings.binlog_format = "MIXED";
         },
         "log-bin on db2", "", "log_bin = binlog"},
        {[](World& w) { w[2].settings.log_replica_updates = false; }, "log-replica-updates on db2", "",
         "log_replica_updates = ON"},
        {[](World& w) {
             make_older(w, "5.7.20");
             w[2].settings.log_replica_updates = false;
         },
         "log-replica-updates on db2", "", "log_slave_updates = ON"},
        {[](World& w) { w[1].settings.log_replica_updates = false; }, ""},
        {[](World& w) { w[1].settings.binlog_format = "MIXED"; },
         "binlog-format on db1, binlog-format-mismatch on db2", "SET PERSIST binlog_format = ROW;",
         "binlog_format = ROW"},
        {[](World& w) { w[1].settings.binlog_format = w[2].settings.binlog_format = "STATEMENT"; },
         "binlog-format on db1, binlog-format on db2",
         "-- First do this on db2, which would stop at the first row event.\nSET PERSIST binlog_format = "
         "ROW;",
         "binlog_format = ROW"},
        {set_on(1, "binlog_row_image", "NOBLOB"), "binlog-row-image on db1",
         "SET PERSIST binlog_row_image = FULL;", "binlog_row_image = FULL"},
        {set_on(1, "binlog_row_metadata", "MINIMAL"), "binlog-row-metadata on db1",
         "SET PERSIST binlog_row_metadata = FULL;", "binlog_row_metadata = FULL"},
        {[](World& w) { w[1].settings.variables.erase("binlog_row_metadata"); }, ""},
        {set_on(1, "binlog_row_value_options", "PARTIAL_JSON"), "binlog-row-value-options on db1",
         "SET PERSIST binlog_row_value_options = '';", "binlog_row_value_options = ''"},
        {[](World& w) { w[1].settings.binlog_retention = 864'000s; }, ""},
        {[](World& w) { w[1].settings.binlog_retention = 863'999s; }, "binlog-retention on db1",
         "SET PERSIST binlog_expire_logs_seconds = 864000;", "binlog_expire_logs_seconds = 864000"},
        {[](World& w) {
             make_older(w, "5.7.20");
             w[1].settings.binlog_retention = 24h;
         },
         "binlog-retention on db1", "SET GLOBAL expire_logs_days = 10;", "expire_logs_days = 10"},
        {set_on(1, "binlog_checksum", "NONE"), "binlog-checksum on db1",
         "SET PERSIST binlog_checksum = CRC32;", "binlog_checksum = CRC32"},
        {[](World& w) {
             drop_gtids(w, 1);
             drop_gtids(w, 2);
         },
         "gtid-mode on db1, gtid-mode on db2"},
        {set_on(1, "enforce_gtid_consistency", "OFF"), "gtid-consistency on db1",
         "SET PERSIST enforce_gtid_consistency = WARN;", "enforce_gtid_consistency = WARN"},
        {[](World& w) {
             w[2].channel().auto_position = false;
             w[2].channel().name = "o'east";
             w[2].channel().applier = ThreadState::Stopped;
         },
         "auto-position on db2",
         "STOP REPLICA IO_THREAD FOR CHANNEL 'o''east';\nCHANGE REPLICATION SOURCE TO SOURCE_AUTO_POSITION = "
         "1 FOR CHANNEL 'o''east';\nSTART REPLICA IO_THREAD FOR CHANNEL 'o''east';"},
        {[](World& w) {
             w[2].channel().auto_position = false;
             w[2].status.executed = World::gtids(1, "40-100");
         },
         "auto-position on db2"},
        {[](World& w) { w[2].channel().filters = "Replicate_Do_DB=shop"; }, "replication-filters on db2"},
        {set_on(2, "replica_skip_errors", "1062"), "errors-skipped on db2", "", "replica_skip_errors = OFF"},
        {set_on(2, "slave_exec_mode", "IDEMPOTENT"), "errors-skipped on db2",
         "SET PERSIST slave_exec_mode = STRICT;", "slave_exec_mode = STRICT"},
        {[](World& w) { w[1].settings.dialect = dialect_for("9.6.0"); }, "replica-older-than-source on db2"},
        {[](World& w) { w[2].settings.dialect = dialect_for("9.6.0"); }, ""},
        {set_on(1, "sync_binlog", "100"), "not-durable on db1", "SET PERSIST sync_binlog = 1;",
         "sync_binlog = 1"},
        {set_on(1, "innodb_flush_log_at_trx_commit", "3"), ""},
        {[](World& w) {
             make_older(w, "10.11.19-MariaDB");
             w[2].settings.applier_workers = 0;
         },
         "single-threaded-applier on db2",
         "STOP SLAVE SQL_THREAD;\nSET GLOBAL slave_parallel_threads = 4;\nSTART SLAVE SQL_THREAD;",
         "slave_parallel_threads = 4"},
        {[](World& w) {
             w[2].channel().encrypted = false;
             w[1].settings.variables["have_ssl"] = "DISABLED";
         },
         "replication-unencrypted on db2"},
        {[](World& w) { w[2].clock_skew = -2s; }, "clock-skew on db2"},
        {[](World& w) { w[2].clock_skew = 900ms; }, ""},
    };
    std::set<std::string> codes;
    for (const auto& [change, advice, sql, option] : cases) {
        auto world = sound_world({0, 1});
        change(world);
        const auto lines = advice_lines(world.run(2));
        EXPECT_EQ(unmet_in(lines), advice);
        if (lines.empty())
            continue;
        EXPECT_EQ(lines.front().repair.sql(), sql) << advice;
        EXPECT_EQ(option_file_of(lines.front().repair.steps), option.empty() ? "" : "[mysqld]\n" + option)
            << advice;
        for (const auto& line : lines) {
            EXPECT_FALSE(line.found.empty() || line.wanted.empty() || line.why.empty()) << advice;
            codes.emplace(line.code.name);
        }
    }
    EXPECT_EQ(codes.size(), 21);
}

TEST(Advice, NeverDiscardsTheOnlyCopyOfARelayLog) {
    for (const bool mariadb : {false, true}) {
        auto world = sound_world({0, 1});
        make_older(world, mariadb ? "10.11.19-MariaDB" : "5.7.20");
        world[1].settings.binlogs = {{"bin.000002", 1000}};
        auto& channel = world[2].channel();
        channel.received = world[1].status.binlog_end = {"bin.000002", 1000};
        channel.encrypted = channel.auto_position = false;
        const auto sql = [&] {
            const auto lines = advice_lines(world.run(2));
            EXPECT_EQ(unmet_in(lines), "auto-position on db2, replication-unencrypted on db2");
            return lines.at(0).repair.sql() + lines.at(1).repair.sql();
        };
        EXPECT_EQ(sql(), mariadb ? ""
                                 : "STOP SLAVE IO_THREAD;\nCHANGE MASTER TO MASTER_SSL = 1 FOR "
                                   "CHANNEL '';\nSTART SLAVE IO_THREAD;");
        channel.applier = ThreadState::Stopped;
        EXPECT_EQ(sql(), "");
        channel.applied = {"bin.000002", 4};
        EXPECT_THAT(sql(), HasSubstr("MASTER_SSL = 1"));
    }
}

TEST(Advice, IsNoProblemAndCanBeMuted) {
    auto world = sound_world({0, 1});
    world[2].status.read_only = false;
    Adviser adviser;
    Snapshot snapshot;
    for (int poll = 0; poll < 3; ++poll)
        adviser.advise(snapshot = world.run(1), world.now);
    ASSERT_EQ(snapshot.advice.size(), 1);
    EXPECT_EQ(verdict(report::health_checks(snapshot)), CheckResult::Pass);
    EXPECT_THAT(report::status_json(snapshot), HasSubstr(R"("code":"writable-replica","severity":"advice")"));
    EXPECT_THAT(report::status_table(snapshot, false), HasSubstr("advice writable-replica"));
    EXPECT_THAT(report::status_metrics(snapshot), Not(HasSubstr("writable-replica")));
    snapshot.advice.front().muted = true;
    EXPECT_THAT(report::status_table(snapshot, false), Not(HasSubstr("advice")));
    EXPECT_TRUE(advice_lines(snapshot).at(0).muted);
}

TEST(CdcChecklist, FailsWhatStopsAToolAndWarnsOfTheRest) {
    auto world = sound_world({0, 1, 1});
    world[1].status.server_id = 0;
    world[1].settings.binlog_retention = 1h;
    world[2].settings.variables["have_ssl"] = "DISABLED";
    world[2].settings.log_replica_updates = false;
    world[3].contact = Contact::Unreachable;
    EXPECT_EQ(unmet_in(cdc_checklist(world.run(2)).lines),
              "!server-id on db1, binlog-retention on db1, !log-replica-updates on db2, tls on db2, "
              "?server-unreachable on db3");
}

TEST(CdcChecklist, WarnsOfWhatAFilterKeepsOutOfTheBinlog) {
    auto world = sound_world({0});
    world[1].settings.variables["binlog_ignore_db"] = "shop";
    EXPECT_EQ(unmet_in(cdc_checklist(world.run(2)).lines), "replication-filters on db1");
}

TEST(CdcChecklist, ReadsGrantsAsServersPrintThem) {
    const std::string others =
        "GRANT RELOAD, SHOW DATABASES, REPLICATION SLAVE, BINLOG MONITOR ON *.* TO `u`@`%`";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"GRANT ALL PRIVILEGES ON *.* TO 'u'@'%'", "has all five privileges"},
        {"GRANT SELECT, INSERT ON *.* TO `u`@`%`", "has all five privileges"},
        {"GRANT ALL PRIVILEGES ON `shop`.* TO `u`@`%`", "has SELECT on only some schemas or tables"},
        {"GRANT `x, SELECT ON *.* TO y`@`%` TO `u`@`%`", "lacks SELECT"},
        {"GRANT INSERT (`a, SELECT ON *.* TO `) ON `s`.`t` TO `u`@`%`", "lacks SELECT"},
        {"GRANT PROXY ON ''@'' TO 'u'@'%'", "lacks SELECT"},
    };
    const auto snapshot = sound_world({0}).run(2);
    const auto found = [&](std::vector<std::string> grants) {
        return cdc_checklist(snapshot, {{"u"}, {{ServerKey{1}, {{{{"u", "%"}, std::move(grants)}}}}}})
            .lines.back()
            .found;
    };
    for (const auto& [grant, expected] : cases)
        EXPECT_EQ(found({others, grant}), expected) << grant;
    EXPECT_EQ(found({"GRANT ALL PRIVILEGES ON *.* TO `u`@`%`", "REVOKE SELECT ON `shop`.* FROM `u`@`%`"}),
              "has SELECT on only some schemas or tables");
}

TEST(AccountName, IsReadAsPeopleTypeIt) {
    for (const auto* typed :
         {"cdc@db%", " cdc @ DB% \r\n", "'cdc'@'db%'", "`cdc`@`db%`", "\"cdc\"@db%", "cdc@'db%'"})
        EXPECT_EQ(AccountName::parse(typed).text(), "'cdc'@'db%'") << typed;
    EXPECT_EQ(AccountName::parse("'ann@example.com'"), AccountName{"ann@example.com"});
    EXPECT_EQ(AccountName::parse("ann@example.com@%").user, "ann@example.com");
    EXPECT_EQ(AccountName::parse("'o''neil'@%").text(), "'o''neil'@'%'");
    for (const auto* typed : {"", " ", "@host", "cdc@", "'cdc", "'cdc'x", "cdc@'h'x", "''@'%'", "a\nb"})
        EXPECT_THROW(AccountName::parse(typed), UsageError) << typed;
}

TEST(AccountName, StandsForTheAccountThatALoginWouldGet) {
    const std::vector<std::string> hosts{
        "%", "10.%", "10.1.%", "10.1.1.1", "192.168.0.0/255.255.0.0", "172.16.0.0/12", "app_.lan"};
    for (const auto& [typed, meant] : {std::pair{"10.1.1.1", "10.1.1.1"},
                                       {"10.1.1.2", "10.1.%"},
                                       {"10.2.1.1", "10.%"},
                                       {"10.%", "10.%"},
                                       {"192.168.3.4", "192.168.0.0/255.255.0.0"},
                                       {"172.31.0.1", "172.16.0.0/12"},
                                       {"172.32.0.1", "%"},
                                       {"APP1.lan", "app_.lan"},
                                       {"app12.lan", "%"}})
        EXPECT_THAT(hosts_meant(AccountName::parse(std::string("u@") + typed), hosts), ElementsAre(meant))
            << typed;
    EXPECT_EQ(hosts_meant({"u"}, hosts), hosts);
}

std::vector<std::string> next_online(const Checklist& checklist) {
    std::vector<std::string> actions;
    for (const auto& line : checklist.lines) {
        if (line.code.name == "gtid-next-step")
            actions.push_back(line.name + ": " + line.repair.sql());
    }
    return actions;
}

TEST(GtidChecklist, NoServerGoesOnBeforeAllHaveTakenAStep) {
    auto world = sound_world({2, 0, 1});
    drop_gtids(world, 1, "OFF", "WARN");
    drop_gtids(world, 2, "OFF", "WARN");
    drop_gtids(world, 3, "OFF_PERMISSIVE");
    EXPECT_THAT(next_online(gtid_checklist(world.run(2))),
                ElementsAre("db2: SET PERSIST enforce_gtid_consistency = ON;",
                            "db1: SET PERSIST enforce_gtid_consistency = ON;"));

    world[3].contact = Contact::Unreachable;
    const auto held = gtid_checklist(world.run(2));
    EXPECT_THAT(next_online(held), ElementsAre());
    EXPECT_THAT(report::checklist_table(held, false), Not(HasSubstr("(next)")));
}

TEST(GtidChecklist, AnonymousTransactionsDrainThroughAChainBeforeTheModeIsOn) {
    auto world = sound_world({0, 1, 2});
    for (const unsigned number : {1U, 2U, 3U}) {
        drop_gtids(world, number, "ON_PERMISSIVE");
        world[number].status.anonymous_transactions = number == 2;
    }
    EXPECT_THAT(next_online(gtid_checklist(world.run(2))), ElementsAre(HasSubstr("db2: SHOW GLOBAL STATUS")));

    world[2].status.anonymous_transactions = 0;
    const auto first = gtid_checklist(world.run(2));
    const auto marker = World::gtids(1, "101").text();
    const auto wait = "SELECT WAIT_FOR_EXECUTED_GTID_SET('" + marker + "');";
    EXPECT_THAT(next_online(first),
                ElementsAre(HasSubstr("db1: SET gtid_next = '" + marker), "db2: " + wait, "db3: " + wait,
                            "db1: SET PERSIST gtid_mode = ON;", "db2: SET PERSIST gtid_mode = ON;",
                            "db3: SET PERSIST gtid_mode = ON;"));

    world.commit(1, World::gtids(1, "101"));
    auto second = gtid_checklist(world.run(2));
    keep_markers(second.routes, first.routes);
    EXPECT_EQ(second.routes.at(0).steps.at(5).actions.at(1).repair.sql(), wait);
}

TEST(GtidChecklist, BelowAReadOnlySourceEachHopCatchesUpInstead) {
    auto world = sound_world({0, 1, 2});
    for (const unsigned number : {1U, 2U, 3U}) {
        drop_gtids(world, number, "ON_PERMISSIVE");
        world[number].status.anonymous_transactions = 0;
    }
    world[1].status.super_read_only = true;
    world[2].status.binlog_end.offset = 2000;
    EXPECT_THAT(next_online(gtid_checklist(world.run(2))),
                ElementsAre("db3: SELECT SOURCE_POS_WAIT('bin.000001', 2000, 0, '');"));
    world[3].channel().applied.offset = 2000;
    EXPECT_THAT(next_online(gtid_checklist(world.run(2))), testing::Each(HasSubstr("gtid_mode = ON;")));
}

TEST(FailoverChecklist, JudgesEachReplicaAndNamesTheBest) {
    struct Case {
        Change change;
        std::string best;
        std::string unmet;
    };
    const auto write_and_reach_db3 = [](World& w) {
        w.commit(1, World::gtids(1, "101-105"));
        w.commit(3, World::gtids(1, "101-105"));
        w[3].channel().received = w[3].channel().applied = w[1].status.binlog_end;
    };
    const std::string db2_behind = "failover-loss on db2, !failover-siblings on db2";
    const std::vector<Case> cases{
        {[](World&) {}, "db2", ""},
        {write_and_reach_db3, "db3", db2_behind},
        {[](World& w) { w[2].settings.log_replica_updates = false; }, "db3", "log-replica-updates on db2"},
        {[&](World& w) {
             write_and_reach_db3(w);
             w[1].contact = Contact::Unreachable;
         },
         "db3", db2_behind + ", ?failover-loss on db3, ?server-unreachable on db1"},
        {[&](World& w) {
             write_and_reach_db3(w);
             w[3].status.purged = World::gtids(1, "1-103");
         },
         "db3", "failover-candidate on db3, " + db2_behind + ", !failover-siblings on db3"},
        {[&](World& w) {
             write_and_reach_db3(w);
             w[2].channel().retrieved = World::gtids(1, "1-105");
             w[2].channel().applier = ThreadState::Stopped;
         },
         "db3", "failover-loss on db2"},
        {[](World& w) { w.commit(2, World::gtids(2, "1")); }, "db3", "!errant-transactions on db2"},
        {[](World& w) { w[2].channel().filters = "Replicate_Do_DB=shop"; }, "db3",
         "!replication-filters on db2"},
        {[](World& w) { w[2].settings.log_bin = false; }, "db3",
         "?errant-transactions on db2, !failover-siblings on db2, !log-bin on db2"},
        {[](World& w) { w[2].channel().configured_delay = 1h; }, "db3", ""},
        {[](World& w) { w[2].channel().receiver = ThreadState::Stopped; }, "db3", ""},
        {[](World& w) { w[2].channel().assigns_gtids = true; }, "db3",
         "?errant-transactions on db2, !assigned-gtids on db2"},
        {set_on(2, "replica_skip_errors", "ALL"), "db3", "errors-skipped on db2"},
        {set_on(1, "binlog_ignore_db", "shop"), "db2",
         "failover-candidate on db2, failover-loss on db2, failover-loss on db3"},
        {[](World& w) { w.commit(3, World::gtids(1, "101-105")); }, "db3", db2_behind},
        {[](World& w) {
             w.run(1);
             w[3].contact = Contact::Unreachable;
         },
         "db2", "?failover-candidate on db2, ?failover-siblings on db2, ?server-unreachable on db3"},
        {[](World& w) {
             w[1].contact = Contact::Unreachable;
             w.commit(2, World::gtids(9, "1-50"));
         },
         "db3",
         "?failover-loss on db2, !errant-transactions on db2, ?failover-loss on db3, ?server-unreachable on "
         "db1"},
        {[](World& w) {
             w[1].contact = Contact::Unreachable;
             w.commit(3, World::gtids(9, "1-50"));
             w[3].channel().received.offset = w[3].channel().applied.offset = 2000;
         },
         "db3", db2_behind + ", ?failover-loss on db3, ?server-unreachable on db1"},
        {[](World& w) { w[2].settings.dialect = dialect_for("9.6.0"); }, "db3", "!failover-siblings on db2"},
        {[&](World& w) {
             write_and_reach_db3(w);
             drop_gtids(w, 1);
             drop_gtids(w, 2);
             drop_gtids(w, 3);
         },
         "db3",
         "failover-candidate on db3, failover-loss on db2, ?errant-transactions on db2, !failover-siblings "
         "on db2, ?errant-transactions on db3, !failover-siblings on db3"},
    };
    for (const auto& [change, best, unmet] : cases) {
        auto world = sound_world({0, 1, 1});
        change(world);
        const auto lines = failover_checklist(world.run(3)).lines;
        EXPECT_EQ(unmet_in(lines), unmet);
        EXPECT_EQ(lines.at(0).found, best) << unmet;
    }
    EXPECT_EQ(unmet_in(failover_checklist(sound_world({0}).run(2)).lines), "!failover-candidate on db1");
}

TEST(FailoverChecklist, CountsWhatSiblingsWouldGetFromAnotherSource) {
    auto world = sound_world({0, 1, 1, 0});
    world.add_channel(2, 4, "other");
    world[4].status.executed = World::gtids(4, "1-9");
    world.commit(2, World::gtids(4, "1-9"));
    EXPECT_EQ(failover_checklist(world.run(3)).lines.at(0).found, "db3");
    world[2].status.purged = World::gtids(4, "1-3");
    EXPECT_EQ(unmet_in(failover_checklist(world.run(3)).lines), "!failover-siblings on db2");
}

TEST(FailoverChecklist, DoesNotPassAnOnlyReplicaThatHasNoBinlog) {
    auto world = sound_world({0, 1});
    world[2].settings.log_bin = false;
    EXPECT_EQ(unmet_in(failover_checklist(world.run(3)).lines),
              "failover-candidate on db2, ?errant-transactions on db2, !log-bin on db2");
}

TEST(Checklists, DoNotPassASourceWhoseBinlogIsStalled) {
    auto world = sound_world({0, 1});
    drop_gtids(world, 1);
    drop_gtids(world, 2);
    world[1].status.binlog_end = {};
    world[1].status.binlog_stalled_for = 5s;
    const auto snapshot = world.run(3);
    EXPECT_THAT(unmet_in(cdc_checklist(snapshot).lines), HasSubstr("!commits-stalled on db1"));
    EXPECT_THAT(unmet_in(failover_checklist(snapshot).lines), HasSubstr("?failover-candidate on db2"));
}

TEST(Checklists, DoNotTakeAServerForAloneWhenItsReplicasCannotBeListed) {
    auto world = sound_world({0});
    drop_gtids(world, 1);
    world[1].status.missing_grants[Privilege::ReplicaList] = "GRANT REPLICATION SLAVE ON *.* TO u;";
    const auto snapshot = world.run(2);
    EXPECT_EQ(unmet_in(failover_checklist(snapshot).lines), "?missing-grant on db1");
    EXPECT_EQ(unmet_in(gtid_checklist(snapshot).lines), "?missing-grant on db1, !gtid-mode on db1");
}

TEST(Comparison, TakesOldAndNewNamesForOneSetting) {
    auto world = sound_world({0, 1, 1});
    world[1].settings.variables["slave_net_timeout"] = "30";
    world[2].settings.variables["replica_net_timeout"] = world[3].settings.variables["replica_net_timeout"] =
        "60";
    world[3].settings.variables["gtid_strict_mode"] = "ON";
    const auto snapshot = world.run(1);
    const std::array servers{&snapshot.servers.at(0), &snapshot.servers.at(1), &snapshot.servers.at(2)};
    std::vector<std::string> differing;
    for (const auto& row : compare_settings(servers).rows) {
        if (row.differs)
            differing.push_back(row.setting + ' ' + row.usual);
    }
    EXPECT_THAT(differing, ElementsAre("read_only ON", "replica_net_timeout 60"));
}

} // namespace
} // namespace relaylens::readiness
