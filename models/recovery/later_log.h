#pragma once

#include "models/recovery/change_spool.h"
#include "models/recovery/later_writes.h"
#include "models/recovery/script.h"
#include "models/sql/table_name.h"

#include <set>

namespace relaylens::recovery {

/// Tells a transaction from others, also in the log of another server if it has a GTID.
std::uint64_t fingerprint_of(const binlog::Transaction& transaction);

/// What the log shows from the first selected transaction on, besides the writes to its rows.
struct LaterLog {
    /// Whether it was read up to the present of ScriptOptions::server, which therefore has the changes.
    bool reaches_present = false;
    /// Else where it ends, and why if there is a server.
    std::string end;
    /// The first DDL that may have removed a foreign key of that time; empty if there is none.
    std::string foreign_key_dropped_at;
    /// MariaDB maps every table that a statement's cascades could reach. These are the selection's.
    std::set<sql::TableName> within_cascade_reach;
};

/// Reads all of the log that is at hand from `first` on, and tells `writes` of each change to the selection's
/// tables. Those of `selection` that `counts` denies were rolled back. Throws ScriptRefused where later DDL
/// leaves no exact undo.
LaterLog read_later_log(const ScriptOptions& options, const binlog::Transaction& first,
                        ChangeSpool& selection, const std::function<bool(std::size_t)>& counts,
                        LaterWrites& writes);

} // namespace relaylens::recovery
