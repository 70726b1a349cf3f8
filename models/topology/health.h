#pragma once

#include "models/topology/graph.h"

namespace relaylens::replication {

/// Nothing arriving for this long, while the source has more, is a stall.
constexpr Duration stall_time = std::chrono::milliseconds(2500);

/// What is known of `lag` beyond `delay`.
Duration lag_beyond(const Lag& lag, Duration delay);

/// Gives the server and its channels their health.
void assess_health(Server& server, const LagThresholds& thresholds);

/// Whether rules about its own state apply to it.
inline bool is_examined(const Server& server) {
    return is_answering(server) && !server.alias_of;
}

} // namespace relaylens::replication
