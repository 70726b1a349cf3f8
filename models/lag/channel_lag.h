#pragma once

#include "models/lag/lag_memory.h"
#include "models/topology/graph.h"

namespace relaylens::replication {

/// Fills in the lag and backlog of one channel of an answering replica, whose source's poll must be in
/// `memory`.
Unapplied measure_channel(LagMemory& memory, const Graph& graph, const Server& replica, Channel& channel,
                          Instant now, std::vector<CommitTimeLookup>& requests);

} // namespace relaylens::replication
