#pragma once

#include "models/report/lag/incidents.h"
#include "models/report/lag/request.h"
#include "models/report/lag/statistics.h"

namespace relaylens::report {

/// Gets the share of the work that is done.
using Progress = std::function<void(double)>;

/// What a report says, in no particular format.
struct LagAnalysis {
    /// As asked for, but widened to whole minutes or hours where nothing finer is left.
    history::TimeRange range;
    history::TimeRange recorded; ///< From the first row to the last.
    Duration objective{};
    history::Resolution resolution = history::Resolution::Sample; ///< The coarsest that was read.
    std::vector<ReplicaStatistics> replicas;                      ///< By name; never empty.
    std::vector<Incident> incidents;                              ///< Oldest first.
    /// At the end of `recorded`. It has the chosen replicas and all that is upstream of them.
    replication::Snapshot topology;
    history::Changes changes; ///< Of the same servers.

    const ReplicaStatistics& replica(std::int64_t series) const;
    /// The share of the whole range that `time` of `replica` makes up.
    double share(const ReplicaStatistics& replica, Millis time) const;
};

/// Throws Error, also if there is nothing to report, and Cancelled.
LagAnalysis analyse(const history::Reader& history, const LagReportRequest& request,
                    const std::stop_token& stop = {}, const Progress& progress = {});

} // namespace relaylens::report
