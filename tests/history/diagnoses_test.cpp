#include "models/findings/catalogue.h"
#include "models/history/reader.h"
#include "models/report/lag/analysis.h"
#include "models/report/lag/html_report.h"
#include "models/report/lag/json_report.h"
#include "models/report/words/words.h"
#include "tests/history/support/story.h"
#include "tests/support/home.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::history {
namespace {

using namespace std::chrono_literals;
using namespace replication;
using namespace testing;
using test::new_year;

class Diagnoses : public Test {
protected:
    /// db2 falls one second further behind at each poll.
    void lag(int polls, const std::function<Diagnosis(int)>& diagnosis) {
        fleet.record(*writer, polls, [&](int poll) {
            fleet.set_lag(2, *fleet.channel(2).lag.value + 1s);
            fleet.diagnose(2, diagnosis(poll));
        });
    }

    void lag(int polls, std::optional<Cause> cause, const std::string& transaction = {}) {
        lag(polls, [&](int) {
            return Diagnosis{
                .reason = reason::Sentences{"So it <is>."}, .cause = cause, .transaction = transaction};
        });
    }

    void stay_in_sync(int polls) {
        fleet.replicate(2, 1);
        fleet.record(*writer, polls);
    }

    std::vector<std::string> spans(Duration from = 0s, Duration to = 24h) const {
        std::vector<std::string> lines;
        for (const auto& span : Reader(file).diagnoses({new_year + from, new_year + to}))
            lines.push_back(fmt::format(
                "{}-{} {} {}", (span.time.from - new_year) / 1s, (span.time.to - new_year) / 1s,
                span.diagnosis.cause ? name_of(*span.diagnosis.cause) : "?", span.diagnosis.transaction));
        return lines;
    }

    test::Home home;
    std::filesystem::path file = home / "history.db";
    std::optional<Writer> writer{std::in_place, file};
    test::Fleet fleet{1};
};

TEST_F(Diagnoses, ChangeWithTheCauseOrTheCulpritAndNeedNoFinding) {
    stay_in_sync(2);
    lag(1, std::nullopt, "a:1");
    lag(2, Cause::Ddl, "a:1");
    lag(2, Cause::Ddl, "a:2");
    stay_in_sync(2);
    EXPECT_THAT(spans(), ElementsAre("2-3 ? a:1", "3-5 ddl a:1", "5-7 ddl a:2"));
    EXPECT_THAT(spans(4s, 5s), ElementsAre("3-5 ddl a:1"));
    EXPECT_THAT(spans(0s, 2s), IsEmpty());
    EXPECT_THAT(spans(7s), IsEmpty());
}

TEST_F(Diagnoses, OfferAKillOnlyAtTheLatestPoll) {
    const WallTime start = fleet.snapshot.time = wall_now() - 100s;
    lag(101, [&](int poll) {
        return Diagnosis{.cause = Cause::LockWait,
                         .repair = {{step::Kill{poll < 100 ? 7U : 8U}}, fleet.server(2).status}};
    });
    const auto repair_at = [&](WallTime time) {
        const auto past = Reader(file).snapshot_at(time).value();
        return past.snapshot.servers.at(1).channels.at(0).diagnosis->repair.sql();
    };
    // On a slow machine, the next poll may be overdue by now.
    const auto latest = repair_at(start + 100s);
    EXPECT_TRUE(latest.starts_with("-- KILL 8,") || (latest.empty() && wall_now() > start + 101s)) << latest;
    EXPECT_EQ(repair_at(start + 99s), "");
}

TEST_F(Diagnoses, OfferNoRepairThatAnOlderHistoryHasMasked) {
    lag(1, Cause::LowParallelism);
    test::ask(file,
              "UPDATE diagnoses SET facts = NULL, repair_sql = 'SET GLOBAL replica_parallel_workers = ?;'");
    EXPECT_THAT(Reader(file).diagnoses({new_year, new_year + 1s}).at(0).diagnosis.repair.steps, IsEmpty());
}

TEST_F(Diagnoses, OfferNoKillThatAnOlderHistoryHolds) {
    fleet.add_finding(2, "replica-lagging", Severity::Warning, "db2 is 1 s behind.");
    lag(2, Cause::LockWait);
    for (const auto* table : {"diagnoses", "finding_details"})
        test::ask(file, fmt::format("UPDATE {} SET facts = NULL, repair_sql = 'KILL 7;'", table));
    const auto past = Reader(file).snapshot_at(new_year).value().snapshot;
    EXPECT_THAT(past.servers.at(1).channels.at(0).diagnosis->repair.steps, IsEmpty());
    EXPECT_THAT(past.findings.at(0).details->repair.steps, IsEmpty());
}

TEST_F(Diagnoses, OfferNoKillInAFindingThatOutlivesItsChannel) {
    fleet.diagnose(2, {.cause = Cause::LockWait, .repair = {{step::Kill{7}}, fleet.server(2).status}});
    fleet.snapshot.findings = {lagging_finding(fleet.server(2), fleet.channel(2))};
    fleet.record(*writer, 1);
    fleet.server(2).channels.clear();
    fleet.record(*writer, 1);
    const auto past = Reader(file).snapshot_at(new_year + 1s).value().snapshot;
    EXPECT_THAT(past.findings.at(0).details->repair.steps, IsEmpty());
}

TEST_F(Diagnoses, DoNotLastThroughAGapOrACrash) {
    lag(3, Cause::Network);
    fleet.snapshot.time += 10s;
    lag(3, Cause::Network);
    writer.reset();
    writer.emplace(file);
    stay_in_sync(5);
    EXPECT_THAT(spans(), ElementsAre("0-2 network ", "13-15 network "));
}

TEST_F(Diagnoses, AreRewordedSeldomAndKeepOnlyTheirFirstWordingOnceSamplesExpire) {
    writer.reset();
    writer.emplace(file, Retention{.samples = 1h});
    lag(600, [](int poll) {
        return Diagnosis{.reason = reason::Sentences{fmt::to_string(poll)},
                         .cause = Cause::WriteBurst,
                         .transaction = fmt::format("a:{}", poll)};
    });
    const auto summary_at = [&](Duration time) {
        const auto past = Reader(file).snapshot_at(new_year + time).value();
        return report::words_of(*past.snapshot.servers.at(1).channels.at(0).diagnosis).summary;
    };
    EXPECT_LT(std::stoi(test::ask(file, "SELECT count(*) FROM diagnoses")), 50);
    EXPECT_EQ(summary_at(12s), "10");

    fleet.snapshot.interval = 30s;
    stay_in_sync(400);
    EXPECT_THAT(spans(), ElementsAre("0-600 write-burst a:0"));
    EXPECT_EQ(summary_at(5min), "0");
}

TEST_F(Diagnoses, HeadEachIncidentWithWhatMadeTheLagGrow) {
    lag(30, std::nullopt);
    lag(10, Cause::LockWait, "a:7");
    fleet.diagnose(2, diagnosis_of(reason::TooFewWorkers()));
    fleet.record(*writer, 29, [&](int poll) { fleet.set_lag(2, 39s - 1s * poll); });
    stay_in_sync(15);
    fleet.record(*writer, 5, [&](int) { fleet.set_lag(2, 20s); });
    stay_in_sync(5);

    const Reader reader(file);
    const auto analysis = report::analyse(reader, {.range = {new_year, new_year + 2min}});
    ASSERT_EQ(analysis.incidents.size(), 2);
    EXPECT_THAT(analysis.incidents[0].diagnosis, Optional(Field(&Diagnosis::cause, Cause::LockWait)));
    EXPECT_EQ(analysis.incidents[1].diagnosis, std::nullopt);
    EXPECT_THAT(
        report::html_report(reader, analysis, Zone::Utc),
        AllOf(HasSubstr("<strong>A lock on the replica</strong><br>So it &#60;is&#62;. Transaction a:7."),
              HasSubstr("No cause was recorded."), HasSubstr(">Not known<"),
              HasSubstr("a lock on the replica, in 1 of the incidents")));
    EXPECT_THAT(report::json_opening(analysis),
                AllOf(HasSubstr(R"("cause": "lock-wait")"), HasSubstr(R"("transaction": "a:7")"),
                      HasSubstr(R"("cause": null)")));
}

TEST_F(Diagnoses, CountFromWhenTheLagBeganToGrow) {
    lag(8, Cause::WriteBurst);
    lag(20, std::nullopt);
    const auto analysis = report::analyse(Reader(file), {.range = {new_year, new_year + 2min}});
    EXPECT_THAT(analysis.incidents.at(0).diagnosis, Optional(Field(&Diagnosis::cause, Cause::WriteBurst)));
}

TEST_F(Diagnoses, ComeWithTheWorkersAndTheGroupOfTheirTime) {
    const auto uuid = *fleet.status(2).uuid;
    fleet.status(2).group = {{uuid, "db2", 3306, "RECOVERING", false}, {uuid, "", 0, "ONLINE", true}};
    fleet.channel(2).status.name = "from east";
    fleet.channel(2).status.workers = {{.gtid = "a:5", .error = {1205}}, {}};
    lag(1, Cause::LockWait);
    const Server server = Reader(file).snapshot_at(new_year).value().snapshot.servers.at(1);
    EXPECT_THAT(server.status->group, ElementsAre(FieldsAre(uuid, "db2", 3306, "RECOVERING", false),
                                                  FieldsAre(uuid, "", 0, "ONLINE", true)));
    EXPECT_THAT(server.channels.at(0).status.workers,
                ElementsAre(AllOf(Field(&Worker::gtid, "a:5"),
                                  Field(&Worker::error, Field(&ThreadError::code, 1205))),
                            Field(&Worker::gtid, "")));
}

} // namespace
} // namespace relaylens::history
