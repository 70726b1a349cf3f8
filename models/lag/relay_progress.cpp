#include "models/lag/relay_progress.h"

#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

/// A relay logs about as many bytes as it applies. Smaller row images or compression make it fewer.
constexpr std::uint64_t max_applied_per_byte_logged = 2;

/// What `relay` would lack with `bytes` more applied of each source's binlog.
CommitWindow lacking_after(LagMemory& memory, const Graph& graph, const Server& relay, std::uint64_t bytes) {
    auto window = CommitWindow::none_before(relay.status->sent);
    for (const auto& channel : relay.channels) {
        const auto& source = *graph.source_of(channel);
        auto applied = channel.status.applied;
        if (!source.status || source.status->binlog_end.file.empty() || applied.file.empty())
            continue;
        applied.offset += bytes;
        auto& of_source = memory.servers[source.key];
        const auto missing = as_set(source.status->binlog_end) - as_set(applied);
        const auto* mark = of_source.log.oldest_with(missing);
        window = oldest(window, mark ? locate(missing, *mark, mark->at_origin, {}) : of_source.lacking);
    }
    return window;
}

} // namespace

CommitWindow lacking_since_poll(LagMemory& memory, const Graph& graph, const Server& relay,
                                const LogPosition& read, Instant read_at) {
    auto window = memory.servers[relay.key].lacking;
    const auto& end = relay.status->binlog_end;
    if (!window.has_commit() || end.file.empty() || read <= end)
        return window;
    const auto polled = lacking_after(memory, graph, relay, 0);
    // Nothing tells how the bytes of a backlog from before our first poll are spread over time.
    if (!polled.has_commit() || polled.earliest == distant_past)
        return window;

    const auto logged = read.offset - (read.file == end.file ? end.offset : 0);
    const auto likely = lacking_after(memory, graph, relay, logged);
    const auto furthest = lacking_after(memory, graph, relay, max_applied_per_byte_logged * logged);
    // Both are moved by the gain, since the position of parallel workers trails what their stamps tell.
    window.latest = std::min(
        std::max({window.latest, window.latest + (furthest.likely - polled.likely), furthest.latest}),
        std::max(window.latest, read_at));
    window.likely =
        std::clamp(window.likely + (likely.likely - polled.likely), window.earliest, window.latest);
    return window;
}

} // namespace relaylens::replication
