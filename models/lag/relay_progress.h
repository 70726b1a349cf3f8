#pragma once

#include "models/lag/channel_lag.h"

namespace relaylens::replication {

/// Brings what `relay` lacked at its poll up to the later poll of a replica that has read its binlog up to
/// `read`. A relay that works off a backlog gains much in that moment. Without GTIDs, the only sign of how
/// much is the number of bytes that it has logged since.
CommitWindow lacking_since_poll(LagMemory& memory, const Graph& graph, const Server& relay,
                                const LogPosition& read, Instant read_at);

} // namespace relaylens::replication
