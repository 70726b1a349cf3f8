#pragma once

#include "models/binlog/gtid_event.h"
#include "models/mysql/binlog_dump.h"

namespace relaylens::log {

/// What the first event of a transaction says of it. Times are on the clocks of the servers.
struct TransactionStart {
    mysql::LogPosition position;
    binlog::TransactionId gtid;
    /// The header's timestamp, in whole seconds. It can be as early as the start of the last statement.
    WallTime logged_at;
    std::optional<WallTime> immediate_commit; ///< On this server; MySQL 8.0 and later.
    std::optional<WallTime> original_commit;  ///< On the server that first wrote it.
};

/// The first transaction in the binlog of `source` that a replica lacks, given what it has `executed`; empty
/// if it lacks none. This is a short dump on a connection of its own, but the source may have to scan a
/// whole file for it. Throws as BinlogReader does.
std::optional<TransactionStart> first_missing_transaction(const mysql::ConnectionOptions& source,
                                                          const mysql::DumpStart& executed,
                                                          const std::stop_token& stop);

} // namespace relaylens::log
