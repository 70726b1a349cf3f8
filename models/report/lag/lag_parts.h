#pragma once

#include "models/history/reader.h"

namespace relaylens::report {

using history::Figure;
using history::Millis;

/// A lag that lies between two values, both included. They are equal if it is known exactly.
struct LagInterval {
    Millis low = 0;
    Figure high; ///< Empty if there is only a lower bound.

    bool operator==(const LagInterval&) const = default;
};

/// Calls `visit(LagInterval, Millis duration)` for all the time in `row` at which something was known.
void each_part(const history::LagRow& row, const auto& visit) {
    if (!row.summary) {
        if (const Figure lag = row.sample.lag_ms ? row.sample.lag_ms : row.sample.lower_bound())
            visit(LagInterval{*lag, row.sample.lag_ms}, row.moment.duration);
        return;
    }
    const history::LagRollup& summary = *row.summary;
    const auto visit_band = [&](Millis low, Millis high, Millis duration) {
        visit(LagInterval{std::max(low, summary.min_lag_ms.value_or(low)),
                          std::min(high, summary.max_lag_ms.value_or(high))},
              duration);
    };
    Millis rest = summary.known_ms();
    for (const auto& [band, duration] : summary.histogram) {
        visit_band(history::band_start(band), band, duration);
        rest -= duration;
    }
    if (rest > 0)
        visit_band(0, history::lowest_band, rest);
    if (summary.bounded_ms > 0)
        visit(LagInterval{summary.min_bound_ms.value_or(0), std::nullopt}, summary.bounded_ms);
}

/// The highest lag in some rows.
struct Peak {
    Millis lag = 0;
    bool lower_bound = false;
    Millis time = 0;

    static std::optional<Peak> of(const history::LagRow& row) {
        const Figure highest = row.sample.lag_ms ? row.sample.lag_ms : row.sample.lower_bound();
        return highest.transform(
            [&](Millis value) { return Peak{value, !row.sample.lag_ms, row.moment.time}; });
    }
};

/// The most lag that is within `objective` at the time of `row`.
inline Millis limit_for(const history::LagRow& row, Duration objective) {
    return history::to_millis(objective) + (row.state ? row.state->delay_ms.value_or(0) : 0);
}

} // namespace relaylens::report
