#pragma once

#include "models/replication/server_status.h"

#include <span>

// Statements that are shown to the user and never run.
namespace relaylens::replication {

/// `thread` is "IO_THREAD", "SQL_THREAD" or empty for both. Among several channels
/// these name the unnamed one too, as the statement would otherwise act on all.
std::string start_replica_sql(const ServerStatus& status, std::string_view channel,
                              std::string_view thread = {});
std::string stop_replica_sql(const ServerStatus& status, std::string_view channel,
                             std::string_view thread = {});

/// `option` is as in "SSL = 1", without the word SOURCE.
std::string change_source_sql(const ServerStatus& status, std::string_view channel, std::string_view option);

enum class Paused { Appliers, Receivers, BothThreads };
/// Whether the statements may have mended a thread that has failed.
enum class FailedThreads { Restarted, Left };

/// `statements` between a stop and a start of every channel. A thread that someone has stopped stays so.
std::string while_paused_sql(const ServerStatus& status, Paused paused, std::string_view statements);
/// The same for some of its `channels`.
std::string while_paused_sql(const ServerStatus& status, std::span<const ChannelStatus> channels,
                             Paused paused, FailedThreads failed, std::string_view statements);

std::string change_server_id_sql(const ServerStatus& status, std::uint32_t new_id);

/// Has a failed applier pass over the whole transaction and go on. `gtid` is empty if it has none.
std::string skip_transaction_sql(const ServerStatus& status, std::string_view channel, std::string_view gtid);

/// MariaDB does so when it applies several GTID domains in parallel.
bool refuses_skip_counter(const ServerStatus& status, const ChannelStatus& channel);
/// Skips by moving the position of one domain. Empty if that has none yet.
std::string skip_by_position_sql(const ServerStatus& status, const gtid::MariadbGtid& failed);

/// `statements`, which end in a line break, run outside the binlog and despite `super_read_only`.
std::string unlogged_sql(const ServerStatus& status, std::string_view statements);

/// Commits an empty transaction for each GTID. Empty if they are too many to read before running.
std::string empty_transactions_sql(const gtid::GtidSet& gtids);

} // namespace relaylens::replication
