#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::replication {

enum class Cause {
    LargeTransaction,
    Ddl,
    NoPrimaryKey,
    LockWait,
    WriteBurst,
    LowParallelism,
    Network,
    Upstream,
    Stopped
};

/// As in "lock-wait".
std::string_view name_of(Cause cause);
std::optional<Cause> cause_named(std::string_view name);

/// Why a channel is behind.
struct Diagnosis {
    std::optional<Cause> cause;        ///< Empty if the evidence does not decide.
    std::string summary;               ///< One sentence. It quotes no row values.
    std::vector<std::string> evidence; ///< May quote statements, and so row values.
    /// The transaction behind it, or else the one being applied: a GTID, or FILE:POS in the binlog of the
    /// channel's source. Empty if none stands out.
    std::string transaction;
    std::vector<std::string> tables;
    std::string repair_sql;

    bool operator==(const Diagnosis&) const = default;
};

/// Whether its transaction is a GTID, and so means the same on every server.
bool names_gtid(const Diagnosis& diagnosis);

} // namespace relaylens::replication
