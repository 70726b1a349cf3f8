#pragma once

#include "models/lag/commit_window.h"
#include "models/topology/server_status.h"

// What the times that servers report say about a commit, without comparing one server's clock with another's.
namespace relaylens::replication {

/// Where a stamp by a server's clock lies on ours. The poll read that clock somewhere within its round trip.
CommitWindow stamped_at(WallTime stamp, const ServerStatus& clock);
/// An event's time is the second in which its statement began, and nothing says how long a row event's ran.
CommitWindow by_event_time(WallTime time, const ServerStatus& clock);
/// Seconds_Behind_Source is an event's age, with its time, the present and the two clocks each rounded down.
std::optional<CommitWindow> by_seconds_behind(const ChannelStatus& channel, const ServerStatus& replica);

bool stamps_commits(const ServerStatus& status);
/// Whether it commits in the order of its source's binlog.
bool commits_in_order(const ServerStatus& status);

/// The immediate commit of the newest transaction that a worker has finished since the applier started.
std::optional<WallTime> last_applied_commit(const ChannelStatus& channel);
/// Null if none is busy, or if the server does not say. A worker wakes the coordinator before it clears its
/// row, so it may still show a transaction that others have gone past. If commits are `in_order`, that tells.
const Worker* oldest_busy_worker(const ChannelStatus& channel, bool in_order = false);

} // namespace relaylens::replication
