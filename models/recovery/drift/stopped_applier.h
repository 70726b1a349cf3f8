#pragma once

#include "models/binlog/gtid_event.h"
#include "models/recovery/drift/repair_script.h"
#include "models/topology/error_text.h"

namespace relaylens::recovery {

/// A channel whose applier has failed. Its scripts do nothing once the applier has moved on. They throw
/// Inexact if a script could not tell.
struct StoppedApplier {
    const replication::ServerStatus& replica;
    const replication::ChannelStatus& channel;
    replication::ApplierFault fault;
    /// That of the failed transaction in the source's binlog. Empty if that has not been read.
    std::optional<binlog::TransactionId> logged_id;

    /// Makes the changes, and has the applier try again.
    std::string restoring_script(std::span<const RowRepair> repairs) const;
    /// Has it pass over the whole transaction.
    std::string skipping_script() const;
    /// MariaDB refuses the skip counter when it applies several GTID domains in parallel.
    bool skips_by_position() const;
};

} // namespace relaylens::recovery
