#include "app/demo/replication.h"
#include "models/findings/catalogue.h"
#include "models/mysql/probe/table_keys.h"
#include "models/report/words/words.h"
#include "tests/support/causes/trial.h"
#include "tests/support/flavours.h"
#include "tests/support/home.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using namespace replication;
using testing::Contains;
using testing::HasSubstr;

const Scenario& scenario_named(std::string_view name) {
    return *std::ranges::find(scenarios(), name, &Scenario::name);
}

TEST(EveryCause, IsNamedAndNoOther) {
    Stage stage(demo::Flavour::Mysql84);
    SnapshotWaiter watch(stage.servers(), 250ms);
    for (const auto& scenario : scenarios()) {
        if (scenario.decoy)
            continue;
        const auto trial = run_trial(stage, watch, scenario, 0, SecondOpinion::No);
        EXPECT_TRUE(trial.named_at && trial.wrong.empty()) << scenario.name << '\n' << trial.story;
        if (scenario.cause != Cause::NoPrimaryKey)
            continue;
        // How long it took depends on the machine, so the look back is at the moment when it was 2 s behind.
        auto spike = trial.spike;
        spike.peak_time -= spike.peak_lag - 2s;
        spike.peak_lag = 2s;
        const auto past = monitor::diagnose_past(stage.source().monitor_login(),
                                                 stage.replica().monitor_login(), spike, {});
        EXPECT_TRUE(is_true(past, scenario, trial.truth)) << report::words_of(past).summary;
    }
}

class BlockedReplica : public testing::TestWithParam<demo::Flavour> {
protected:
    Stage stage{GetParam()};
};
RELAYLENS_ON_EACH_FLAVOUR(BlockedReplica);

TEST_P(BlockedReplica, AKillSparesAConnectionThatHasGoneOnToOtherWork) {
    SnapshotWaiter watch(stage.servers());
    stage.commit(
        "CREATE DATABASE pool; CREATE TABLE pool.t (id INT PRIMARY KEY); INSERT INTO pool.t VALUES (1)");
    demo::wait_until_caught_up(stage.replica(), stage.source());
    const auto pooled = stage.replica().connect();
    pooled->query("BEGIN; SELECT * FROM pool.t LOCK IN SHARE MODE");
    stage.commit("UPDATE pool.t SET id = 2");
    std::string kill;
    watch.until([&](const Snapshot& snapshot) {
        const auto& diagnosis = channel_in(snapshot, stage.replica()).diagnosis;
        return diagnosis && (kill = diagnosis->repair.sql()).contains("KILL");
    });
    pooled->query("COMMIT");
    demo::wait_until_caught_up(stage.replica(), stage.source());
    pooled->query("BEGIN; SELECT * FROM pool.t LOCK IN SHARE MODE");
    watch.until([&](const Snapshot& snapshot) { return !channel_in(snapshot, stage.replica()).diagnosis; });
    EXPECT_THAT(stage.replica().query_value(kill), HasSubstr("no longer holds"));
    EXPECT_EQ(pooled->query_value("SELECT id FROM pool.t"), "2");
}

TEST_P(BlockedReplica, StatusPrintsTheKillThatClearsTheFinding) {
    SnapshotWaiter watch(stage.servers());
    watch.monitor().set_thresholds({.warning = 2s, .critical = 1h});
    const auto truth = scenario_named("lock_chain").prepare(stage, 0)();
    const auto named = [&](const Snapshot& snapshot) {
        return std::ranges::contains(snapshot.findings, truth.kill, [](const Finding& each) {
            return kills_in(each.details->repair.sql());
        });
    };
    const auto finding = watch.until(named)->findings.at(0);
    EXPECT_EQ(finding.gtids, truth.transactions.at(0));
    EXPECT_THAT(finding.tables, testing::ElementsAre(truth.table));

    const Home home;
    const auto status = nlohmann::json::parse(
        home.run({"status", stage.source().address(), stage.replica().address(), "--format=json",
                  "--defaults-file=" + stage.source().monitor_option_file().string()})
            .output);
    const auto& channel = status["servers"][1]["channels"][0];
    EXPECT_EQ(channel["cause"], "lock-wait");
    EXPECT_EQ(channel["gtids"], truth.transactions.at(0));
    const std::string kill = channel["repair_sql"];
    ASSERT_EQ(kills_in(kill), truth.kill);

    EXPECT_THAT(stage.source().query_value(kill), HasSubstr("no longer holds"));
    stage.replica().query(kill);
    // The connection that was in between ends with its statement.
    watch.until_findings({});
    EXPECT_EQ(channel_in(*watch.until([&](const Snapshot& snapshot) {
                  return channel_in(snapshot, stage.replica()).lag.value == 0s;
              }),
                         stage.replica())
                  .diagnosis,
              nullptr);
}

TEST(MissingEvidence, IsSaidWithItsRemedy) {
    Stage stage(demo::Flavour::Mysql84);
    const auto truth = scenario_named("large_behind_lock").prepare(stage, 0)();
    const auto account = stage.source().create_account("narrow", "REPLICATION CLIENT, REPLICATION SLAVE");
    stage.replica().query(fmt::format("SET sql_log_bin = 0; CREATE USER narrow IDENTIFIED BY '{}'; "
                                      "GRANT REPLICATION CLIENT ON *.* TO narrow",
                                      account.password));
    SnapshotWaiter watch({});
    for (const auto* server : {&stage.source(), &stage.replica()})
        watch.monitor().add({server->name(), server->address(), server->login(account)});
    const auto diagnosis_in = [&](const Snapshot& snapshot) {
        const auto& channels = server_in(snapshot, stage.replica()).channels;
        return channels.empty() ? nullptr : channels.front().diagnosis;
    };
    const auto blind = diagnosis_in(*watch.until([&](const Snapshot& snapshot) {
        return diagnosis_in(snapshot) && !diagnosis_in(snapshot)->tables.empty();
    }));
    EXPECT_EQ(blind->cause, std::nullopt);
    EXPECT_EQ(blind->transaction, truth.transactions.at(0));
    EXPECT_THAT(report::words_of(*blind).evidence,
                Contains(HasSubstr("GRANT PROCESS ON *.* TO 'narrow'@'%';")));
    EXPECT_THAT(report::words_of(*blind).evidence,
                Contains(HasSubstr("GRANT SELECT ON `staged`.* TO 'narrow'@'%';")));

    const monitor::Spike spike{wall_now() - 5s, wall_now(), wall_now(), 5s};
    stage.source().rotate_binlog();
    watch.until([&](const Snapshot&) {
        stage.source().query("PURGE BINARY LOGS TO 'bin.000002'");
        return stage.source().binlog_files().size() == 1;
    });
    SnapshotWaiter full(stage.servers());
    const auto purged = diagnosis_in(*full.until(
        [&](const Snapshot& snapshot) { return diagnosis_in(snapshot) && diagnosis_in(snapshot)->cause; }));
    EXPECT_EQ(kills_in(purged->repair.sql()), truth.kill);
    EXPECT_THAT(report::words_of(*purged).evidence, Contains(HasSubstr("purged")));
    EXPECT_THAT(report::words_of(monitor::diagnose_past(stage.source().monitor_login(),
                                                        stage.replica().monitor_login(), spike, {}))
                    .evidence,
                Contains(HasSubstr("purged")));
}

TEST(MissingEvidence, ATableUnderAnotherNameIsNotTakenToHaveAKey) {
    demo::Sandbox sandbox;
    const auto& replica = sandbox.start();
    replica.query("CREATE DATABASE shop; CREATE TABLE shop.t (id INT PRIMARY KEY)");
    mysql::Connection connection(replica.monitor_login());
    const auto keys_unknown = [&](const char* schema, std::string_view filters) {
        std::vector<replication::LoggedTransaction> backlog{
            {.tables = {{.schema = schema, .table = "t", .rows = 9, .sought_rows = 9}}}};
        mysql::look_up_keys(connection, backlog, filters);
        return backlog[0].tables[0].keys_unknown;
    };
    EXPECT_FALSE(keys_unknown("shop", "Replicate_Rewrite_DB=(other,shop)"));
    EXPECT_TRUE(keys_unknown("shop", "Replicate_Rewrite_DB=(shop,other)"));
    EXPECT_TRUE(keys_unknown("shop", "Replicate_Rewrite_DB=a->b,shop->other"));
    EXPECT_TRUE(keys_unknown("absent", ""));
    EXPECT_FALSE(keys_unknown("absent", "Replicate_Ignore_DB=absent"));
}

} // namespace
} // namespace relaylens::test
