#include "models/replication/repair_sql.h"

#include "models/base/sql_quoting.h"
#include "models/replication/dialect.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

constexpr std::uint64_t most_empty_transactions = 100;

/// Without a name, MySQL acts on every channel, and MariaDB on the one that the session has last chosen.
bool needs_naming(const ServerStatus& status, std::string_view channel) {
    return !channel.empty() || status.channels.size() > 1 || status.settings->group_name;
}

std::string replica_statement(std::string_view verb, const ServerStatus& status, std::string_view channel,
                              std::string_view thread) {
    const auto& settings = *status.settings;
    const bool named = needs_naming(status, channel);
    auto sql = fmt::format("{} {}", verb, is_mysql_since(settings, 80022) ? "REPLICA" : "SLAVE");
    if (settings.mariadb && named)
        sql += ' ' + sql_channel(channel);
    if (!thread.empty())
        sql += fmt::format(" {}", thread);
    if (!settings.mariadb && named)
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
    if (status.settings->mariadb)
        return fmt::format("CHANGE MASTER {}TO MASTER_{};",
                           needs_naming(status, channel) ? sql_channel(channel) + ' ' : "", option);
    // MySQL refuses it without a name if it has other channels, even such as its status does not list.
    return fmt::format("CHANGE {}_{} FOR CHANNEL {};",
                       is_mysql_since(*status.settings, 80023) ? "REPLICATION SOURCE TO SOURCE"
                                                               : "MASTER TO MASTER",
                       option, sql_channel(channel));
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

std::string skip_transaction_sql(const ServerStatus& status, std::string_view channel,
                                 std::string_view gtid) {
    const auto& settings = *status.settings;
    const auto start = start_replica_sql(status, channel, "SQL_THREAD");
    // With GTIDs, MySQL refuses the counter or ignores it.
    if (!settings.mariadb && !gtid.empty())
        return fmt::format("SET gtid_next = {};\nBEGIN; COMMIT;\nSET gtid_next = AUTOMATIC;\n{}",
                           sql_string(gtid), start);
    // The session may still have the connection of an earlier repair as its default.
    return fmt::format("{}SET GLOBAL sql_{}_skip_counter = 1;\n{}",
                       settings.mariadb && needs_naming(status, channel)
                           ? fmt::format("SET default_master_connection = {};\n", sql_string(channel))
                           : "",
                       is_mysql_since(settings, 80026) ? "replica" : "slave", start);
}

bool refuses_skip_counter(const ServerStatus& status, const ChannelStatus& channel) {
    return status.settings->mariadb && status.settings->applier_workers > 0 && channel.auto_position &&
           status.mariadb_replicated.gtids().size() > 1;
}

std::string skip_by_position_sql(const ServerStatus& status, const gtid::MariadbGtid& failed) {
    const auto& applied = status.mariadb_replicated.gtids();
    const auto last = std::ranges::find(applied, failed.domain, &gtid::MariadbGtid::domain);
    if (last == applied.end())
        return "";
    // Other domains move on until it is run, and running it twice must not move this one back.
    return while_paused_sql(
        status, Paused::BothThreads,
        fmt::format("SET GLOBAL gtid_slave_pos = TRIM(BOTH ',' FROM REPLACE(CONCAT(',', @@gtid_slave_pos, "
                    "','), ',{},', ',{},'));",
                    last->text(), failed.text()));
}

std::string unlogged_sql(const ServerStatus& status, std::string_view statements) {
    const bool guarded = status.super_read_only;
    return fmt::format("SET sql_log_bin = 0;\n{}{}{}SET sql_log_bin = 1;\n",
                       guarded ? "SET GLOBAL super_read_only = OFF;\n" : "", statements,
                       guarded ? "SET GLOBAL super_read_only = ON;\n" : "");
}

std::string empty_transactions_sql(const gtid::GtidSet& gtids) {
    if (gtids.count() > most_empty_transactions)
        return "";
    std::string sql;
    for (const auto& [origin, intervals] : gtids.entries()) {
        for (const auto& interval : intervals) {
            for (std::int64_t step = 0; step <= interval.last - interval.first; ++step)
                sql += fmt::format("SET gtid_next = '{}'; BEGIN; COMMIT;\n",
                                   gtid::Gtid{origin, interval.first + step}.text());
        }
    }
    return sql + "SET gtid_next = AUTOMATIC;";
}

} // namespace relaylens::replication
