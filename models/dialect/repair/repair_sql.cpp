#include "models/dialect/repair/repair_sql.h"

#include "models/base/sql_quoting.h"
#include "models/base/text.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace relaylens::replication {
namespace {

/// One function for each step.
struct StepSpelling {
    const ServerStatus& status;
    const Dialect& dialect = status.settings->dialect;
    const DialectWords& words = dialect.words;

    /// Without a name, MySQL acts on every channel, and MariaDB on the one that the session has last chosen.
    bool needs_naming(std::string_view channel) const {
        return !channel.empty() || status.channels.size() > 1 || status.settings->group_name;
    }

    std::string replica_statement(std::string_view verb, std::string_view channel, Threads threads) const {
        const auto* thread = std::array{"", " IO_THREAD", " SQL_THREAD"}.at(std::to_underlying(threads));
        if (!needs_naming(channel))
            return fmt::format("{} {}{};", verb, words.replica, thread);
        if (dialect.has_connection_names)
            return fmt::format("{} {} {}{};", verb, words.replica, sql_channel(channel), thread);
        return fmt::format("{} {}{} FOR CHANNEL {};", verb, words.replica, thread, sql_channel(channel));
    }

    std::string change_source(std::string_view channel, std::string_view option) const {
        if (dialect.has_connection_names)
            return fmt::format("CHANGE {} {}TO {}{};", words.change_source,
                               needs_naming(channel) ? sql_channel(channel) + ' ' : "", words.source_option,
                               option);
        // MySQL refuses it without a name if it has other channels, even such as its status does not list.
        return fmt::format("CHANGE {} TO {}{} FOR CHANNEL {};", words.change_source, words.source_option,
                           option, sql_channel(channel));
    }

    std::string operator()(const step::StartReplica& it) const {
        return replica_statement("START", it.channel, it.threads);
    }

    std::string operator()(const step::StopReplica& it) const {
        return replica_statement("STOP", it.channel, it.threads);
    }

    std::string operator()(const step::UseAutoPosition& it) const {
        return change_source(it.channel, words.auto_position);
    }

    std::string operator()(const step::UseTls& it) const { return change_source(it.channel, "SSL = 1"); }

    std::string operator()(const step::SetVariable& it) const {
        return fmt::format("SET {} {} = {};", it.persist && dialect.has_set_persist ? "PERSIST" : "GLOBAL",
                           it.name, it.value);
    }

    std::string operator()(const step::OptionFileLine& /*it*/) const { return {}; }

    std::string operator()(const step::WaitForGtids& it) const {
        return fmt::format("SELECT WAIT_FOR_EXECUTED_GTID_SET('{}');", it.gtids.text());
    }

    std::string operator()(const step::WaitForPosition& it) const {
        // A channel can be named only after a timeout.
        return fmt::format("SELECT {}({}, {}, {}, {});", words.position_wait, sql_string(it.position.file),
                           it.position.offset, words.no_timeout, sql_string(it.channel));
    }

    std::string operator()(const step::CommitEmptyTransactions& it) const {
        return empty_transactions_sql(it.gtids);
    }

    std::string operator()(const step::Kill& it) const {
        // A pool hands a connection on, and a restart hands out its id again.
        const auto started =
            std::chrono::floor<std::chrono::seconds>(status.settings->started.time_since_epoch());
        const auto holds =
            it.transaction_start.empty()
                ? fmt::format(
                      "performance_schema.threads JOIN performance_schema.metadata_locks held ON "
                      "held.OWNER_THREAD_ID = THREAD_ID JOIN performance_schema.metadata_locks awaited ON "
                      "(awaited.OBJECT_TYPE, awaited.OBJECT_SCHEMA, awaited.OBJECT_NAME) <=> "
                      "(held.OBJECT_TYPE, "
                      "held.OBJECT_SCHEMA, held.OBJECT_NAME) JOIN {} ON VARIABLE_NAME = "
                      "'Uptime' WHERE PROCESSLIST_ID = {} AND held.LOCK_STATUS = 'GRANTED' AND "
                      "awaited.LOCK_STATUS "
                      "= 'PENDING' AND UNIX_TIMESTAMP() - VARIABLE_VALUE <= {}",
                      words.global_status_table, it.connection, started.count() + 2)
                : fmt::format(
                      "information_schema.INNODB_TRX WHERE trx_mysql_thread_id = {} AND trx_started = {}",
                      it.connection, sql_string(it.transaction_start));
        return fmt::format(
            "-- KILL {0}, if it still holds that lock\n"
            "SET @rl_sql = 'SELECT ''Connection {0} no longer holds that lock here.'' AS refused';\n"
            "SELECT 'KILL {0}' INTO @rl_sql FROM {1} AND {2} LIMIT 1;\n"
            "PREPARE rl_sql FROM @rl_sql; EXECUTE rl_sql;",
            it.connection, holds, is_server_sql(status));
    }

    std::string operator()(const step::Remark& it) const { return "-- " + printable(it.text); }

    std::string operator()(const step::Sql& it) const { return it.text; }
};

} // namespace

std::string sql_of(const RepairSteps& steps, const ServerStatus& status) {
    std::string sql;
    for (const auto& one : steps) {
        if (const auto lines = std::visit(StepSpelling{status}, one); !lines.empty())
            sql += (sql.empty() ? "" : "\n") + lines;
    }
    return sql;
}

std::string option_file_of(const RepairSteps& steps) {
    std::string lines;
    for (const auto& one : steps) {
        if (const auto* line = std::get_if<step::OptionFileLine>(&one))
            lines += fmt::format("{}\n{} = {}", lines.empty() ? "[mysqld]" : "", line->name, line->value);
    }
    return lines;
}

std::string is_server_sql(const ServerStatus& status) {
    return fmt::format("@@server_id = {} AND {}", status.server_id,
                       status.uuid
                           ? fmt::format("@@server_uuid = '{}'", status.uuid->text())
                           : fmt::format("@@hostname = {} AND @@port = {}",
                                         sql_string(status.settings->hostname), status.settings->port));
}

std::string empty_transactions_sql(const gtid::GtidSet& gtids, std::string_view condition) {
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
