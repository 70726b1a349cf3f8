#include "models/drawing/axis_ticks.h"

#include <gtest/gtest.h>

#include <ranges>

namespace relaylens::drawing {
namespace {

using namespace std::chrono_literals;

std::string labels(const auto& ticks) {
    return ticks | std::views::transform([](const auto& tick) { return tick.label; }) |
           std::views::join_with('|') | std::ranges::to<std::string>();
}

TEST(AxisTicks, ValuesAreRound) {
    EXPECT_EQ(labels(lag_ticks(3ms, 2)), "0 s|0.5 s|1 s");
    EXPECT_EQ(labels(lag_ticks(21200ms, 4)), "0 s|10 s|20 s|30 s");
    EXPECT_EQ(labels(lag_ticks(50min, 4)), "0 min|15 min|30 min|45 min|60 min");
    EXPECT_EQ(labels(count_ticks(0.2, 3)), "0|1");
    EXPECT_EQ(labels(count_ticks(4100, 3)), "0|2,000|4,000|6,000");
}

TEST(AxisTicks, TimesAreRoundOnTheLocalClockThroughAChangeOfOffset) {
    const WallTime from = parse_time("2027-03-27T16:10:00Z", {});
    EXPECT_EQ(labels(time_ticks({from, from + 24h}, Zone::Utc, 4)), "18:00|Mar 28|06:00|12:00");
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
    EXPECT_EQ(labels(time_ticks({from, from + 24h}, Zone::Local, 4)), "18:00|Mar 28|06:00|12:00|18:00");
}

} // namespace
} // namespace relaylens::drawing
