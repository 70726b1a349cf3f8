#pragma once

#include "models/findings/causes/lag_case.h"
#include "models/topology/graph.h"

#include <deque>

namespace relaylens::replication {

/// Opens a case for each channel whose lag is sustained, and closes it when the channel has caught up.
class Diagnostician {
public:
    /// Gives the channels their diagnoses. Returns what should be asked of the servers now.
    std::vector<EvidenceRequest> update(std::span<Server> servers, const Graph& graph,
                                        const LagThresholds& thresholds, Instant now);
    void learn(GatheredEvidence result, Instant now);

    /// Whether the cause of some lag is about to be found.
    bool is_pending(Instant now) const;

private:
    /// How fast a server has lately been writing its binlog.
    struct WriteRates {
        void note(const ServerStatus& status);
        /// The median, which an earlier incident does not move.
        std::optional<double> before(Instant moment) const;

        LogPosition end;
        Instant at;
        std::deque<std::pair<Instant, double>> rates;
    };

    struct OpenCase {
        ServerKey source{};
        LagCase lag_case;
    };

    std::map<ChannelId, OpenCase> cases_;
    std::unordered_map<ServerKey, WriteRates> write_rates_;
};

} // namespace relaylens::replication
