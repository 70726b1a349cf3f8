#pragma once

#include "models/mysql/connection_options.h"
#include "models/topology/server_status.h"

#include <filesystem>
#include <stop_token>

namespace relaylens::monitor {

struct ComparedServer {
    mysql::ConnectionOptions connection;
    std::shared_ptr<const replication::ServerStatus> status;
    std::filesystem::path cache; ///< For what is known of a replica. Empty for the user's.
};

/// A transaction as one server has logged it.
struct TransactionCopy {
    gtid::Gtid gtid;
    replication::LogPosition position;
    std::uint32_t server_id = 0;
    WallTime original_commit; ///< 0 before MySQL 8.0.
    WallTime began;           ///< Replicas log this time unchanged, unlike that of the GTID event.
    WallTime file_created;
};

/// The first transaction of its own that `source` logged after its last start or reset, and after the one
/// that began its oldest binlog. If it has used GTIDs again, it began there. Only heads of files are read.
std::vector<TransactionCopy> first_after_starts(const ComparedServer& source, const std::stop_token& stop);

/// Whether the binlog of `replica` has another of the source's transactions under the GTID of `first`.
/// The replica scans a file for that, so the answer is kept in the cache folder. Throws, without asking,
/// if it cannot be.
bool has_other_transaction(const ComparedServer& replica, const TransactionCopy& first,
                           const std::stop_token& stop);

/// The GTID for which `has_other_transaction` has once been true, though either binlog may have lost it
/// since. Empty if the replica has been rebuilt.
std::optional<gtid::Gtid> proven_reuse(const ComparedServer& replica, const gtid::Uuid& source,
                                       const std::stop_token& stop);

} // namespace relaylens::monitor
