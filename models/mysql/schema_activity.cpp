#include "models/mysql/schema_activity.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::mysql {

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

SchemaActivity schema_activity(Connection& connection) {
    const bool mariadb = connection.version().mariadb;
    const auto results = connection.query_all(fmt::format(
        "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_alter_table', 'Com_rename_table', 'Uptime');"
        "SELECT UNIX_TIMESTAMP(), @@server_id, {}",
        mariadb ? "IF(@@log_bin, @@gtid_binlog_state, @@gtid_current_pos)" : "@@global.gtid_executed"));
    const auto number = [](const Cell& cell) {
        return parse_number<std::uint32_t>(cell.value_or("")).value_or(0);
    };
    const auto& state = results.at(1).rows.at(0);
    SchemaActivity activity{.now = WallTime(std::chrono::seconds(number(state.at(0)))),
                            .server_id = number(state.at(1))};
    if (mariadb)
        activity.mariadb_executed = gtid::MariadbPosition::parse(state.at(2).value_or(""));
    else
        activity.executed = gtid::GtidSet::parse(state.at(2).value_or(""));

    const auto status = [&](std::string_view name) {
        const auto& rows = results[0].rows;
        const auto row = std::ranges::find_if(rows, [&](const Row& each) { return each.at(0) == name; });
        return row == rows.end() ? Cell() : row->at(1);
    };
    if (status("Com_alter_table") == "0" && status("Com_rename_table") == "0")
        activity.unaltered_since = activity.now - std::chrono::seconds(number(status("Uptime")));

    try {
        activity.binlogs = list_binlogs(connection);
    } catch (const ServerError& error) {
        if (error.connection_lost())
            throw;
        activity.binlog_problem = error.what();
    }
    return activity;
}

} // namespace relaylens::mysql
