#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::trace {

/// A transaction in the binlog of a server.
struct TransactionLink {
    replication::ServerKey server{};
    std::string place; ///< A GTID, FILE:POS or a time.

    bool operator==(const TransactionLink&) const = default;
};

/// The first transaction of `gtids`, on the nearest connected server from `start` upwards whose binlog holds
/// it. A replica has not logged what it failed on or waits for, so that is seldom `start` itself.
std::optional<TransactionLink> link_of(std::string_view gtids, replication::ServerKey start,
                                       const replication::Snapshot& snapshot);

/// `start`, then its sources, their sources and so on. Empty if it is not in the snapshot.
std::vector<const replication::Server*> chain_above(replication::ServerKey start,
                                                    const replication::Snapshot& snapshot);

} // namespace relaylens::trace
