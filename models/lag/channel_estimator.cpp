#include "models/lag/commit_stamps.h"
#include "models/lag/hop.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// A MariaDB server that was once the source has its own transactions only in its binlog's state.
gtid::GtidSet shared_history(const ServerStatus& replica, const ServerStatus& source) {
    gtid::GtidSet shared;
    for (const auto& last : replica.mariadb_state.gtids()) {
        // What it replicates is in that state a moment before it is committed.
        const bool is_replicated =
            std::ranges::any_of(replica.mariadb_replicated.gtids(), [&](const auto& other) {
                return other.domain == last.domain && other.server_id == last.server_id;
            });
        if (!is_replicated && has_logged(source, last) && last.sequence > 0)
            shared.add(as_gtid(last).origin, {1, as_gtid(last).number});
    }
    return shared;
}

/// Old servers stamp no commits. While they work off a backlog older than our polls, this is all there is.
HopReading with_seconds_behind(const Hop& hop, HopReading reading) {
    const auto coarse = by_seconds_behind(hop.channel, hop.status);
    if (!coarse || reading.missing.empty() || hop.is_sharp(reading.original) || !hop.only_origin())
        return reading;
    reading.by_seconds_behind = true;
    // A relay passes on the times of the origin's clock, and adds its own lag to those of statements.
    const bool is_direct = is_origin(hop.source);
    reading.original = narrowed(
        reading.original, is_direct && commits_in_order(hop.status) ? *coarse : coarse->without_bounds());
    if (is_direct)
        reading.immediate = reading.original;
    return reading;
}

HopReading read_gtids(const Hop& hop) {
    return with_seconds_behind(
        hop, hop.read(true, applied_transactions(hop.status) | shared_history(hop.status, *hop.source.status),
                      retrieved_transactions(hop.channel), hop.anchors(Commit::Immediate, true)));
}

/// A coordinator makes no checkpoint while it waits for a worker or for a delay, so the position of parallel
/// workers can trail them by any amount. It proves what is applied; only their rows prove what is not.
HopReading read_positions(const Hop& hop) {
    const auto& channel = hop.channel;
    const auto& source = *hop.source.status;
    const auto anchors = hop.anchors(Commit::Immediate, false);
    const auto up_to = [&](const gtid::GtidSet& applied) {
        return hop.read(false, applied, as_set(channel.received), anchors);
    };
    auto reading = up_to(as_set(channel.applied));
    if (reading.missing.empty() || channel.applier != ThreadState::Running)
        return reading;
    const bool has_stamps = stamps_commits(hop.status) && stamps_commits(source) && !channel.workers.empty();
    const bool in_order = commits_in_order(hop.status);
    const auto* busy = oldest_busy_worker(channel, in_order);
    const auto last = last_applied_commit(channel);
    if (!busy && (hop.status.settings->applier_workers == 0 || (has_stamps && !last)))
        return reading;

    // What the workers hold, or else what they cannot have come to.
    auto ahead = up_to(as_set(channel.received));
    auto immediate = reading.immediate.without_latest();
    auto original = reading.original.without_latest();
    if (busy) {
        ahead.immediate = stamped_at(*busy->immediate_commit, source);
        // The two stamps are equal for what the source wrote itself.
        if (is_origin(hop.source) || busy->original_commit == busy->immediate_commit)
            ahead.original = ahead.immediate;
        else if (const auto* origin = hop.only_origin(); origin && busy->original_commit)
            ahead.original = stamped_at(*busy->original_commit, *origin->status);
        else
            ahead.original = narrowed(original, ahead.immediate.only_latest());
    } else if (last && channel.applier_activity.contains("has read all relay log")) {
        reading = ahead;
    } else if (last) {
        const auto done = stamped_at(*last, source);
        auto& log = hop.memory_of(hop.source).log;
        const auto later = log.first_added_after(done.latest.at) & reading.missing;
        ahead = up_to(as_set(source.binlog_end) - later - reading.not_received);
        // A delay ends within 2 s of its time, so the coordinator cannot be waiting for one from before that.
        const bool is_later = channel.applier_activity.contains("_DELAY") &&
                              hop.status.sent - done.latest.at > channel.configured_delay + 2s &&
                              hop.is_sharp(log.locate(reading.missing, Commit::Immediate));
        if (!is_later) {
            ahead.immediate.estimate.from = ahead.immediate.estimate.likely = done.estimate.from;
            ahead.original.estimate = original.estimate;
        }
        if (is_origin(hop.source))
            ahead.original = ahead.immediate;
    } else {
        ahead.immediate.estimate = immediate.estimate;
        ahead.original.estimate = original.estimate;
    }
    if (last && in_order)
        immediate.earliest = std::max(immediate.earliest, stamped_at(*last, source).earliest);
    if (is_origin(hop.source))
        original = immediate;
    reading.immediate = narrowed(immediate.only_earliest(), ahead.immediate.without_earliest());
    reading.original = narrowed(original.only_earliest(), ahead.original.without_earliest());
    return reading;
}

} // namespace

std::optional<HopReading> estimate_channel(const Hop& hop) {
    const auto& channel = hop.channel;
    const auto& source = hop.source.status;
    // By file position, MariaDB's sources need no domains of their own, so their numbers may clash.
    const bool may_clash =
        has_gtid_domains(hop.status) && !channel.auto_position && hop.status.channels.size() > 1;
    const bool by_gtid = source && has_gtids(hop.status) && has_gtids(*source) && !may_clash &&
                         share_gtid_kind(hop.status, *source);
    const bool by_position = source && !source->binlog_end.file.empty() && !channel.applied.file.empty() &&
                             !(by_gtid && channel.auto_position);
    if (!by_gtid)
        return by_position ? std::optional(with_seconds_behind(hop, read_positions(hop))) : std::nullopt;

    auto reading = read_gtids(hop);
    // Without auto-positioning, a replica may have started with a history unlike its source's.
    if (by_position && !reading.missing.empty()) {
        auto other = with_seconds_behind(hop, read_positions(hop));
        if (reading.immediate.estimate.to < other.immediate.estimate.from ||
            (!hop.is_sharp(reading.immediate) && hop.is_sharp(other.immediate)))
            return other;
        reading.receive = other.receive;
    }
    return reading;
}

} // namespace relaylens::replication
