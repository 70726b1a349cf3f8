#pragma once

#include "models/binlog/transaction.h"
#include "models/mysql/binlog_files.h"

namespace relaylens::mysql {

/// What a server can tell, at one moment, of whether its tables have changed since some transaction.
struct SchemaActivity {
    WallTime now;
    /// A time since which it has altered, renamed and dropped no table, if its statistics show one.
    std::optional<WallTime> unaltered_since;
    std::uint32_t server_id = 0;
    gtid::GtidSet executed;
    gtid::MariadbPosition mariadb_executed;
    /// Empty if they cannot be listed.
    std::vector<LogFile> binlogs;
    std::string binlog_problem;

    /// Whether it ran that transaction, or others from the same origin.
    bool shares_history(const binlog::Transaction& transaction) const;
    /// Unknown for an anonymous transaction, and for an origin that it has nothing from.
    std::optional<bool> has_executed(const binlog::TransactionId& id) const;
};

/// Listing them needs the lock that every commit takes.
enum class Binlogs { Listed, Omitted };

SchemaActivity schema_activity(Connection& connection, Binlogs binlogs = Binlogs::Listed);

} // namespace relaylens::mysql
