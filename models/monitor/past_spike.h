#pragma once

#include "models/findings/diagnosis.h"
#include "models/mysql/connection_options.h"

namespace relaylens::monitor {

/// A past spell of lag, by our own clock, as history has it.
struct Spike {
    WallTime from;
    WallTime to;
    WallTime peak_time;
    Duration peak_lag{}; ///< Without any configured delay.
};

/// Why `replica` was behind, as far as its source's binlog can tell; `replica` is asked only for the keys of
/// tables. It blocks, as the source may have to send a whole file. What cannot be read is said in the result,
/// so it throws only Cancelled.
replication::Diagnosis diagnose_past(const mysql::ConnectionOptions& source,
                                     const mysql::ConnectionOptions& replica, const Spike& spike,
                                     const std::stop_token& stop);

} // namespace relaylens::monitor
