#pragma once

#include "models/topology/snapshot.h"

#include <variant>

// Where a transaction is now.
namespace relaylens::trace {

/// A transaction as one log has it.
struct TransactionPlace {
    std::variant<std::monostate, gtid::Gtid, gtid::MariadbGtid> id;
    /// Whose binlog that is. Empty for a file, where only a MySQL GTID says enough.
    std::optional<replication::ServerKey> server;
    replication::LogPosition end; ///< Just past its last event.

    bool operator==(const TransactionPlace&) const = default;
};

/// Worst first.
enum class Stage { NotReceived, Received, Unknown, Applied, Wrote };

struct Arrival {
    replication::ServerKey server{};
    Stage stage = Stage::Unknown;
    bool filtered = false; ///< Its filters may have left rows out.

    bool operator==(const Arrival&) const = default;
};

/// Whether it comes from a history, which keeps no relay log's contents, whole error or exact version.
bool is_recorded(const replication::ServerStatus& status);

/// For the servers that have it and all below them, in the snapshot's order.
std::vector<Arrival> reach_of(const TransactionPlace& transaction, const replication::Snapshot& snapshot);

/// The time between two commits, each by the clock of its own server. A difference between the clocks is
/// taken out where the polls prove one.
Duration time_between(WallTime first, const replication::ServerStatus& first_clock, WallTime second,
                      const replication::ServerStatus& second_clock);

} // namespace relaylens::trace
