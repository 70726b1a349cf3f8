#pragma once

#include "models/findings/causes/backlog.h"
#include "models/findings/causes/locks.h"
#include "models/lag/commit_time_lookup.h"

// What polls cannot tell of a lagging channel is asked of the replica and its source.
namespace relaylens::replication {

struct EvidenceRequest {
    ChannelId channel;
    ServerKey source{};
    std::shared_ptr<const ServerStatus> replica;
    ChannelStatus status;
    std::string head; ///< Stands for the oldest transaction that it lacks. It is only ever compared.
    bool source_answers = false;
    bool reads_locks = false;
    bool reads_binlog = false;
    bool reads_file_start = false; ///< For the usual rate of writes, where polls have not seen it.
    /// No other channel of the replica is behind, so an applier's thread that waits is this one's.
    bool alone = true;
};

struct GatheredEvidence {
    ChannelId channel;
    std::string head; ///< That of the request.
    Duration took{};
    std::optional<ApplierView> applier;
    std::optional<Backlog> backlog; ///< Without transactions if the binlog was asked for in vain.
    std::vector<BlindSpot> binlog_blind_spots;
};

} // namespace relaylens::replication
