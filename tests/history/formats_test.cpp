#include "models/base/csv_quoting.h"
#include "models/base/error.h"
#include "models/base/text.h"
#include "models/report/lag/report_file.h"
#include "models/report/lag/svg_topology.h"
#include "tests/history/support/story.h"
#include "tests/support/home.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace relaylens::report {
namespace {

using namespace std::chrono_literals;
using namespace testing;
using test::new_year;

class Formats : public Test {
protected:
    void SetUp() override { test::record_story(file); }

    std::string report(const std::string& name) {
        summary = write_report(home / name, format_of(name).value(), history::Reader(file), request);
        return read_file(home / name);
    }

    test::Home home;
    std::filesystem::path file = home / "history.db";
    LagReportRequest request{.range = {new_year, new_year + 3min}, .zone = Zone::Utc};
    std::string summary;
};

TEST(CsvFields, CannotBecomeFormulas) {
    for (const auto& [text, field] :
         std::initializer_list<std::pair<const char*, const char*>>{{"db-1", "db-1"},
                                                                    {"=1+1", "'=1+1"},
                                                                    {"+1", "'+1"},
                                                                    {"-1", "'-1"},
                                                                    {"@SUM(A1)", "'@SUM(A1)"},
                                                                    {" =1", " '=1"},
                                                                    {"\t=1", "\\t=1"},
                                                                    {"a\r\n=1", "a\\x0d\\n=1"},
                                                                    {"a,b", "\"a,b\""},
                                                                    {"a;=1", "\"a;'=1\""},
                                                                    {"say \"hi\"", R"("say ""hi""")"}})
        EXPECT_EQ(csv_field(text), field);
}

TEST_F(Formats, CsvHasARowPerSampleAndLeavesUnknownEmpty) {
    const std::string csv = report("lag.CSV");
    const auto lines = split(csv, '\n');
    EXPECT_THAT(csv, StartsWith("time,server,channel,lag_seconds,"));
    EXPECT_EQ(lines.size(), 301);
    EXPECT_THAT(summary, StartsWith("Wrote 300 rows to "));
    EXPECT_THAT(csv, HasSubstr("\n2027-01-01T00:00:39.000Z,db3,,20,20,20,,2400,,,,0,7200,connected,running,"
                               "running,db1:3306,sample,20,1,2027-01-01 00:00:39\n"));
    EXPECT_THAT(csv, HasSubstr("\n2027-01-01T00:01:25.000Z,db3,,,,,,,,,,,,unreachable,"));
    for (const auto line : lines)
        EXPECT_EQ(std::ranges::count(line, ','), 20);
}

TEST_F(Formats, ARowOfAMinuteHasItsPeakAndMean) {
    request.rows = history::Resolution::Minute;
    request.series = series_named(history::Reader(file), {" DB3 "});
    EXPECT_THAT(report("lag.csv"), AllOf(ContainsRegex("00:00:00.000Z,db3,,30,[^\n]*,minute,7.75,60,"),
                                         Not(HasSubstr(",db2,"))));
}

TEST_F(Formats, JsonHasFiguresIncidentsAndSamples) {
    const auto json = nlohmann::json::parse(report("lag.json"));
    const auto& db3 = json["replicas"][2];
    EXPECT_EQ(db3["server"], "db3");
    EXPECT_EQ(db3["peak"]["lag_seconds"], 30);
    EXPECT_EQ(db3["p95_seconds"]["at_most"], 23);
    EXPECT_EQ(db3["coverage"], 140.0 / 180);
    EXPECT_EQ(db3["within_objective"], 120.0 / 180);
    EXPECT_EQ(json["incidents"][0]["start"], "2027-01-01T00:00:29.000Z");
    EXPECT_EQ(json["incidents"][0]["length_seconds"], 20);
    EXPECT_EQ(json["findings"][1]["code"], "applier-error");
    EXPECT_EQ(json["settings_changed"][0]["after"], "MIXED");
    EXPECT_EQ(json["samples"].size(), 300);
    EXPECT_TRUE(json["samples"][171]["lag_seconds"].is_null());
}

TEST_F(Formats, TwoReplicasAreCalledBoth) {
    request.range = {new_year, new_year + 15s};
    request.series = series_named(history::Reader(file), {"db2", "db3"});
    EXPECT_THAT(report("lag.html"), HasSubstr("Both replicas "));
}

TEST_F(Formats, HtmlTellsTheStoryAndNeedsNothingElse) {
    const std::string html = report("lag.html");
    for (const auto* part :
         {"1 of 3 replicas went above the objective of 10.0 s, in 1 incident.",
          "The worst lag was 30.0 s, on db3", "The cause was a large transaction.",
          "900,000 rows on shop.items", "The applier of db2 has failed.", "binlog_format: ROW → MIXED",
          "Restarted", "Nothing was recorded where it is grey", "Replication lag over time",
          "db2 and its replicas"})
        EXPECT_THAT(html, HasSubstr(part));
    for (const auto* part : {"http:", "https:", "href", "src=", "<script", "nan", "inf\""})
        EXPECT_THAT(html, Not(HasSubstr(part)));
    test::ask(file, "UPDATE diagnoses SET cause = NULL, facts = NULL");
    EXPECT_THAT(report("lag.html"),
                AllOf(HasSubstr("Undecided"), HasSubstr("large transaction of 184 MB on shop.items")));
}

TEST_F(Formats, AChoiceOfReplicasLeavesOutTheOthersTroubles) {
    request.range.to = new_year + 100s;
    request.series = series_named(history::Reader(file), {"10.0.0.3"});
    EXPECT_THAT(report("lag.html"),
                AllOf(HasSubstr("db3 went above"), HasSubstr("db1 and its replicas"), Not(HasSubstr("db2"))));
    EXPECT_THAT([&] { series_named(history::Reader(file), {"db9"}); },
                ThrowsMessage<UsageError>(HasSubstr("It has db1, db2, db3")));
}

TEST(TopologyFigures, GatherACrowdAndDrawEachLinkOfARing) {
    test::Fleet fleet(30);
    fleet.replicate(1, 2);
    for (int number = 16; number <= 31; ++number)
        fleet.server(number).health = replication::Health::Lagging;
    const std::string svg = topology_figures(fleet.snapshot);
    EXPECT_THAT(svg, AllOf(HasSubstr(">db1<"), HasSubstr(">db2<"), HasSubstr(">13 replicas<"),
                           HasSubstr(">db27<"), Not(HasSubstr(">db28<")), HasSubstr(">4 more<")));
    // Two between the ring's members, and one to the frame around the rest.
    EXPECT_EQ(std::ranges::distance(svg | std::views::split(std::string_view("<path "))) - 1, 3);
}

TEST_F(Formats, NamesStayText) {
    test::ask(
        file,
        R"(UPDATE servers SET name = '=<b>"ü' || x'ff1b' || id; UPDATE finding_details SET summary = '<b>', facts = NULL;
                       UPDATE settings SET value = '<b>' || time_ms WHERE name = 'binlog_format'; UPDATE transactions SET tables = '<b>')");
    EXPECT_THAT(report("lag.html"), AllOf(Not(HasSubstr("<b>")), HasSubstr("=&#60;b&#62;&#34;ü\\xff\\x1b3")));
    EXPECT_THAT(report("lag.csv"),
                AllOf(StartsWith("\xef\xbb\xbftime,"), HasSubstr(R"(,"'=<b>""ü\xff\x1b3",)")));
    EXPECT_EQ(nlohmann::json::parse(report("lag.json"))["replicas"][2]["server"], "=<b>\"ü\uFFFD\x1b"
                                                                                  "3");
}

TEST_F(Formats, AnEmptyOrCancelledReportLeavesTheOldFile) {
    std::stop_source stop;
    stop.request_stop();
    for (const auto* name : {"lag.csv", "lag.json", "lag.html"}) {
        replace_file(home / name, "old");
        const history::Reader history(file);
        EXPECT_THROW(write_report(home / name, *format_of(name), history, request, stop.get_token()),
                     Cancelled);
        EXPECT_THAT(
            [&] {
                write_report(home / name, *format_of(name), history,
                             {.range = {new_year + 1h, new_year + 2h}, .zone = Zone::Utc});
            },
            ThrowsMessage<Error>(
                HasSubstr("The history runs from 2027-01-01 00:00:00 UTC to 2027-01-01 00:02:59 UTC")));
        EXPECT_EQ(read_file(home / name), "old");
    }
}

TEST_F(Formats, TheTopologyDrawsRingsAndGathersCrowds) {
    file = home / "crowd.db";
    history::Writer writer(file);
    test::Fleet fleet(30);
    fleet.replicate(1, 2);
    fleet.set_lag(5, 1min);
    fleet.record(writer, 2);
    EXPECT_THAT(report("lag.html"), AllOf(HasSubstr(">28 replicas<"), HasSubstr(">db2<"),
                                          HasSubstr("from db2"), HasSubstr("lagging · 8.4.2")));
}

} // namespace
} // namespace relaylens::report
