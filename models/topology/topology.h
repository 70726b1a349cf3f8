#pragma once

#include "models/topology/snapshot.h"
#include "models/topology/source_match.h"

#include <array>
#include <map>

namespace relaylens::replication {

/// Works out who replicates from whom, by identity and not by address.
class Topology {
public:
    /// Gives identified servers their channels, and appends the servers and readers that they name.
    void link(std::vector<Server>& servers);
    /// Whether further polls may show that a monitored server is some channel's source.
    bool may_find_source() const { return may_find_source_; }

private:
    class Linker;

    /// Servers that are only seen keep their key from one poll to the next.
    std::map<std::string, ServerKey> seen_keys_;
    /// Everyone ever listed by each group: an expelled member's row vanishes.
    std::map<gtid::Uuid, std::map<gtid::Uuid, GroupMember>> group_members_;
    /// By the replica's identity, the address that it dials, and the identity of the server that may be
    /// there.
    std::map<std::array<std::string, 3>, SourceMatch> source_matches_;
    bool may_find_source_ = false;
};

} // namespace relaylens::replication
