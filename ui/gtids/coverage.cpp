#include "ui/gtids/coverage.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

namespace relaylens::gtids {
namespace {

using gtid::GtidSet;
using replication::Server;

Holding holding_of(const Server& server, const replication::Graph& graph) {
    const GtidSet executed = executed_transactions(*server.status);
    GtidSet retrieved;
    for (const auto& channel : server.channels)
        retrieved = retrieved | retrieved_transactions(channel.status);
    GtidSet upstream;
    for (const auto* source : graph.upstream_of(server)) {
        if (source->status)
            upstream = upstream | executed_transactions(*source->status);
    }
    return {server.key,
            {executed, server.status->purged, retrieved - executed, upstream - executed - retrieved,
             errant_transactions(server)}};
}

std::vector<OriginRange> origins_in(const std::vector<Holding>& holdings) {
    std::map<gtid::Origin, OriginRange> ranges;
    for (const auto& holding : holdings) {
        for (const auto part : all_parts) {
            for (const auto& [origin, intervals] : holding.of(part).entries()) {
                auto& range = ranges.try_emplace(origin, origin).first->second;
                range.last = std::max(range.last, intervals.back().last);
                range.errant |= part == Part::Errant;
                range.differs |= part == Part::Received || part == Part::Missing;
            }
        }
    }
    auto origins = ranges | std::views::values | std::ranges::to<std::vector>();
    std::ranges::stable_sort(origins, std::greater(),
                             [](const OriginRange& range) { return std::pair(range.errant, range.differs); });
    return origins;
}

} // namespace

std::span<const gtid::Interval> Holding::intervals(Part part, const gtid::Origin& origin) const {
    return of(part).intervals_of(origin);
}

GtidCoverage coverage_of(const replication::Snapshot& snapshot, replication::ServerKey member) {
    const replication::Graph graph(snapshot.servers);
    GtidCoverage coverage;
    for (auto cluster : graph.clusters()) {
        if (!std::ranges::contains(cluster, member, &Server::key))
            continue;
        std::ranges::sort(cluster, {}, [&](const Server* server) {
            return std::pair(graph.upstream_of(*server).size(), server->key);
        });
        for (const auto* server : cluster) {
            if (server->status)
                coverage.holdings.push_back(holding_of(*server, graph));
        }
    }
    coverage.origins = origins_in(coverage.holdings);
    return coverage;
}

GtidSet parse_pasted(std::string_view text) {
    constexpr std::string_view wrapping = " \t\r\n|'\";";
    // A label, as in "Executed_Gtid_Set: ", has an underscore, which no UUID has.
    if (const auto label = text.substr(0, text.find_first_of(":|=\t", text.find_first_not_of(wrapping)));
        label.contains('_') && label.size() < text.size())
        text.remove_prefix(label.size() + 1);
    if (const auto comment_end = text.find("*/"); comment_end != text.npos)
        text.remove_prefix(comment_end + 2); // As in the statement that mysqldump writes.
    text.remove_prefix(std::min(text.find_first_not_of(wrapping), text.size()));
    text = text.substr(0, text.find_last_not_of(wrapping) + 1);

    const auto parts = split(text, ',');
    const bool has_domains = !parts.empty() && gtid::MariadbGtid::parse(parts.front());
    return has_domains ? replication::as_set(gtid::MariadbPosition::parse(text)) : GtidSet::parse(text);
}

std::string text_of(const GtidSet& set) {
    if (set.empty() || !replication::domain_of(set.entries().front().origin))
        return set.text();
    std::string text;
    for (const auto& [origin, intervals] : set.entries()) {
        for (const auto& [first, last] : intervals)
            text += fmt::format("{}domain {}: {}-{}", text.empty() ? "" : ", ", origin.tag, first, last);
    }
    return text;
}

} // namespace relaylens::gtids
