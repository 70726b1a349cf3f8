#pragma once

#include "models/report/lag/lag_parts.h"

#include <unordered_map>

namespace relaylens::report {

/// The figures of one replica channel. Each sample weighs as much as the time that it stands for.
struct ReplicaStatistics {
    history::Series series;
    Millis recorded_ms = 0;
    Millis measured_ms = 0; ///< With a lag, or a lower bound on it.
    /// Certainly within the objective, and certainly above it. The rest of the measured time may be either.
    Millis within_ms = 0;
    Millis above_ms = 0;
    Millis delay_ms = 0; ///< The longest that was configured.
    /// All four are empty if nothing was measured.
    std::optional<LagInterval> median;
    std::optional<LagInterval> p95;
    std::optional<LagInterval> p99;
    std::optional<Peak> peak;
};

class StatisticsCollector {
public:
    StatisticsCollector(history::Series series, Duration objective)
        : statistics_{.series = std::move(series)}, objective_(objective) {}

    void add(const history::LagRow& row);
    ReplicaStatistics finish() &&;

private:
    /// For how long each value was the low end of the lag, and the high end.
    struct Weights {
        Millis as_low = 0;
        Millis as_high = 0;
    };

    ReplicaStatistics statistics_;
    Duration objective_;
    std::unordered_map<Millis, Weights> weights_;
};

} // namespace relaylens::report
