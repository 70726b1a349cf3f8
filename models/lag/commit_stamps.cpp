#include "models/lag/commit_stamps.h"

namespace relaylens::replication {

using namespace std::chrono_literals;

Anchor anchor_at(const gtid::Gtid& gtid, WallTime stamp, const ServerStatus& clock, Duration resolution) {
    const auto age = clock.server_time - stamp;
    return {gtid, clock.sent - age, clock.received - age + resolution};
}

CommitWindow stamped_at(WallTime stamp, const ServerStatus& clock) {
    const auto anchor = anchor_at({}, stamp, clock);
    return CommitWindow::between(anchor.earliest, anchor.latest);
}

bool stamps_commits(const ServerStatus& status) {
    return status.settings->dialect.has_commit_timestamps;
}

const Worker* oldest_busy_worker(const ChannelStatus& channel) {
    const Worker* found = nullptr;
    for (const auto& worker : channel.workers) {
        if (worker.immediate_commit && (!found || worker.immediate_commit < found->immediate_commit))
            found = &worker;
    }
    return found;
}

std::optional<Duration> age_in_relay_log(const ChannelStatus& channel, const ServerStatus& replica,
                                         bool has_waiting) {
    if (!channel.last_queued_commit || !channel.last_queued_arrival)
        return std::nullopt;
    const auto since_arrival = replica.server_time - *channel.last_queued_arrival;
    if (const auto* busy = oldest_busy_worker(channel))
        return since_arrival + (*channel.last_queued_commit - *busy->immediate_commit);
    return has_waiting ? std::optional(since_arrival) : std::nullopt;
}

std::optional<CommitWindow> by_seconds_behind(const ChannelStatus& channel, const ServerStatus& replica) {
    if (channel.seconds_behind_source.value_or(0) <= 0 || channel.applied >= channel.received)
        return std::nullopt;
    const auto age = std::chrono::seconds(*channel.seconds_behind_source);
    return CommitWindow::between(replica.sent - age - 1s, replica.received - age + 2s);
}

} // namespace relaylens::replication
