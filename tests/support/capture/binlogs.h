#pragma once

#include "app/demo/server.h"
#include "models/log/cache/log_copy.h"

namespace relaylens::test {

/// A whole transaction that ends with an Xid, as mysqlbinlog reads it.
struct PrintedTransaction {
    std::size_t file = 0; ///< Among those that were read.
    /// For each event its time, server id, end position and checksum, which mysqlbinlog has verified.
    std::string events;

    bool operator==(const PrintedTransaction& other) const { return events == other.events; }
};

/// Uses the mysqlbinlog that came with `server`. Throws Error if that complains.
std::vector<PrintedTransaction> print_transactions(const demo::Server& server,
                                                   const std::vector<std::filesystem::path>& files);
std::vector<PrintedTransaction> print_transactions(const demo::Server& server, const log::LogCopy& copy);

void reset_binlog(const demo::Server& server);
/// Leaves only a new file, and returns once the others are gone.
void purge_binlogs(const demo::Server& server);

} // namespace relaylens::test
