#include "models/lag/commit_stamps.h"

#include "models/topology/variables.h"

#include <algorithm>

namespace relaylens::replication {

using namespace std::chrono_literals;

CommitWindow stamped_at(WallTime stamp, const ServerStatus& clock) {
    const auto age = clock.server_time - stamp;
    return CommitWindow::between(clock.sent - age, clock.received - age, Basis::CommitTimestamp);
}

CommitWindow by_event_time(WallTime time, const ServerStatus& clock) {
    const auto age = clock.server_time - time;
    return CommitWindow::between(clock.sent - age, clock.received - age + 1s, Basis::EventTime)
        .without_latest();
}

std::optional<CommitWindow> by_seconds_behind(const ChannelStatus& channel, const ServerStatus& replica) {
    if (channel.seconds_behind_source.value_or(0) <= 0 || channel.applied >= channel.received)
        return std::nullopt;
    const auto age = std::chrono::seconds(*channel.seconds_behind_source);
    // The roundings pull opposite ways in pairs, and the clocks' pair cancels if they agree.
    return CommitWindow{
        .earliest = {replica.sent - age - 2s, Basis::SecondsBehind},
        .estimate = {replica.sent - age - 1s, replica.sent - age, replica.received - age + 2s}};
}

bool stamps_commits(const ServerStatus& status) {
    return status.settings->dialect.has_commit_timestamps;
}

bool commits_in_order(const ServerStatus& status) {
    // MariaDB keeps the order only within a domain.
    return status.settings->applier_workers <= 1 ||
           value_of(*status.settings, "replica_preserve_commit_order") == "ON";
}

std::optional<WallTime> last_applied_commit(const ChannelStatus& channel) {
    std::optional<WallTime> newest;
    for (const auto& worker : channel.workers)
        newest = std::max(newest, worker.last_applied_commit);
    return newest;
}

const Worker* oldest_busy_worker(const ChannelStatus& channel, bool in_order) {
    const auto passed = in_order ? last_applied_commit(channel) : std::nullopt;
    const Worker* found = nullptr;
    for (const auto& worker : channel.workers) {
        const auto& stamp = worker.immediate_commit;
        if (stamp && stamp >= passed && (!found || stamp < found->immediate_commit))
            found = &worker;
    }
    return found;
}

} // namespace relaylens::replication
