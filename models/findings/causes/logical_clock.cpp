#include "models/findings/causes/logical_clock.h"

#include <algorithm>
#include <functional>
#include <queue>

namespace relaylens::replication {

void LogicalClock::add(std::int64_t last_committed, std::int64_t sequence_number, std::uint64_t cost) {
    const auto number = static_cast<std::uint64_t>(std::max<std::int64_t>(sequence_number, 0));
    const auto awaited = static_cast<std::uint64_t>(std::max<std::int64_t>(last_committed, 0));
    if (last_number_ == 0 || number != last_number_ + 1)
        run_start_ = size();
    last_number_ = number;
    const std::uint64_t not_awaited = awaited < number ? number - awaited - 1 : 0;
    steps_.push_back({size() - std::min<std::uint64_t>(not_awaited, size() - run_start_), cost});
}

void LogicalClock::add_by_commit_id(std::uint64_t commit_id, std::uint64_t cost) {
    if (commit_id == 0 || commit_id != last_number_)
        run_start_ = size();
    last_number_ = commit_id;
    steps_.push_back({run_start_, cost});
}

double LogicalClock::speed_up(unsigned workers) const {
    std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> busy_until;
    std::vector<std::uint64_t> first_n_ended{0};
    std::uint64_t start = 0; // The coordinator hands them out in order, so this only rises.
    std::uint64_t total = 0;
    for (const auto& [waits_for, cost] : steps_) {
        start = std::max(start, first_n_ended[waits_for]);
        if (busy_until.size() >= std::max(workers, 1U)) {
            start = std::max(start, busy_until.top());
            busy_until.pop();
        }
        busy_until.push(start + cost);
        first_n_ended.push_back(std::max(first_n_ended.back(), start + cost));
        total += cost;
    }
    return total == 0 ? 1 : static_cast<double>(total) / static_cast<double>(first_n_ended.back());
}

} // namespace relaylens::replication
