#pragma once

#include "models/trace/logins.h"
#include "models/trace/reach/reach.h"

namespace relaylens::trace {

/// Those that have applied the transaction and whose binlog says when: MySQL 8.0 or later with
/// log_replica_updates. Only the first few, as each must search a binlog file for it.
std::vector<replication::ServerKey> timeable(const TransactionPlace& transaction,
                                             const replication::Snapshot& snapshot);

struct Delays {
    /// From the commit at the origin to that on each server.
    std::map<replication::ServerKey, Duration> after;
    std::string problem; ///< Why a server did not tell.
};

/// Asks each of the timeable servers. It blocks, and throws only Cancelled.
Delays delays_of(const TransactionPlace& transaction, const replication::Snapshot& snapshot,
                 const Logins& logins, const std::stop_token& stop);

} // namespace relaylens::trace
