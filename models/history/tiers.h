#pragma once

#include "models/history/chart.h"
#include "models/history/poll.h"

#include <array>
#include <utility>

namespace relaylens::history {

constexpr Millis minute_ms = 60'000;
constexpr Millis hour_ms = 60 * minute_ms;
constexpr Millis day_ms = 24 * hour_ms;

/// Where the rows of one resolution are kept.
struct Tier {
    const char* table;
    const char* times; ///< The quickest table in which to look up the times that it has.
    Millis step;       ///< What a row's time is a multiple of.
    /// It is removed in whole periods of this length. So a tier that has any row within a row of the next
    /// coarser tier has all of them.
    Millis removed_by;
};

constexpr std::array<Tier, 4> tiers{{{"samples", "polls", 1, minute_ms},
                                     {"minutes", "minutes", minute_ms, hour_ms},
                                     {"hours", "hours", hour_ms, hour_ms},
                                     {"days", "days", day_ms, day_ms}}};

constexpr const Tier& tier_of(Resolution resolution) {
    return tiers[std::to_underlying(resolution)];
}

constexpr Millis start_of(Millis time, Millis period) {
    return time - (time % period + period) % period;
}

/// How long to keep each resolution. What is empty stays as the file has it.
struct Retention {
    std::optional<Duration> samples;
    std::optional<Duration> minutes;
    std::optional<Duration> hours;
};

} // namespace relaylens::history
