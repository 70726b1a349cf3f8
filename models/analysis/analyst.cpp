#include "models/analysis/analyst.h"

#include "models/topology/health.h"
#include "models/topology/identity.h"
#include "models/topology/progress.h"

#include <algorithm>
#include <utility>

namespace relaylens::replication {
namespace {

/// How long a server that may be taking writes, or may be a source, is watched before it is said not to.
constexpr Duration write_watch = std::chrono::milliseconds(2200);

bool may_take_writes(const Server& server, const Graph& graph) {

    const bool writable_in_ring =
        is_answering(server) && graph.in_ring(server) && !server.group && !server.status->read_only;
    return (has_errant(server) || writable_in_ring) && !server.takes_writes;
}

bool may_be_stalled(const Channel& channel) {
    return channel.starved_for && channel.starved_for < stall_time;
}

std::size_t depth_of(const Server& server, const Graph& graph) {
    std::size_t depth = 0;
    for (const auto* above = &server; !above->channels.empty() && !graph.in_ring(*above); ++depth)
        above = graph.source_of(above->channels.front());
    return depth;
}

} // namespace

Analysis Analyst::analyse(std::vector<Server> servers, const LagThresholds& thresholds, WallTime time,
                          Instant now, const MuteTest& mutes, const ReusedGtids& reused) {
    identify(servers);
    topology_.link(servers);
    Analysis analysis{
        {.time = time, .interval = interval_, .thresholds = thresholds, .servers = std::move(servers)}};
    auto& snapshot = analysis.snapshot;
    const Graph graph(snapshot.servers);
    errant_watch_.update(snapshot.servers, graph, now);
    analysis.datings = lag_meter_.measure(snapshot.servers, graph, now);
    trends_.update(snapshot.servers, graph, now);
    for (auto& server : snapshot.servers) {
        assess_health(server, thresholds);
        analysis.depths[server.key] = depth_of(server, graph);
    }
    analysis.inquiries = diagnostician_.update(snapshot.servers, graph, thresholds, now);
    tracker_.update(suspect({snapshot.servers, graph, thresholds, tracker_.findings(), mutes, reused}), graph,
                    time, now);
    snapshot.findings = tracker_.findings();
    snapshot.settled = is_settled(snapshot, graph, now);
    return analysis;
}

bool Analyst::is_settled(const Snapshot& snapshot, const Graph& graph, Instant now) {
    const auto answering = static_cast<std::size_t>(std::ranges::count_if(snapshot.servers, is_answering));
    if (std::exchange(answering_, answering) != answering) {
        steady_rounds_ = 0;
        steady_since_ = now;
    }
    return ++steady_rounds_ >= 2 && !tracker_.awaits_confirmation() && !diagnostician_.is_pending(now) &&
           !(topology_.may_find_source() && now < steady_since_ + write_watch) &&
           std::ranges::none_of(snapshot.servers, [&](const Server& server) {
               return server.contact == Contact::Connecting ||
                      std::ranges::any_of(server.channels, may_be_stalled) ||
                      (may_take_writes(server, graph) && now < steady_since_ + write_watch);
           });
}

} // namespace relaylens::replication
