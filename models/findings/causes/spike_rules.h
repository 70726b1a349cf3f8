#pragma once

#include "models/findings/causes/backlog.h"
#include "models/findings/diagnosis.h"

namespace relaylens::replication {

/// What a source's binlog holds of a past spike of lag.
struct SpikeLog {
    std::string source; ///< Its name.
    Duration peak_lag{};
    /// Those committed about when the one was that the replica had yet to apply at the peak.
    std::vector<LoggedTransaction> suspects;
    /// What was logged from the start of the spike up to them, in all and in a second.
    double burst_bytes = 0;
    double rate = 0;
    std::optional<double> usual_rate; ///< Before the spike, if the log goes back that far.
};

/// A binlog shows no locks and no network, so it names a cause only if that is big enough for such lag.
Diagnosis diagnose_spike(const SpikeLog& log);

} // namespace relaylens::replication
