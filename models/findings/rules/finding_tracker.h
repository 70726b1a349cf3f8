#pragma once

#include "models/findings/rules/rules.h"

namespace relaylens::replication {

/// Confirms a finding once two polls in a row agree, and drops it once two polls do not.
class FindingTracker {
public:
    void update(PendingFindings pending_findings, const Graph& graph, WallTime time, Instant now);

    /// Worst first.
    const std::vector<Finding>& findings() const { return findings_; }
    bool awaits_confirmation() const;

private:
    struct Tracked {
        PendingFinding pending;
        Instant first_seen;
        std::shared_ptr<const ServerStatus> first_poll;
        bool confirmed = false;
        unsigned misses = 0;
    };

    std::map<std::tuple<ServerKey, Code, std::string>, Tracked> tracked_;
    std::vector<Finding> findings_;
};

} // namespace relaylens::replication
