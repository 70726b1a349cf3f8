#pragma once

#include "models/topology/lock_holder.h"
#include "models/topology/server_status.h"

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

/// An SQL condition that holds on this server alone.
std::string is_server_sql(const ServerStatus& status);

/// Ends the connection only if it is still the same one, and still in the transaction or holding up a thread
/// with a metadata lock, as when it was seen.
std::string kill_sql(const ServerStatus& status, const LockHolder& holder);
bool is_kill_sql(std::string_view sql);

/// Commits an empty transaction for each GTID, if the SQL `condition` is empty or true. Empty if they are too
/// many to read before running.
std::string empty_transactions_sql(const gtid::GtidSet& gtids, std::string_view condition = {});

} // namespace relaylens::replication
