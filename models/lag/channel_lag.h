#pragma once

#include "models/lag/commit_time_lookup.h"
#include "models/lag/watermarks.h"
#include "models/topology/graph.h"

namespace relaylens::replication {

/// What earlier polls have shown.
struct LagMemory {
    struct OfServer {
        std::shared_ptr<const ServerStatus> recorded;
        WatermarkLog log;
        gtid::GtidSet transactions;
        CommitWindow lacking; ///< Over all its channels, at the last poll.
        std::string why_unknown;
    };
    struct OfChannel {
        std::optional<ServerKey> source;
        std::optional<CommitTime> dating;
        WatermarkLog arrivals; ///< In place of the watermarks of a source that is not monitored.
        gtid::GtidSet missing;
        /// How far it had read, held until a later poll of the source can be compared with it.
        LogPosition read_up_to;
        std::vector<gtid::MariadbGtid> applied_of_source; ///< Likewise.
        Instant read_by;
        bool past_the_end = false;
        /// The stamp of the oldest transaction that a worker holds, and the first poll that showed it.
        std::optional<WallTime> oldest_held;
        Instant held_since;
    };

    Duration interval{};
    std::unordered_map<ServerKey, OfServer> servers;
    std::map<ChannelId, OfChannel> channels;
};

/// Fills in the lag and backlog of one channel of an answering replica, whose source's poll must be in
/// `memory`. Returns when the oldest transaction that it lacks was committed at its origin.
CommitWindow measure_channel(LagMemory& memory, const Graph& graph, const Server& replica, Channel& channel,
                             Instant now, std::vector<CommitTimeLookup>& requests);

} // namespace relaylens::replication
