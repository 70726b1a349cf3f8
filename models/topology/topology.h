#pragma once

#include "models/topology/snapshot.h"

#include <map>

namespace relaylens::replication {

/// Works out who replicates from whom, by identity and not by address.
class Topology {
public:
    /// Gives identified servers their channels, and appends the servers and readers that they name.
    void link(std::vector<Server>& servers);

private:
    class Linker;

    /// Servers that are only seen keep their key from one poll to the next.
    std::map<std::string, ServerKey> seen_keys_;
    /// Everyone ever listed by each group: an expelled member's row vanishes.
    std::map<gtid::Uuid, std::map<gtid::Uuid, GroupMember>> group_members_;
};

} // namespace relaylens::replication
