#include "models/schema/schema_activity.h"

#include "models/mysql/cells.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>

namespace relaylens::schema {
namespace {

using mysql::number_in;

/// Of ALTER, RENAME and DROP. A statement that is still running has none, nor has one that was prepared, or
/// that a replica's applier or a stored program ran.
mysql::Result read_ddl_digests(mysql::Connection& connection) {
    try {
        return connection.query("SELECT SCHEMA_NAME, DIGEST_TEXT, COUNT_STAR - SUM_ERRORS, "
                                // The last run may be one that failed.
                                "ROUND(UNIX_TIMESTAMP(IF(SUM_ERRORS = 0, LAST_SEEN, FIRST_SEEN)) * 1000000), "
                                "ROUND(UNIX_TIMESTAMP(LAST_SEEN) * 1000000) "
                                "FROM performance_schema.events_statements_summary_by_digest "
                                "WHERE DIGEST_TEXT LIKE 'ALTER TABLE%' OR DIGEST_TEXT LIKE 'RENAME TABLE%' "
                                "OR DIGEST_TEXT LIKE 'DROP TABLE%' OR DIGEST_TEXT LIKE 'DROP TEMPORARY%' "
                                "OR DIGEST_TEXT LIKE 'DROP SCHEMA%' OR DIGEST_TEXT LIKE 'DROP DATABASE%'");
    } catch (const mysql::ServerError& error) {
        if (!error.access_denied() && error.code() != ER_NO_SUCH_TABLE && error.code() != ER_BAD_DB_ERROR)
            throw;
        return {};
    }
}

/// `status` holds the uptime and the counts of those statements.
void read_ddl_statistics(mysql::Connection& connection, const mysql::Result& status,
                         SchemaActivity& activity) {
    WallTime last_change = activity.now;
    std::uint64_t counted = 0;
    for (const auto& row : status.rows) {
        if (row.at(0) == "Uptime")
            last_change -= std::chrono::seconds(number_in(row.at(1)));
        else
            counted += number_in(row.at(1));
    }
    const auto digests = counted == 0 ? mysql::Result() : read_ddl_digests(connection);
    std::uint64_t digested = 0;
    for (const auto& row : digests.rows) {
        const auto text = mysql::text_in(row.at(1));
        const auto successes = number_in(row.at(2));
        const WallTime earliest(Duration(number_in<std::int64_t>(row.at(3))));
        const WallTime latest(Duration(number_in<std::int64_t>(row.at(4))));
        digested += successes;
        if (successes == 0 || text.starts_with("DROP TEMPORARY"))
            continue;
        last_change = std::max<WallTime>(last_change, std::chrono::ceil<std::chrono::seconds>(latest));
        // Before MySQL 8.0, these times are rounded to the nearest second.
        const std::chrono::seconds rounded_by(connection.dialect().has_data_dictionary ? 0 : 1);
        const bool drops_schema = text.starts_with("DROP SCHEMA") || text.starts_with("DROP DATABASE");
        for (auto& change : sql::schema_changes_in({text, mysql::text_in(row.at(0))})) {
            // A long digest is cut. The name that it then lacks must not stand for all tables.
            if (drops_schema || !change.table.empty())
                activity.digests.push_back({std::move(change), earliest, latest, rounded_by});
        }
    }
    if (counted == 0 || (digested == counted && connection.dialect().has_ddl_digests))
        activity.unaltered_since = last_change;
}

} // namespace

bool ObservedDdl::is_among(const std::vector<LoggedChange>& logged) const {
    return std::ranges::any_of(logged, [this](const LoggedChange& other) {
        return other.begun <= latest + time_rounding && other.done_here + time_rounding >= earliest &&
               (change.effect == sql::SchemaChange::Effect::Keeps || change.effect == other.change.effect) &&
               (!change.drops_foreign_key || other.change.drops_foreign_key) &&
               other.change.concerns(change.schema, change.table);
    });
}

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

SchemaActivity schema_activity(mysql::Connection& connection, Binlogs binlogs) {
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
    read_ddl_statistics(connection, results[0], activity);
    if (binlogs == Binlogs::Omitted)
        return activity;

    try {
        activity.binlogs = mysql::list_binlogs(connection);
    } catch (const mysql::ServerError& error) {
        if (!error.access_denied() && error.code() != ER_NO_BINARY_LOGGING)
            throw;
        activity.binlog_problem = error.what();
    }
    return activity;
}

std::vector<ObservedDdl> observed_ddl_on(const sql::TableName& table,
                                         const binlog::TableDefinition* definition,
                                         const SchemaActivity& activity) {
    using enum sql::SchemaChange::Effect;
    const auto created = definition ? definition->create_time : std::nullopt;
    constexpr std::chrono::seconds whole_second(1); // The unit of CREATE_TIME.
    std::vector<ObservedDdl> observed;
    for (const ObservedDdl& ddl : activity.digests) {
        // A DROP that the table has outlived was of another, such as a temporary one, which is not logged.
        const bool outlived = ddl.change.effect == Drops && created && ddl.is_after(*created + whole_second);
        if (ddl.change.effect != Keeps && !outlived && ddl.change.concerns(table.schema, table.name))
            observed.push_back(ddl);
    }
    if (created)
        observed.push_back({{.schema = table.schema, .table = table.name}, *created, *created, whole_second});
    return observed;
}

} // namespace relaylens::schema
