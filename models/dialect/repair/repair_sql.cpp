#include "models/dialect/repair/repair_sql.h"

#include "models/base/sql_quoting.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

constexpr std::uint64_t max_empty_transactions = 100;

/// Without a name, MySQL acts on every channel, and MariaDB on the one that the session has last chosen.
bool needs_naming(const ServerStatus& status, std::string_view channel) {
    return !channel.empty() || status.channels.size() > 1 || status.settings->group_name;
}

std::string replica_statement(std::string_view verb, const ServerStatus& status, std::string_view channel,
                              std::string_view thread) {
    const auto& dialect = status.settings->dialect;
    const bool named = needs_naming(status, channel);
    auto sql = fmt::format("{} {}", verb, dialect.words.replica);
    if (dialect.has_connection_names && named)
        sql += ' ' + sql_channel(channel);
    if (!thread.empty())
        sql += fmt::format(" {}", thread);
    if (!dialect.has_connection_names && named)
        sql += " FOR CHANNEL " + sql_channel(channel);
    return sql + ';';
}

} // namespace

std::string start_replica_sql(const ServerStatus& status, std::string_view channel, std::string_view thread) {
    return replica_statement("START", status, channel, thread);
}

std::string stop_replica_sql(const ServerStatus& status, std::string_view channel, std::string_view thread) {
    return replica_statement("STOP", status, channel, thread);
}

std::string change_source_sql(const ServerStatus& status, std::string_view channel, std::string_view option) {
    const auto& dialect = status.settings->dialect;
    const auto& words = dialect.words;
    if (dialect.has_connection_names)
        return fmt::format("CHANGE {} {}TO {}{};", words.change_source,
                           needs_naming(status, channel) ? sql_channel(channel) + ' ' : "",
                           words.source_option, option);
    // MySQL refuses it without a name if it has other channels, even such as its status does not list.
    return fmt::format("CHANGE {} TO {}{} FOR CHANNEL {};", words.change_source, words.source_option, option,
                       sql_channel(channel));
}

std::string while_paused_sql(const ServerStatus& status, Paused paused, std::string_view statements) {
    return while_paused_sql(status, status.channels, paused, FailedThreads::Restarted, statements);
}

std::string while_paused_sql(const ServerStatus& status, std::span<const ChannelStatus> channels,
                             Paused paused, FailedThreads failed, std::string_view statements) {
    const auto is_to_run = [&](ThreadState state) {
        return state != ThreadState::Stopped &&
               (state != ThreadState::Error || failed == FailedThreads::Restarted);
    };
    std::string stop, start;
    for (const auto& channel : channels) {
        const bool applier = paused != Paused::Receivers && is_to_run(channel.applier);
        const bool receiver = paused != Paused::Appliers && is_to_run(channel.receiver);
        if (!applier && !receiver)
            continue;
        const auto* thread = applier && receiver ? "" : applier ? "SQL_THREAD" : "IO_THREAD";
        stop += stop_replica_sql(status, channel.name, thread) + '\n';
        start += '\n' + start_replica_sql(status, channel.name, thread);
    }
    return fmt::format("{}{}{}", stop, statements, start);
}

std::string change_server_id_sql(const ServerStatus& status, std::uint32_t new_id) {
    return while_paused_sql(status, Paused::BothThreads,
                            fmt::format("SET GLOBAL server_id = {}; -- also in its option file", new_id));
}

std::string is_server_sql(const ServerStatus& status) {
    return fmt::format("@@server_id = {} AND {}", status.server_id,
                       status.uuid
                           ? fmt::format("@@server_uuid = '{}'", status.uuid->text())
                           : fmt::format("@@hostname = {} AND @@port = {}",
                                         sql_string(status.settings->hostname), status.settings->port));
}

std::string kill_sql(const ServerStatus& status, const LockHolder& holder) {
    // A pool hands a connection on, and a restart hands out its id again.
    const auto started =
        std::chrono::floor<std::chrono::seconds>(status.settings->started.time_since_epoch());
    const auto holds =
        holder.transaction_start.empty()
            ? fmt::format(
                  "performance_schema.threads JOIN performance_schema.metadata_locks held ON "
                  "held.OWNER_THREAD_ID = THREAD_ID JOIN performance_schema.metadata_locks awaited ON "
                  "(awaited.OBJECT_TYPE, awaited.OBJECT_SCHEMA, awaited.OBJECT_NAME) <=> (held.OBJECT_TYPE, "
                  "held.OBJECT_SCHEMA, held.OBJECT_NAME) JOIN {} ON VARIABLE_NAME = "
                  "'Uptime' WHERE PROCESSLIST_ID = {} AND held.LOCK_STATUS = 'GRANTED' AND "
                  "awaited.LOCK_STATUS "
                  "= 'PENDING' AND UNIX_TIMESTAMP() - VARIABLE_VALUE <= {}",
                  status.settings->dialect.words.global_status_table, holder.connection, started.count() + 2)
            : fmt::format("information_schema.INNODB_TRX WHERE trx_mysql_thread_id = {} AND trx_started = {}",
                          holder.connection, sql_string(holder.transaction_start));
    return fmt::format(
        "-- KILL {0}, if it still holds that lock\n"
        "SET @rl_sql = 'SELECT ''Connection {0} no longer holds that lock here.'' AS refused';\n"
        "SELECT 'KILL {0}' INTO @rl_sql FROM {1} AND {2} LIMIT 1;\n"
        "PREPARE rl_sql FROM @rl_sql; EXECUTE rl_sql;",
        holder.connection, holds, is_server_sql(status));
}

bool is_kill_sql(std::string_view sql) {
    return sql.contains("KILL ");
}

std::string empty_transactions_sql(const gtid::GtidSet& gtids, std::string_view condition) {
    if (gtids.count() > max_empty_transactions)
        return "";
    std::string sql;
    for (const auto& [origin, intervals] : gtids.entries()) {
        for (const auto& interval : intervals) {
            for (std::int64_t step = 0; step <= interval.last - interval.first; ++step) {
                const auto next = sql_string(gtid::Gtid{origin, interval.first + step}.text());
                sql += fmt::format(
                    "SET gtid_next = {}; BEGIN; COMMIT;\n",
                    condition.empty() ? next : fmt::format("IF({}, {}, 'AUTOMATIC')", condition, next));
            }
        }
    }
    return sql + "SET gtid_next = AUTOMATIC;";
}

} // namespace relaylens::replication
