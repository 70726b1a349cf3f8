#include "models/findings/catalogue.h"
#include "models/history/reader.h"
#include "models/platform/io/files.h"
#include "models/report/words/words.h"
#include "models/topology/wording.h"
#include "tests/history/support/story.h"
#include "tests/support/home.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::history {
namespace {

using namespace std::chrono_literals;
using namespace replication;
using namespace testing;
using test::ask;
using test::new_year;

/// The same story must come out of a new file and out of the file that each released format made of it.
/// Those are never made again: they stand for the files that users have.
class Story : public TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "new")
            return test::record_story(file);
        std::filesystem::copy_file(
            std::filesystem::path(FIXTURES) / (GetParam().substr(0, GetParam().find('_')) + ".db"), file);
        if (GetParam().ends_with("migrated"))
            const Writer migrating(file);
    }

    Snapshot at(Duration time) const { return Reader(file).snapshot_at(new_year + time).value().snapshot; }

    static std::string links(const Snapshot& snapshot) {
        std::string text;
        for (const auto& server : snapshot.servers) {
            for (const auto& channel : server.channels)
                text += fmt::format("{}>{} ", channel.source ? snapshot.find(*channel.source)->name : "?",
                                    server.name);
        }
        return text;
    }

    test::Home home;
    std::filesystem::path file = home / "history.db";
    TimeRange all{new_year, new_year + 3min};
};

INSTANTIATE_TEST_SUITE_P(From, Story,
                         Values("new", "version1", "version1_migrated", "version2", "version2_migrated"),
                         [](const auto& one) { return one.param; });

TEST_P(Story, FillsEveryTable) {
    for (const auto* table : {"servers", "series", "states", "polls", "samples", "minutes", "hours", "days",
                              "settings", "starts", "sightings", "findings", "finding_details", "positions",
                              "table_writes", "transactions", "retention"})
        EXPECT_NE(ask(file, fmt::format("SELECT count(*) FROM {}", table)), "0") << table;
    EXPECT_EQ(ask(file, "SELECT count(*) FROM polls; PRAGMA foreign_key_check; PRAGMA integrity_check"),
              "150\nok");
}

TEST_P(Story, EndsUpWithTheTablesOfANewFile) {
    const std::string describe = "PRAGMA user_version; SELECT sql FROM sqlite_schema ORDER BY name";
    const Writer migrating(file);
    const Writer creating(home / "new.db");
    EXPECT_EQ(ask(file, describe), ask(home / "new.db", describe));
}

TEST_P(Story, HoldsNoRowValue) {
    EXPECT_THAT(read_file(file), Not(HasSubstr(test::secret_value)));
}

TEST_P(Story, ShowsLagAndItsFindingAsTheyWere) {
    const auto snapshot = at(39'500ms);
    EXPECT_EQ(snapshot.time, new_year + 39s);
    EXPECT_EQ(links(snapshot), "db1>db2 db1>db3 db1>backup ");
    const Server& db3 = snapshot.servers.at(2);
    EXPECT_EQ(db3.health, Health::Lagging);
    EXPECT_EQ(db3.channels.at(0).lag.value, 20s);
    EXPECT_EQ(db3.channels.at(0).transactions_behind, 2400);
    EXPECT_EQ(source_address(db3.channels.at(0).status), "db1:3306");
    EXPECT_EQ(db3.transactions_per_second, 120);
    EXPECT_TRUE(db3.status->read_only);
    EXPECT_EQ(db3.status->settings->binlog_format, "ROW");
    EXPECT_EQ(executed_gtids(*db3.status), "00000000-0000-0000-0000-000000000001:1-100");
    EXPECT_EQ(snapshot.servers.at(0).health, Health::Source);
    EXPECT_EQ(snapshot.servers.at(3).contact, Contact::Seen);
    EXPECT_THAT(snapshot.findings,
                ElementsAre(AllOf(Field(&Finding::code, replication::code_named("replica-lagging")),
                                  Field(&Finding::server, db3.key), Field(&Finding::since, new_year + 30s)),
                            Field(&Finding::severity, Severity::Advice)));
    EXPECT_EQ(at(29s).findings.size(), 1);
    EXPECT_EQ(at(49s).findings.size(), 2);
    EXPECT_EQ(at(50s).findings.size(), 1);
}

TEST_P(Story, ShowsTheCauseIfItsFormatHadOne) {
    const auto snapshot = at(39s);
    const Channel& channel = snapshot.servers.at(2).channels.at(0);
    EXPECT_EQ(diagnosis_in(snapshot.findings.at(0)), channel.diagnosis.get());
    EXPECT_THAT(report::words_of(snapshot.findings.at(0)).summary, StartsWith("db3 is 20.0 s behind."));
    if (GetParam().starts_with("version1")) {
        EXPECT_EQ(channel.diagnosis, nullptr);
        return;
    }
    const Diagnosis& diagnosis = *channel.diagnosis;
    EXPECT_EQ(diagnosis.cause, Cause::LargeTransaction);
    EXPECT_THAT(report::words_of(diagnosis),
                FieldsAre("db3 is applying a transaction of 900,000 rows on shop.items.",
                          ElementsAre("It runs UPDATE items SET owner = …")));
    EXPECT_EQ(diagnosis.transaction, snapshot.servers.at(0).identity + ":101");
    EXPECT_THAT(diagnosis.tables, ElementsAre("shop.items"));
    EXPECT_EQ(diagnosis.repair.sql(), GetParam() == "new" ? "SET GLOBAL replica_parallel_workers = 16;" : "");
    EXPECT_EQ(ask(file, "SELECT cause FROM finding_details WHERE cause NOTNULL"), "large-transaction");
    for (const auto time : {22s, 23s, 49s, 50s})
        EXPECT_EQ(at(time).servers.at(2).channels.at(0).diagnosis != nullptr, time == 23s || time == 49s)
            << time.count();
}

TEST_P(Story, IsNotChangedByReading) {
    const std::string before = read_file(file);
    EXPECT_EQ(at(39s).servers.size(), 4);
    std::filesystem::permissions(file, std::filesystem::perms::owner_read);
    EXPECT_EQ(Reader(file).chart({.range = all}).lags.size(), 3);
    EXPECT_TRUE(read_file(file) == before);
}

TEST_P(Story, ShowsAnErrorWithoutItsValues) {
    const auto snapshot = at(60s);
    const std::string masked = "Could not execute Write_rows event on table shop.users; Duplicate entry …";
    const auto& status = snapshot.servers.at(1).channels.at(0).status;
    EXPECT_EQ(status.applier, ThreadState::Error);
    EXPECT_EQ(status.applier_error.code, 1062);
    EXPECT_EQ(status.applier_error.message, masked);
    EXPECT_EQ(snapshot.servers.at(1).errant.count(), 1);
    EXPECT_THAT(report::words_of(snapshot.findings.at(0)).evidence, ElementsAre(masked, "It stays stopped."));
    EXPECT_THAT(snapshot.findings.at(0).tables, ElementsAre("shop.users"));
    // Older histories have it masked, and so of no use.
    EXPECT_EQ(snapshot.findings.at(0).details->repair.sql(),
              GetParam() == "new" ? "START REPLICA FOR CHANNEL 'east';" : "");
}

TEST_P(Story, KeepsAServerThroughAnOutageAMoveAndAFailover) {
    const auto outage = at(85s);
    EXPECT_EQ(links(outage), "db1>db2 db1>db3 db1>backup ");
    EXPECT_EQ(outage.servers.at(2).contact, Contact::Unreachable);
    EXPECT_EQ(outage.servers.at(2).problem, "db3 refuses the connection");
    EXPECT_EQ(describe(outage.servers.at(2).channels.at(0).lag), "unknown");

    const auto later = at(179s);
    EXPECT_EQ(links(later), "db2>db1 db2>db3 ");
    EXPECT_EQ(later.servers.at(2).key, outage.servers.at(2).key);
    EXPECT_EQ(later.servers.at(2).address, "10.0.0.3:3306");
    EXPECT_EQ(later.servers.at(2).status->settings->started, new_year + 88s);
    EXPECT_TRUE(later.servers.at(1).takes_writes);
}

TEST_P(Story, KnowsNothingOfTheGap) {
    const Reader reader(file);
    for (const auto time : {-1s, 110s, 129s, 200s})
        EXPECT_FALSE(reader.snapshot_at(new_year + time)) << time.count();
    const auto chart = reader.chart({.range = all});
    EXPECT_THAT(chart.gaps, ElementsAre(TimeRange{new_year + 99s, new_year + 130s}));
    std::vector<WallTime> fresh_starts;
    for (const auto& point : std::ranges::find(chart.lags, "db3", &LagLine::server)->points) {
        if (point.after_gap)
            fresh_starts.push_back(point.time);
    }
    EXPECT_THAT(fresh_starts, ElementsAre(new_year + 90s, new_year + 130s));
}

TEST_P(Story, ListsWhatChanged) {
    const auto changes = Reader(file).changes(all);
    EXPECT_THAT(changes.findings, ElementsAre(FieldsAre(_, "db3", "", new_year + 30s, new_year + 49s, false,
                                                        Field(&Finding::code, code_named("replica-lagging"))),
                                              FieldsAre(_, "db2", "", new_year + 60s, new_year + 69s, false,
                                                        Field(&Finding::code, code_named("applier-error")))));
    EXPECT_THAT(Reader(file).changes({new_year + 20s, new_year + 3min}, 2).findings,
                Contains(Field(&FindingSpan::finding,
                               Field(&Finding::code, replication::code_named("replica-lagging")))));
    EXPECT_THAT(Reader(file).changes(all, 0).findings, IsEmpty());
    EXPECT_THAT(changes.restarts, ElementsAre(FieldsAre(new_year + 90s, new_year + 88s, _, "db3")));
    std::vector<std::string> settings;
    settings.reserve(changes.settings.size());
    for (const auto& c : changes.settings)
        settings.push_back(fmt::format("{} {} {} {}>{}", (c.time - new_year) / 1s, c.server, c.key.name,
                                       c.before.value_or(""), c.after.value_or("")));
    EXPECT_THAT(settings, ElementsAre("90 db3 binlog_format ROW>MIXED", "130 db1 source_host >db2",
                                      "130 db2 source_host db1>", "130 db3 source_host db1>db2"));
    EXPECT_THAT(Reader(file).changes({new_year + 50s, new_year + 60s}),
                FieldsAre(IsEmpty(), IsEmpty(), IsEmpty()));
}

TEST_P(Story, RemembersTheTransactionBehindTheSpikeOnce) {
    const auto activities = Reader(file).activity(all);
    ASSERT_EQ(activities.size(), 1);
    EXPECT_THAT(activities[0].tables,
                ElementsAre(TableWrites{new_year, "shop", "items", 1, 0, 900'000, 0, 184 << 20}));
    EXPECT_THAT(activities[0].transactions, ElementsAre(NotableTransaction{new_year + 19s,
                                                                           "bin.000001",
                                                                           4711,
                                                                           activities[0].identity + ":101",
                                                                           "large",
                                                                           {"shop.items"},
                                                                           900'000,
                                                                           184 << 20,
                                                                           12s,
                                                                           "UPDATE items SET owner = ?"}));
}

TEST_P(Story, HasItsRollUps) {
    test::expire_samples(file, new_year + 2min);
    const auto past = Reader(file).snapshot_at(new_year + 40s).value();
    EXPECT_EQ(past.resolution, Resolution::Minute);
    EXPECT_EQ(past.snapshot.servers.at(2).channels.at(0).lag.value, 30s);
    EXPECT_EQ(past.snapshot.findings.size(), 2);
    EXPECT_EQ(ask(file, "SELECT recorded_ms, unknown_ms, max_lag_ms, histogram ->> '30000' FROM hours WHERE "
                        "max_lag_ms > 0"),
              "100000|10000|30000|10000");
}

} // namespace
} // namespace relaylens::history
