#pragma once

#include "models/replication/snapshot.h"

namespace relaylens::replication {

/// Nothing arriving for this long, while the source has more, is a stall.
constexpr Duration stall_time = std::chrono::milliseconds(2500);

/// What is known of `lag` beyond `delay`.
Duration lag_beyond(const Lag& lag, Duration delay);

/// Gives the server and its channels their health.
void assess_health(Server& server, const LagThresholds& thresholds);

} // namespace relaylens::replication
