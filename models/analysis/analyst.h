#pragma once

#include "models/analysis/errant_watch.h"
#include "models/analysis/trends.h"
#include "models/findings/causes/diagnostician.h"
#include "models/findings/rules/finding_tracker.h"
#include "models/lag/lag_meter.h"
#include "models/topology/topology.h"

namespace relaylens::replication {

struct Analysis {
    Snapshot snapshot;
    std::vector<CommitTimeLookup> datings;
    /// How many hops each server is from the top. Polling in this order makes the tightest bounds.
    std::unordered_map<ServerKey, std::size_t> depths;
    std::vector<EvidenceRequest> inquiries;
};

/// Turns each round of polls into a snapshot, remembering what it needs of earlier rounds.
class Analyst {
public:
    explicit Analyst(Duration interval) : interval_(interval), lag_meter_(interval) {}

    /// `servers` have their names, contact and last status. `time` and `now` are one moment.
    Analysis analyse(std::vector<Server> servers, const LagThresholds& thresholds, WallTime time, Instant now,
                     const MuteTest& mutes = {}, const ReusedGtids& reused = {});
    void learn(const ChannelId& channel, const CommitTime& dating) { lag_meter_.learn(channel, dating); }
    void learn(GatheredEvidence result, Instant now) { diagnostician_.learn(std::move(result), now); }

private:
    bool is_settled(const Snapshot& snapshot, const Graph& graph, Instant now);

    Duration interval_;
    Topology topology_;
    LagMeter lag_meter_;
    ErrantWatch errant_watch_;
    Trends trends_;
    Diagnostician diagnostician_;
    FindingTracker tracker_;
    std::size_t answering_ = 0;
    unsigned steady_rounds_ = 0; ///< Since the number of answering servers changed.
    Instant steady_since_;
};

} // namespace relaylens::replication
