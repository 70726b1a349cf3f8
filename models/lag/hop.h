#pragma once

#include "models/lag/lag_memory.h"
#include "models/topology/graph.h"

namespace relaylens::replication {

/// What a replica lacks of its direct source, and when that was committed.
struct HopReading {
    bool by_gtid = false;
    bool by_seconds_behind = false; ///< Which a long statement makes too high.
    gtid::GtidSet applied;
    gtid::GtidSet missing;
    gtid::GtidSet not_received;
    CommitWindow immediate;
    CommitWindow original; ///< Without what the source itself lacks.
    CommitWindow receive;
};

/// One link held against its direct source, with what its estimator needs.
struct Hop {
    LagMemory& meter;
    const Graph& graph;
    const Server& replica;
    const ServerStatus& status; ///< The replica's.
    const ChannelStatus& channel;
    const Server& source;
    LagMemory::OfChannel& memory;

    LagMemory::OfServer& memory_of(const Server& server) const { return meter.servers[server.key]; }
    /// Whether the estimate is fine enough to put a number on it.
    bool is_sharp(const CommitWindow& window) const;
    /// The top of the chain, if that is a plain chain and we know its clock.
    const Server* only_origin() const;
    /// The commit times that the replica's threads and the last look-up tell.
    Anchors anchors(Commit commit, bool by_gtid) const;
    /// Dates what is not `applied` by the source's watermarks. The anchors are for the source's own commits.
    HopReading read(bool by_gtid, gtid::GtidSet applied, const gtid::GtidSet& received,
                    const Anchors& immediate) const;
};

bool is_origin(const Server& server);

/// Empty if the two servers have nothing to compare. There is one for each kind of link, in a file of its
/// own.
using Estimator = std::optional<HopReading>(const Hop& hop);
Estimator estimate_channel;
Estimator estimate_group;

} // namespace relaylens::replication
