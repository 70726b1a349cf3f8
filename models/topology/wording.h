#pragma once

#include "models/topology/snapshot.h"

// The words for a snapshot's values, shared by the window, the terminal and the reports.
namespace relaylens::replication {

/// "19.9 s", "≥ 12.0 s" or "unknown"
std::string describe(const Lag& lag);
std::string_view name_of(ThreadState state);
std::string_view name_of(Health health);
std::string_view name_of(Severity severity);

/// `gtid_executed`, or MariaDB's `gtid_binlog_pos`.
std::string executed_gtids(const ServerStatus& status);
/// Of each domain, only the last.
std::string errant_gtids(const Server& server);
/// Reads those two texts back.
void restore_gtids(std::string_view executed, std::string_view errant, Server& server, ServerStatus& status);
/// The variables that hold its position in each GTID domain, with their values. Empty if it has no domains.
std::vector<std::pair<std::string_view, std::string>> domain_positions(const ServerStatus& status);

/// "db1:3306", as the replica dials it.
std::string source_address(const ChannelStatus& channel);

/// "db3", or "db3 (channel east)"
std::string channel_name(const Server& replica, const Channel& channel);

} // namespace relaylens::replication
