#include "models/findings/rules/finding_tracker.h"

#include <algorithm>
#include <ranges>

namespace relaylens::replication {

void FindingTracker::update(PendingFindings pending_findings, const Graph& graph, WallTime time,
                            Instant now) {
    for (auto& [key, tracked] : tracked_)
        ++tracked.misses;
    for (auto& pending : pending_findings) {
        auto& finding = pending.finding;
        const auto& server = graph.at(finding.server);
        const auto [entry, is_new] = tracked_.try_emplace({finding.server, finding.code, finding.channel});
        auto& tracked = entry->second;
        if (is_new || (!tracked.confirmed && tracked.pending.subject != pending.subject)) {
            tracked = {.first_seen = now, .first_poll = server.status};
            finding.since = time;
        } else {
            // A slow server's poll can stand in several snapshots, and confirms nothing by that.
            const bool seen_again = !is_answering(server) || server.status != tracked.first_poll;
            tracked.confirmed |= seen_again && now - tracked.first_seen >= pending.patience;
            finding.since = tracked.pending.finding.since;
        }
        tracked.misses = 0;
        tracked.pending = std::move(pending);
    }
    std::erase_if(tracked_, [&](const auto& entry) {
        const auto& tracked = entry.second;
        return tracked.misses > (tracked.confirmed ? 1 : 0) ||
               !graph.contains(tracked.pending.finding.server);
    });

    findings_.clear();
    for (const auto& tracked : tracked_ | std::views::values) {
        if (tracked.confirmed)
            findings_.push_back(tracked.pending.finding);
    }
    std::ranges::stable_sort(findings_, [](const Finding& left, const Finding& right) {
        return std::tie(right.severity, left.since) < std::tie(left.severity, right.since);
    });
}

bool FindingTracker::awaits_confirmation() const {
    return std::ranges::any_of(tracked_ | std::views::values, [](const Tracked& tracked) {
        return !tracked.confirmed || tracked.misses > 0;
    });
}

} // namespace relaylens::replication
