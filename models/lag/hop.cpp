#include "models/lag/hop.h"

#include "models/lag/commit_stamps.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// The server whose clock stamped the transaction's original commit.
const Server* origin_of(const Hop& hop, const gtid::Gtid& gtid) {
    for (const auto* server : hop.graph.upstream_of(hop.replica)) {
        const bool primary = server->group == gtid.origin.uuid && is_origin(*server);
        if (server->status && (server->uuid == gtid.origin.uuid || primary))
            return server;
    }
    return hop.only_origin();
}

/// Those of `missing` that share their origin with the first in the source's log, if that is known.
gtid::GtidSet of_first_origin(const Hop& hop, const gtid::GtidSet& missing) {
    gtid::GtidSet first;
    if (const auto& found = hop.memory.looked_up; found && missing.contains(found->commit.gtid))
        first.add(found->commit.gtid);
    else if (const auto* busy = oldest_busy_worker(hop.channel))
        first = gtid::GtidSet::parse(busy->gtid) & missing;
    return first.empty() ? missing : of_origin(missing, first.entries().front().origin);
}

} // namespace

bool is_origin(const Server& server) {
    return server.status && server.channels.empty();
}

bool Hop::is_sharp(const CommitWindow& window) const {
    const auto least = std::max(Duration(), status.sent - window.estimate.to);
    const auto round_trips =
        status.received - status.sent + (source.status ? source.status->received - source.status->sent : 0s);
    const auto width = status.received - window.estimate.from - least - 2 * round_trips;
    if (!window.has_commit())
        return width <= meter.interval + 500ms;
    return width <= std::max({2 * meter.interval + 1500ms, Duration(3500ms), least / 20});
}

const Server* Hop::only_origin() const {
    const auto* server = &source;
    for (auto hops = graph.upstream_of(replica).size(); hops > 0 && server->channels.size() == 1; --hops)
        server = graph.source_of(server->channels.front());
    return is_origin(*server) ? server : nullptr;
}

Anchors Hop::anchors(Commit commit, bool by_gtid) const {
    // Positions rise with the source's commits, GTIDs with the origin's. A relay may mix up the two orders.
    const bool original = commit == Commit::Original;
    Anchors found{.in_order =
                      by_gtid == original || is_origin(source) ||
                      (by_gtid && std::ranges::all_of(graph.upstream_of(replica), [](const Server* above) {
                           return is_origin(*above) || (above->status && commits_in_order(*above->status));
                       }))};
    const auto add = [&](const DatedCommit& dated) {
        const auto* clock = original ? origin_of(*this, dated.gtid) : &source;
        auto stamp = original ? dated.original : dated.immediate;
        if (!stamp || !clock)
            return false;
        // A stamp from a former source is by a clock that we do not know.
        const bool foreign =
            original && clock->uuid != dated.gtid.origin.uuid && clock->group != dated.gtid.origin.uuid;
        if (foreign && clock == &source)
            stamp = dated.immediate.value_or(*stamp);
        const auto time = stamped_at(*stamp, *clock->status);
        found.known.push_back({dated.gtid, foreign && clock != &source ? time.without_bounds() : time});
        return true;
    };
    for (const auto& dated : channel.commits)
        add(dated);
    if (const auto& looked_up = memory.looked_up; looked_up && !add(looked_up->commit)) {
        // An event's time is the origin's, however many hops it has come.
        if (const auto* clock = original || is_origin(source) ? only_origin() : nullptr)
            found.known.push_back(
                {looked_up->commit.gtid, by_event_time(looked_up->header_time, *clock->status)});
    }
    return found;
}

HopReading Hop::read(bool by_gtid, gtid::GtidSet applied, const gtid::GtidSet& received,
                     const Anchors& immediate) const {
    auto& of_source = memory_of(source);
    HopReading reading{.by_gtid = by_gtid,
                       .missing = by_gtid ? of_source.transactions - applied
                                          : as_set(source.status->binlog_end) - applied};
    reading.applied = std::move(applied);
    reading.not_received = reading.missing - received;
    const auto locate = [&](Commit commit, const Anchors& known, bool in_log_order) {
        const auto window = of_source.log.locate(reading.missing, commit, known);
        if (is_sharp(window) || !in_log_order)
            return window;
        // One stamp dates a backlog from several origins or tags, which would each be unknown by themselves.
        return narrowed(
            window,
            of_source.log.locate(of_first_origin(*this, reading.missing), commit, known).without_bounds());
    };
    reading.immediate = locate(Commit::Immediate, immediate, true);
    reading.original = locate(Commit::Original, anchors(Commit::Original, by_gtid), only_origin() != nullptr);
    reading.receive = of_source.log.locate(reading.not_received, Commit::Immediate, immediate);
    return reading;
}

} // namespace relaylens::replication
