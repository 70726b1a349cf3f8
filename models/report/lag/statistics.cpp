#include "models/report/lag/statistics.h"

#include <algorithm>

namespace relaylens::report {

void StatisticsCollector::add(const history::LagRow& row) {
    auto& s = statistics_;
    s.recorded_ms += row.summary ? row.summary->recorded_ms : row.moment.duration;
    const Millis limit = limit_for(row, objective_);
    s.delay_ms = std::max(s.delay_ms, limit - history::to_millis(objective_));
    each_part(row, [&](LagInterval lag, Millis duration) {
        s.measured_ms += duration;
        s.within_ms += lag.high && lag.high <= limit ? duration : 0;
        s.above_ms += lag.low > limit ? duration : 0;
        weights_[lag.low].as_low += duration;
        if (lag.high)
            weights_[*lag.high].as_high += duration;
    });
    if (const auto peak = Peak::of(row); peak && (!s.peak || peak->lag > s.peak->lag))
        s.peak = peak;
}

ReplicaStatistics StatisticsCollector::finish() && {
    std::vector<std::pair<Millis, Weights>> ascending(weights_.begin(), weights_.end());
    std::ranges::sort(ascending, {}, &std::pair<Millis, Weights>::first);
    // The lowest value that the lag did not exceed for that share of the measured time.
    const auto reach = [&](Millis percent, Millis Weights::* end) -> Figure {
        Millis passed = 0;
        for (const auto& [lag, weights] : ascending) {
            passed += weights.*end;
            if (passed * 100 >= statistics_.measured_ms * percent)
                return lag;
        }
        return std::nullopt;
    };
    const auto percentile = [&](Millis percent) {
        return reach(percent, &Weights::as_low).transform([&](Millis low) {
            return LagInterval{low, reach(percent, &Weights::as_high)};
        });
    };
    statistics_.median = percentile(50);
    statistics_.p95 = percentile(95);
    statistics_.p99 = percentile(99);
    return std::move(statistics_);
}

} // namespace relaylens::report
