#include "models/topology/graph.h"

#include <algorithm>
#include <unordered_set>

namespace relaylens::replication {

Graph::Graph(std::span<const Server> servers) {
    for (const auto& server : servers)
        nodes_[server.key].server = &server;
    for (const auto& server : servers) {
        for (const auto& channel : server.channels) {
            if (!channel.source)
                continue;
            nodes_.at(server.key).sources.push_back(&at(*channel.source));
            if (!server.alias_of)
                nodes_.at(*channel.source).replicas.push_back(&server);
        }
    }
    std::unordered_set<const Server*> clustered;
    for (const auto& server : servers) {
        auto& node = nodes_.at(server.key);
        node.upstream = reach(node.sources, false);
        if (server.alias_of || clustered.contains(&server))
            continue;
        auto& cluster = clusters_.emplace_back(reach({&server}, true));
        std::ranges::sort(cluster); // the order of `servers`
        clustered.insert(cluster.begin(), cluster.end());
    }
}

Graph::Servers Graph::reach(const Servers& start, bool downwards_too) const {
    Servers found;
    std::unordered_set<const Server*> known;
    const auto add = [&](const Servers& neighbours) {
        std::ranges::copy_if(neighbours, std::back_inserter(found),
                             [&](const Server* server) { return known.insert(server).second; });
    };
    add(start);
    for (std::size_t next = 0; next < found.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
        const auto& node = nodes_.at(found[next]->key);
        add(node.sources);
        if (downwards_too)
            add(node.replicas);
    }
    return found;
}

bool Graph::feeds(const Server& upstream, const Server& downstream) const {
    return std::ranges::contains(upstream_of(downstream), &upstream);
}

} // namespace relaylens::replication
