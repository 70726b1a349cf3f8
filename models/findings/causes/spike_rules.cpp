#include "models/findings/causes/spike_rules.h"

#include "models/findings/causes/binlog_causes.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

// A replica does at least this much in a second, unless something else holds it back.
constexpr double min_rows_applied = 5'000;
constexpr double min_bytes_applied = 2 << 20;
constexpr double min_rows_scanned = 500'000;
constexpr double min_burst_bytes_applied = 500'000;

std::optional<Diagnosis> blame_one(const LoggedTransaction& transaction, Duration lag) {
    const Workload workload(transaction);
    const auto seconds = to_seconds(lag);
    if (transaction.ddl && workload.rows == 0) {
        // The time is a difference of whole seconds, so an instant can show as one.
        const bool slow = transaction.statement_time >= std::max<Duration>(2s, lag / 4);
        return slow ? std::optional(blame<reason::SlowDdl>(transaction)) : std::nullopt;
    }
    const bool large = static_cast<double>(workload.rows) >= min_rows_applied * seconds ||
                       static_cast<double>(transaction.bytes) >= min_bytes_applied * seconds;
    if (large && is_large(transaction) && !workload.may_hide_keyless())
        return blame<reason::LargeTransaction>(transaction);
    return std::nullopt;
}

Diagnosis judge_spike(const SpikeLog& log) {
    if (log.suspects.empty())
        return {};
    const Workload workload(log.suspects);
    const auto seconds = to_seconds(log.peak_lag);
    if (const auto* table = workload.slowest_keyless();
        table && table->rows_scanned() >= min_rows_scanned * seconds)
        return blame_missing_key(log.suspects, *table);

    std::vector<Diagnosis> found;
    for (const auto& transaction : log.suspects) {
        if (auto diagnosis = blame_one(transaction, log.peak_lag))
            found.push_back(std::move(*diagnosis));
    }
    const auto& largest = *std::ranges::max_element(log.suspects, {}, &LoggedTransaction::bytes);
    if (found.size() == 1)
        return found.front();
    if (found.empty() && !is_large(largest) && !workload.may_hide_keyless() && log.usual_rate &&
        is_burst(log.rate, *log.usual_rate) && log.burst_bytes >= min_burst_bytes_applied * seconds)
        return blame_burst(log.source, log.suspects, log.rate, *log.usual_rate);
    return blame<reason::Undecided>(largest);
}

} // namespace

Diagnosis diagnose_spike(const SpikeLog& log) {
    auto diagnosis = judge_spike(log);
    diagnosis.in_hindsight = true;
    return diagnosis;
}

} // namespace relaylens::replication
