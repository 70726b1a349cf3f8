#pragma once

#include "models/topology/snapshot.h"

// Where polls cannot tell a channel's lag, its source is asked for the first transaction that it lacks.
namespace relaylens::replication {

using ChannelId = std::pair<ServerKey, std::string>;

struct CommitTimeLookup {
    ChannelId channel;
    ServerKey source{};
    std::shared_ptr<const ServerStatus> replica;
    std::optional<LogPosition> position; ///< Where to read from, if not by the replica's GTIDs.
    bool has_no_value = false;           ///< Otherwise the answer would only be more precise.
};

/// The answer, by the source's and the origin's clocks.
struct CommitTime {
    DatedCommit commit;   ///< Its GTID in the terms of progress.h.
    WallTime header_time; ///< The second in which its statement or the one before began, whichever is later.
};

} // namespace relaylens::replication
