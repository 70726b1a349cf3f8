#include "models/replication/repair_sql.h"

#include "models/base/sql_quoting.h"

#include <fmt/format.h>

namespace relaylens::replication {
namespace {

constexpr std::uint64_t most_empty_transactions = 100;

std::string replica_statement(std::string_view verb, const ServerSettings& settings, std::string_view channel,
                              std::string_view thread) {
    auto sql = fmt::format("{} {}", verb,
                           !settings.mariadb && settings.version_number >= 80022 ? "REPLICA" : "SLAVE");
    if (settings.mariadb && !channel.empty())
        sql += ' ' + sql_string(channel);
    if (!thread.empty())
        sql += fmt::format(" {}", thread);
    if (!settings.mariadb && !channel.empty())
        sql += " FOR CHANNEL " + sql_string(channel);
    return sql + ';';
}

} // namespace

std::string start_replica_sql(const ServerSettings& settings, std::string_view channel,
                              std::string_view thread) {
    return replica_statement("START", settings, channel, thread);
}

std::string stop_replica_sql(const ServerSettings& settings, std::string_view channel,
                             std::string_view thread) {
    return replica_statement("STOP", settings, channel, thread);
}

std::string change_server_id_sql(const ServerSettings& settings, std::uint32_t new_id) {
    return fmt::format("{}\nSET GLOBAL server_id = {}; -- also in its option file\n{}",
                       settings.mariadb ? "STOP ALL SLAVES;" : stop_replica_sql(settings, ""), new_id,
                       settings.mariadb ? "START ALL SLAVES;" : start_replica_sql(settings, ""));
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
