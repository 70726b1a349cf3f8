#include "models/mysql/schema_activity.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>

#include "models/mysql/cells.h"

namespace relaylens::mysql {
namespace {

/// When the last of `count` ALTERs, RENAMEs and DROPs ended, if the statement digests account for them all.
/// They do not for one that is still running, or that a replica's applier or a stored program ran.
std::optional<WallTime> last_change_in_digests(Connection& connection, std::uint64_t count) {
    try {
        const auto result = connection.query(
            "SELECT SUM(COUNT_STAR - SUM_ERRORS), "
            "CEIL(UNIX_TIMESTAMP(MAX(IF(DIGEST_TEXT LIKE 'DROP TEMPORARY%', NULL, LAST_SEEN)))) "
            "FROM performance_schema.events_statements_summary_by_digest WHERE DIGEST_TEXT LIKE 'ALTER "
            "TABLE%' "
            "OR DIGEST_TEXT LIKE 'RENAME TABLE%' OR DIGEST_TEXT LIKE 'DROP TABLE%' OR DIGEST_TEXT LIKE "
            "'DROP TEMPORARY%' OR DIGEST_TEXT LIKE 'DROP SCHEMA%' OR DIGEST_TEXT LIKE 'DROP DATABASE%'");
        if (number_in(result.rows.at(0).at(0)) != count)
            return std::nullopt;
        return WallTime(std::chrono::seconds(number_in(result.rows[0].at(1))));
    } catch (const ServerError& error) {
        if (!error.access_denied())
            throw;
        return std::nullopt;
    }
}

/// `status` holds the uptime and the counts of those statements.
std::optional<WallTime> find_unaltered_since(Connection& connection, const Result& status, WallTime now) {
    WallTime started = now;
    std::uint64_t changes = 0;
    for (const auto& row : status.rows) {
        if (row.at(0) == "Uptime")
            started -= std::chrono::seconds(number_in(row.at(1)));
        else
            changes += number_in(row.at(1));
    }
    if (changes == 0)
        return started;
    if (!connection.dialect().has_ddl_digests)
        return std::nullopt;
    return last_change_in_digests(connection, changes).transform([&](WallTime last) {
        return std::max(last, started);
    });
}

} // namespace

bool SchemaActivity::shares_history(const binlog::Transaction& transaction) const {
    if (std::holds_alternative<std::monostate>(transaction.gtid.id))
        return transaction.server_id == server_id;
    return has_executed(transaction.gtid.id).has_value();
}

std::optional<bool> SchemaActivity::has_executed(const binlog::TransactionId& id) const {
    if (const auto* gtid = std::get_if<gtid::Gtid>(&id)) {
        if (!executed.of_server(gtid->origin.uuid).empty())
            return executed.contains(*gtid);
    } else if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&id)) {
        if (std::ranges::contains(mariadb_executed.gtids(), mariadb->server_id,
                                  &gtid::MariadbGtid::server_id))
            return mariadb_executed.sequence_in(mariadb->domain) >= mariadb->sequence;
    }
    return std::nullopt;
}

SchemaActivity schema_activity(Connection& connection, Binlogs binlogs) {
    const auto results = connection.query_all(fmt::format(
        "SHOW GLOBAL STATUS WHERE Variable_name IN ('Uptime', 'Com_alter_table', 'Com_rename_table', "
        "'Com_drop_table', 'Com_drop_db');"
        "SELECT UNIX_TIMESTAMP(), @@server_id, {}",
        connection.dialect().queries.executed_gtids));
    const auto& state = results.at(1).rows.at(0);
    SchemaActivity activity{.now = WallTime(std::chrono::seconds(number_in(state.at(0)))),
                            .server_id = number_in<std::uint32_t>(state.at(1))};
    if (connection.dialect().gtids == replication::GtidKind::Domain)
        activity.mariadb_executed = gtid::MariadbPosition::parse(state.at(2).value_or(""));
    else
        activity.executed = gtid::GtidSet::parse(state.at(2).value_or(""));
    activity.unaltered_since = find_unaltered_since(connection, results[0], activity.now);
    if (binlogs == Binlogs::Omitted)
        return activity;

    try {
        activity.binlogs = list_binlogs(connection);
    } catch (const ServerError& error) {
        if (!error.access_denied() && error.code() != ER_NO_BINARY_LOGGING)
            throw;
        activity.binlog_problem = error.what();
    }
    return activity;
}

} // namespace relaylens::mysql
