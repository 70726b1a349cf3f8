#pragma once

#include "models/replication/snapshot.h"

namespace relaylens::findings {

struct TransactionLink {
    replication::ServerKey server{};
    std::string gtid;

    bool operator==(const TransactionLink&) const = default;
};

/// The first transaction that a finding names, on a connected server whose binlog holds it. A replica has
/// not logged what it failed on or waits for, so that is seldom the finding's own server.
std::optional<TransactionLink> link_of(const replication::Finding& finding,
                                       const replication::Snapshot& snapshot);

} // namespace relaylens::findings
