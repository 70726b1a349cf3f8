#include "models/drawing/axis_ticks.h"

#include "models/base/text.h"
#include "models/platform/clock.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace relaylens::drawing {
namespace {

using namespace std::chrono_literals;

constexpr Duration one_day = 24h;

Duration round_step(Duration span, int max_steps) {
    constexpr auto steps = std::to_array<Duration>({200ms, 500ms, 1s, 2s, 5s, 10s, 15s, 30s, 1min, 2min, 5min,
                                                    10min, 15min, 30min, 1h, 2h, 3h, 6h, 12h});
    const Duration least = span / std::max(max_steps, 1);
    const auto* found = std::ranges::lower_bound(steps, least);
    return found != steps.end() ? *found : std::chrono::ceil<std::chrono::days>(least);
}

std::string lag_label(Duration value, Duration step) {
    const auto [unit, name] = step >= one_day ? std::pair<Duration, const char*>(one_day, "d")
                              : step >= 1h    ? std::pair<Duration, const char*>(1h, "h")
                              : step >= 1min  ? std::pair<Duration, const char*>(1min, "min")
                                              : std::pair<Duration, const char*>(1s, "s");
    return fmt::format("{:g} {}", to_seconds(value) / to_seconds(unit), name);
}

Duration offset_from_utc(WallTime time, Zone zone) {
    return zone == Zone::Utc ? 0s : local_utc_offset(std::chrono::floor<std::chrono::seconds>(time));
}

} // namespace

std::vector<Tick<Duration>> lag_ticks(Duration highest, int max_steps) {
    highest = std::max<Duration>(highest, 1s);
    const Duration step = round_step(highest, max_steps);
    std::vector<Tick<Duration>> ticks;
    for (Duration value{}; value < highest + step; value += step)
        ticks.push_back({value, lag_label(value, step)});
    return ticks;
}

std::vector<Tick<Duration>> logarithmic_ticks(Duration highest) {
    std::vector<Tick<Duration>> ticks;
    for (const auto value : std::to_array<Duration>(
             {0s, 100ms, 1s, 10s, 1min, 10min, 1h, 6h, one_day, 7 * one_day, 365 * one_day})) {
        ticks.push_back({value, lag_label(value, value)});
        if (value >= std::max<Duration>(highest, 1s))
            break;
    }
    return ticks;
}

std::vector<Tick<double>> count_ticks(double highest, int max_steps) {
    highest = std::max(highest, 1.0);
    const double least = std::max(highest / max_steps, 1.0);
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double digit = least / power;
    const double step = power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
    std::vector<Tick<double>> ticks;
    for (int index = 0; index * step < highest + step; ++index)
        ticks.push_back({index * step, format_count(std::llround(index * step))});
    return ticks;
}

std::vector<Tick<WallTime>> time_ticks(const history::TimeRange& range, Zone zone, int max_steps) {
    const Duration step = std::max<Duration>(round_step(range.to - range.from, max_steps), 1s);
    const Duration first_offset = offset_from_utc(range.from, zone);
    const Duration first_reading = range.from.time_since_epoch() + first_offset;

    std::vector<Tick<WallTime>> ticks;
    // Hours and days follow the clock through a change of offset. Shorter steps are round on both sides.
    for (Duration reading = first_reading / step * step;; reading += step) {
        WallTime time(reading - first_offset);
        if (step > 1h)
            time = WallTime(reading - offset_from_utc(time, zone));
        if (time > range.to)
            return ticks;
        const bool midnight = (time.time_since_epoch() + offset_from_utc(time, zone)) % one_day == 0s;
        const char* pattern = step < 1min ? "%T" : midnight ? "%b %-d" : "%R";
        if (time >= range.from)
            ticks.push_back({time, format_time(time, zone, pattern)});
    }
}

} // namespace relaylens::drawing
