#pragma once

#include "models/history/poll.h"

namespace relaylens::history {

/// How long the lag was in each band, keyed by the band's upper end. The lowest band, up to 100 ms, is left
/// out: it is the rest of the known time, and so a healthy replica stores nothing.
using Histogram = std::map<Millis, Millis>;

constexpr Millis lowest_band = 100;

/// The lowest lag in one of the stored bands.
Millis band_start(Millis band);

/// As JSON: {"200":3000,"500":1000}. Empty for an empty histogram.
std::string histogram_text(const Histogram& histogram);
Histogram parse_histogram(std::string_view text);

/// A row of `minutes` or `hours`. Each sample weighs as much as the time it stands for.
struct LagRollup {
    Millis recorded_ms = 0;
    Millis unknown_ms = 0;
    Millis bounded_ms = 0; ///< With only a lower bound.
    Millis writes_unknown_ms = 0;
    Figure min_lag_ms;
    Figure max_lag_ms;
    Figure min_bound_ms;
    Figure max_bound_ms;
    Figure max_writes_per_minute;
    Figure max_hop_lag_ms;
    Figure max_receive_lag_ms;
    Figure max_seconds_behind_source;
    Figure max_transactions_behind;
    Figure max_bytes_behind;
    std::optional<double> mean_writes_per_minute;
    std::optional<double> mean_lag_ms;
    Histogram histogram;

    static LagRollup of(const Sample& sample, Millis duration);
    void merge(const LagRollup& other);

    Millis known_ms() const { return recorded_ms - unknown_ms - bounded_ms; }
    /// The highest value of each figure. Where a lower bound tops every known lag, the peak is that bound.
    Sample peak() const;
};

} // namespace relaylens::history
