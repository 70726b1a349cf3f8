#pragma once

#include "models/topology/snapshot.h"

#include <unordered_map>

namespace relaylens::replication {

/// Who replicates from whom. A view of `servers`, which must outlive it and stay in place.
/// Aliases can be looked up, but are nobody's replica and in no cluster.
class Graph {
public:
    using Servers = std::vector<const Server*>;

    explicit Graph(std::span<const Server> servers);

    bool contains(ServerKey key) const { return nodes_.contains(key); }
    const Server& at(ServerKey key) const { return *nodes_.at(key).server; }
    /// Null if the channel has none.
    const Server* source_of(const Channel& channel) const {
        return channel.source ? &at(*channel.source) : nullptr;
    }
    const Servers& replicas_of(const Server& server) const { return nodes_.at(server.key).replicas; }
    /// All whose transactions can reach it, nearest first; itself too if it is in a ring.
    const Servers& upstream_of(const Server& server) const { return nodes_.at(server.key).upstream; }
    bool feeds(const Server& upstream, const Server& downstream) const;
    bool in_ring(const Server& server) const { return feeds(server, server); }

    /// The sets of servers that are linked, in whichever direction.
    const std::vector<Servers>& clusters() const { return clusters_; }

private:
    struct Node {
        const Server* server = nullptr;
        Servers sources;
        Servers replicas;
        Servers upstream;
    };

    Servers reach(const Servers& start, bool downwards_too) const;

    std::unordered_map<ServerKey, Node> nodes_;
    std::vector<Servers> clusters_;
};

/// Whether its status is current.
inline bool is_answering(const Server& server) {
    return server.contact == Contact::Connected && server.status;
}

inline bool is_monitored(const Server& server) {
    return server.contact != Contact::Seen && server.contact != Contact::Reader;
}

} // namespace relaylens::replication
