#pragma once

#include "models/lag/watermarks.h"
#include "models/topology/server_status.h"

// What the times that servers report say about a commit, without comparing one server's clock with another's.
namespace relaylens::replication {

/// Where a stamp by a server's clock lies on ours. The poll read that clock somewhere within its round trip.
Anchor anchor_at(const gtid::Gtid& gtid, WallTime stamp, const ServerStatus& clock, Duration resolution = {});
CommitWindow stamped_at(WallTime stamp, const ServerStatus& clock);

bool stamps_commits(const ServerStatus& status);
/// Null if none is busy, or if the server does not say.
const Worker* oldest_busy_worker(const ChannelStatus& channel);

/// A lower bound on the lag, from the replica's stamps alone.
std::optional<Duration> age_in_relay_log(const ChannelStatus& channel, const ServerStatus& replica,
                                         bool has_waiting);

/// Seconds_Behind_Source rounds the event's time, the present, and the difference between the clocks.
std::optional<CommitWindow> by_seconds_behind(const ChannelStatus& channel, const ServerStatus& replica);

} // namespace relaylens::replication
