#include "models/base/error.h"
#include "models/base/time.h"

#include <gmock/gmock.h>

#include <cstdlib>

namespace relaylens {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr WallTime new_year = std::chrono::sys_days(2027y / 1 / 1);

class InBerlin : public testing::Test {
protected:
    static void SetUpTestSuite() {
        ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
        ::tzset();
    }
};

TEST_F(InBerlin, EverySpellingOfOneMomentReadsTheSame) {
    for (const auto* text :
         {"2027-01-01 14:00:00", "2027-01-01T14:00", "2027/01/01 14:00", "2027-1-1 14:00",
          " 2027-01-01  14:00:00\r\n", "20270101T140000", "2027-01-01T13:00:00Z", "2027-01-01t13:00:00z",
          "2027-01-01 13:00 UTC", "2027-01-01T13:00:00.000Z", "2027-01-01T14:00:00+01:00",
          "2027-01-01 14:00:00 +0100", "2027-01-01T08:00:00-05", "2027-01-01T18:30+05:30"})
        EXPECT_EQ(format_iso(parse_time(text, {})), "2027-01-01T13:00:00.000Z") << text;
}

TEST_F(InBerlin, ReadsDatesFractionsAndAges) {
    EXPECT_EQ(parse_time("2027-01-01", {}), new_year - 1h);
    EXPECT_EQ(parse_time("2027-01-01", {}, Zone::Utc), new_year);
    EXPECT_EQ(parse_time("2027-01-01 01:00+01:00", {}, Zone::Utc), new_year);
    EXPECT_EQ(parse_time("2027-01-01 00:00:00,25Z", {}), new_year + 250ms);
    EXPECT_EQ(parse_time("2027-01-01 00:00:00.123456789Z", {}), new_year + 123456us);
    EXPECT_EQ(format_iso(parse_time("2027-07-01 12:00", {})), "2027-07-01T10:00:00.000Z");
    EXPECT_EQ(parse_time("NOW", new_year), new_year);
    EXPECT_EQ(parse_time("2h", new_year), new_year - 2h);
    EXPECT_EQ(parse_time("Yesterday 22:00", new_year - 30min), new_year - 3h);
    EXPECT_EQ(parse_time("today 6:00", new_year - 30min), new_year + 5h);
    EXPECT_EQ(parse_time("today 06:00 UTC", new_year - 30min), new_year - 18h);
    EXPECT_EQ(format_iso(parse_time("yesterday 22:00", parse_time("2027-03-29 00:30", {}))),
              "2027-03-28T20:00:00.000Z");
}

TEST_F(InBerlin, RefusesWhatItWouldHaveToGuess) {
    for (const auto& [text, reason] : std::initializer_list<std::pair<const char*, const char*>>{
             {"01/02/2027", "year first"},
             {"", "year first"},
             {"yesterday", "year first"},
             {"14:00", "year first"},
             {"2027111", "year first"},
             {"2027", "year first"},
             {"202711", "year first"},
             {"2027-11", "year first"},
             {"1798761600", "year first"},
             {"2027-02-29", "no such date"},
             {"2027-01-01 24:30", "no such date"},
             {"2027-01-01 10:00+15:00", "no such date"},
             {"2027-03-28 02:30", "does not exist"},
             {"2027-10-31 02:30", "occurs twice"}})
        EXPECT_THAT([&] { parse_time(text, {}); }, ThrowsMessage<UsageError>(HasSubstr(reason))) << text;
}

TEST_F(InBerlin, ReadsBackTheTimesThatItShows) {
    for (const WallTime time : {new_year, new_year + 24h * 180}) {
        EXPECT_EQ(parse_time(format_time(time, Zone::Local), {}), time);
        EXPECT_EQ(parse_time(format_time(time, Zone::Utc), {}), time);
    }
    EXPECT_EQ(format_time(new_year, Zone::Local), "2027-01-01 01:00:00 CET");
    EXPECT_EQ(format_iso(new_year - 1us), "2026-12-31T23:59:59.999Z");
}

TEST_F(InBerlin, TheZonesNameSettlesTheRepeatedHour) {
    EXPECT_EQ(format_iso(parse_time("2027-10-31 02:30 CEST", {})), "2027-10-31T00:30:00.000Z");
    EXPECT_EQ(format_iso(parse_time("2027-10-31 02:30 CET", {})), "2027-10-31T01:30:00.000Z");
    EXPECT_THAT([] { parse_time("2027-01-01 10:00 PST", {}); },
                ThrowsMessage<UsageError>(HasSubstr("+01:00")));
}

TEST(Durations, AreReadAsPeopleTypeThem) {
    for (const auto& [text, duration] :
         std::initializer_list<std::pair<const char*, Duration>>{{"100ms", 100ms},
                                                                 {"1.5s", 1500ms},
                                                                 {".5s", 500ms},
                                                                 {" 10 MIN ", 10min},
                                                                 {"1h30m", 90min},
                                                                 {"1 hour 5 seconds", 3605s},
                                                                 {"7d", 168h},
                                                                 {"2w", 336h},
                                                                 {"0s", 0s}})
        EXPECT_EQ(parse_duration(text), duration) << text;
    for (const auto* text : {"", "10", "s", "-1s", "1,5s", "1e3s", "1 fortnight", "999999999999d", "1s x"})
        EXPECT_THROW(parse_duration(text), UsageError) << text;
}

TEST(Durations, AreShownToAUsefulPrecision) {
    for (const auto& [duration, text] :
         std::initializer_list<std::pair<Duration, const char*>>{{0s, "0 s"},
                                                                 {14ms, "14 ms"},
                                                                 {999600us, "1.0 s"},
                                                                 {19940ms, "19.9 s"},
                                                                 {59960ms, "1 min 00 s"},
                                                                 {185s, "3 min 05 s"},
                                                                 {3599600ms, "1 h 00 min"},
                                                                 {124min, "2 h 04 min"},
                                                                 {219h, "9 d 3 h"}})
        EXPECT_EQ(format_duration(duration), text);
}

TEST(Sleep, EndsWhenStopped) {
    std::stop_source stop;
    EXPECT_TRUE(sleep_for(1ms, stop.get_token()));
    stop.request_stop();
    EXPECT_FALSE(sleep_for(1h, stop.get_token()));
}

} // namespace
} // namespace relaylens
