#include "models/history/reader.h"
#include "models/report/words/words.h"
#include "tests/history/support/fleet.h"
#include "tests/support/home.h"
#include "tests/support/words/worded.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::history {
namespace {

using namespace std::chrono_literals;
using namespace testing;
using replication::Severity;
using test::ask;
using test::new_year;

class Tiers : public Test {
protected:
    Chart chart(WallTime from, WallTime to) const { return Reader(file).chart({.range = {from, to}}); }

    test::Home home;
    std::filesystem::path file = home / "history.db";
    test::Fleet fleet{1};
};

TEST_F(Tiers, ExpireInTurnAndKeepAOneSecondSpike) {
    Writer writer(file, {.samples = 1h, .minutes = 3h, .hours = 24h * 400});
    fleet.record(writer, 120, [&](int poll) { fleet.set_lag(2, poll == 77 ? 42s : 5ms); });
    fleet.snapshot.interval = 30s;
    fleet.record(writer, 6 * 120);

    EXPECT_EQ(ask(file, "SELECT (max(time_ms) - min(time_ms)) / 60000 FROM samples"), "60");
    EXPECT_EQ(ask(file, "SELECT (max(time_ms) - min(time_ms)) / 3600000 FROM minutes"), "3");
    EXPECT_EQ(ask(file, "SELECT count(DISTINCT time_ms) FROM positions WHERE time_ms < (SELECT min(time_ms) "
                        "FROM polls) - 3600000"),
              "2");
    const auto year = chart(fleet.snapshot.time - 24h * 365, fleet.snapshot.time);
    EXPECT_EQ(std::ranges::max(year.lags.at(0).points, {}, &LagPoint::max).max, 42s);
    EXPECT_THAT(chart(new_year, fleet.snapshot.time).gaps, IsEmpty());
    EXPECT_EQ(Reader(file).snapshot_at(new_year + 10min).value().resolution, Resolution::Hour);
    EXPECT_EQ(Reader(file).snapshot_at(new_year + 10min).value().positions_time, std::nullopt);
}

TEST_F(Tiers, TheOldestHourStillKnowsWhatWasInForce) {
    Writer writer(file, {.samples = 1h, .minutes = 1h, .hours = 2h});
    fleet.snapshot.interval = 1min;
    fleet.add_finding(2, "gtid-gap", Severity::Warning, "A gap.");
    fleet.record(writer, 5);
    fleet.snapshot.findings.clear();
    fleet.settings(2).binlog_format = "MIXED";
    fleet.record(writer, 300);

    const Reader reader(file);
    EXPECT_EQ(reader.extent()->from, new_year + 3h);
    const auto db2 = reader.snapshot_at(new_year + 3h).value().snapshot.servers.at(1);
    EXPECT_EQ(db2.status->settings->binlog_format, "MIXED");
    EXPECT_EQ(db2.channels.at(0).status.applier, replication::ThreadState::Running);
    EXPECT_EQ(ask(file, "SELECT count(*) FROM findings; SELECT count(*) FROM finding_details; SELECT "
                        "count(*) FROM settings WHERE name = 'binlog_format'"),
              "0\n0\n2");
}

TEST_F(Tiers, AReaderThatIsShortOfTimeGetsCoarserRows) {
    Writer writer(file);
    fleet.snapshot.interval = 10s;
    fleet.record(writer, 6 * 360, [&](int poll) { fleet.set_lag(2, poll == 77 ? 42s : 5ms); });
    const Reader reader(file);
    const TimeRange range{new_year + 2h, new_year + 5h};
    EXPECT_EQ(reader.resolution_within(range, 1080), Resolution::Sample);
    EXPECT_EQ(reader.resolution_within(range, 1079), Resolution::Minute);
    EXPECT_EQ(reader.resolution_within(range, 100), Resolution::Hour);
    EXPECT_EQ(reader.resolution_within(range, 1), Resolution::Day);

    fleet.record(writer, 6 * 3600);
    EXPECT_EQ(
        ask(file, "SELECT recorded_ms / 3600000, max_lag_ms FROM days WHERE max_lag_ms ORDER BY time_ms"),
        "24|42000\n24|5\n17|5");
}

TEST_F(Tiers, TheFileRemembersItsRetention) {
    for (const Retention& retention : {Retention{.minutes = 240h}, Retention{.samples = 2h}})
        const Writer writer(file, retention);
    EXPECT_EQ(ask(file, "SELECT tier, keep_ms / 3600000 FROM retention ORDER BY 2"),
              "samples|2\nminutes|240\nhours|9600");
}

TEST_F(Tiers, SleepLeavesAGapAtEveryResolution) {
    Writer writer(file);
    fleet.record(writer, 120);
    fleet.snapshot.time += 50h;
    fleet.record(writer, 120);
    for (const auto span : {51h, 24h * 30}) {
        const auto drawn = chart(new_year, new_year + span);
        EXPECT_EQ(drawn.gaps.size(), 1);
        EXPECT_EQ(std::ranges::count(drawn.lags.at(0).points, true, &LagPoint::after_gap), 1);
    }
}

TEST_F(Tiers, AClockSetBackOverwritesNothing) {
    Writer writer(file);
    fleet.record(writer, 100);
    fleet.snapshot.time -= 60s;
    fleet.set_lag(2, 9s);
    EXPECT_THAT(writer.write(std::array{fleet.next_poll()}), FieldsAre(0, true));
    fleet.record(writer, 69);
    EXPECT_EQ(ask(file, "SELECT lag_ms, count(*) FROM samples WHERE lag_ms NOTNULL GROUP BY 1"),
              "0|100\n9000|10");
}

TEST_F(Tiers, AClockThatJumpsYearsAheadWipesNothingOut) {
    Writer writer(file);
    fleet.record(writer, 600);
    fleet.snapshot.time += 24h * 3650;
    fleet.record(writer, 130);
    fleet.snapshot.time = new_year + 15min;
    fleet.record(writer, 60);
    EXPECT_EQ(ask(file, "SELECT count(*) FROM polls WHERE time_ms < 1798761600000 + 3600000"), "660");
}

TEST_F(Tiers, AServerThatIsDownAtStartUpKeepsItsSeries) {
    {
        Writer writer(file);
        fleet.record(writer, 2);
    }
    fleet.server(2) = {.key = fleet.server(2).key,
                       .name = "db2",
                       .address = "db2:3306",
                       .contact = replication::Contact::Unreachable};
    fleet.add_finding(2, "server-unreachable", Severity::Warning, "db2 does not answer.");
    Writer writer(file);
    fleet.record(writer, 1);
    const auto snapshot = Reader(file).snapshot_at(new_year + 2s).value().snapshot;
    ASSERT_EQ(snapshot.servers.size(), 2);
    EXPECT_EQ(snapshot.servers[1].contact, replication::Contact::Unreachable);
    EXPECT_EQ(snapshot.findings.at(0).server, snapshot.servers[1].key);
}

TEST_F(Tiers, WordingThatChangesEachPollIsWrittenSeldom) {
    Writer writer(file);
    auto& finding = fleet.add_finding(2, "replica-lagging", Severity::Warning, "");
    fleet.record(writer, 3600, [&](int poll) {
        finding.details = test::worded(fmt::format("db2 is {} s behind.", poll));
        finding.severity = poll == 3001 ? Severity::Critical : Severity::Warning;
        fleet.channel(2).status.receiver_error = {2003, fmt::format("This was attempt {}", poll)};
    });
    EXPECT_EQ(ask(file, "SELECT count(*) < 70 FROM finding_details; SELECT count(*) FROM states"), "1\n61");
    EXPECT_EQ(Reader(file).snapshot_at(new_year + 3001s).value().snapshot.findings.at(0).severity,
              Severity::Critical);
    EXPECT_EQ(
        report::words_of(Reader(file).changes({new_year, new_year + 1h}).findings.at(0).finding).summary,
        "db2 is 3001 s behind.");
}

TEST_F(Tiers, APastFindingStatesTheLagOfThatMoment) {
    Writer writer(file);
    fleet.diagnose(2, replication::diagnosis_of(replication::reason::SourceBehind{"db1"}));
    fleet.record(writer, 50, [&](int poll) {
        fleet.channel(2).lag = {poll * 1s, poll * 1s, poll * 1s};
        fleet.snapshot.findings = {lagging_finding(fleet.server(2), fleet.channel(2))};
    });
    EXPECT_EQ(
        report::words_of(Reader(file).snapshot_at(new_year + 43s).value().snapshot.findings.at(0)).summary,
        "db2 is 43.0 s behind. Its source db1 is itself behind.");
}

TEST_F(Tiers, OldFindingsKeepAWordingForEachMinuteAndSeverityAndTheirLast) {
    Writer writer(file, {.samples = 1h});
    auto& finding = fleet.add_finding(2, "replica-lagging", replication::Severity::Warning, "");
    fleet.record(writer, 120, [&](int poll) {
        finding.details = test::worded(std::to_string(poll));
        finding.severity = poll < 90 ? replication::Severity::Warning : replication::Severity::Critical;
    });
    const std::string wordings = "SELECT group_concat(summary) FROM finding_details";
    EXPECT_EQ(ask(file, wordings), "0,5,10,15,20,25,30,35,40,45,50,56,63,70,78,87,90,100,112");
    fleet.snapshot.findings.clear();
    fleet.snapshot.interval = 30s;
    fleet.record(writer, 400);
    EXPECT_EQ(ask(file, wordings), "0,63,87,90,112");
}

TEST_F(Tiers, AFindingOutlastsAGapButIsNotShownWithinIt) {
    Writer writer(file);
    fleet.add_finding(2, "gtid-gap", Severity::Warning, "A gap.");
    fleet.record(writer, 5);
    fleet.snapshot.time += 1min;
    fleet.record(writer, 5);
    EXPECT_THAT(Reader(file).changes({new_year, new_year + 1h}).findings,
                ElementsAre(FieldsAre(_, "db2", "", new_year, new_year + 69s, true,
                                      Field(&replication::Finding::code, replication::fact::GtidGap::code))));
    EXPECT_THAT(Reader(file).changes({new_year + 20s, new_year + 30s}).findings, IsEmpty());
}

} // namespace
} // namespace relaylens::history
