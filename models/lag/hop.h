#pragma once

#include "models/lag/channel_lag.h"

namespace relaylens::replication {

/// One channel held against its direct source: what the replica lacks, and when that was committed.
class Hop {
public:
    struct Reading {
        bool by_gtid = false;
        bool by_seconds_behind = false; ///< Which a long statement makes too high.
        gtid::GtidSet applied;
        gtid::GtidSet missing;
        gtid::GtidSet not_received;
        CommitWindow hop;
        CommitWindow receive;
        CommitWindow at_origin; ///< Of `missing`, without what the source itself lacks.
    };

    Hop(LagMemory& meter, const Graph& graph, const Server& replica, const Channel& channel);

    /// Empty if the two servers have neither GTIDs nor file positions to compare.
    std::optional<Reading> compare();

    /// After a reset or a restore, the source gives old numbers to new transactions, which so seem applied.
    bool source_went_back();
    /// Whether the bounds are close enough to put a number on it.
    bool is_sharp(const CommitWindow& window) const;
    /// The top of the chain, if that is a plain chain and we know its clock.
    const Server* only_origin() const;
    std::vector<Anchor> anchors(bool at_origin) const;
    CommitWindow on_server(const Server& server, const gtid::GtidSet& missing, std::span<const Anchor> known);

private:
    LagMemory::OfServer& memory_of(const Server& server) { return meter_.servers[server.key]; }
    /// Those of `missing` that share their origin with the first in the source's log, if that is known.
    gtid::GtidSet of_first_origin(const gtid::GtidSet& missing) const;
    /// The server whose clock stamped the transaction's original commit.
    const Server* origin_of(const gtid::Gtid& gtid) const;
    Reading read(bool by_gtid, const gtid::GtidSet& logged, gtid::GtidSet applied,
                 const gtid::GtidSet& received);
    Reading read_gtids();
    Reading read_positions();
    /// Workers commit as a group, and show as busy for a moment after. So unless the oldest was already held
    /// at the last poll, all that they hold may be applied. Returns the time that this spans.
    Duration perhaps_committed(const Worker& oldest_busy);

    LagMemory& meter_;
    const Graph& graph_;
    const Server& replica_;
    const ServerStatus& status_;
    const Channel& channel_;
    const Server& source_;
    LagMemory::OfChannel& memory_;
};

} // namespace relaylens::replication
