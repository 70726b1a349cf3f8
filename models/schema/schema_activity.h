#pragma once

#include "models/schema/schema_history.h"

namespace relaylens::schema {

/// DDL as a server's own statistics show it, whether it was logged or not.
struct ObservedDdl {
    sql::SchemaChange change; ///< From a CREATE_TIME, only the table is known.
    /// It ended at some time from the one to the other.
    WallTime earliest, latest;
    /// How far the server may have rounded those up.
    Duration rounded_by{};

    bool is_after(WallTime time) const { return earliest - rounded_by > time; }
    /// Whether one of `logged` may be this very statement.
    bool is_among(const std::vector<LoggedChange>& logged) const;
};

/// What a server can tell, at one moment, of whether its tables have changed since some transaction.
struct SchemaActivity {
    WallTime now;
    /// A time since which it has altered, renamed and dropped no table, if its statistics show one.
    std::optional<WallTime> unaltered_since;
    /// The last run of each ALTER, RENAME and DROP that performance_schema has a digest of.
    std::vector<ObservedDdl> digests;
    std::uint32_t server_id = 0;
    gtid::GtidSet executed;
    gtid::MariadbPosition mariadb_executed;
    /// Empty if they cannot be listed.
    std::vector<mysql::BinlogFile> binlogs;
    std::string binlog_problem;

    /// Whether it ran that transaction, or others from the same origin.
    bool shares_history(const binlog::Transaction& transaction) const;
    /// Unknown for an anonymous transaction, and for an origin that it has nothing from.
    std::optional<bool> has_executed(const binlog::TransactionId& id) const;
};

/// Listing them needs the lock that every commit takes.
enum class Binlogs { Listed, Omitted };

SchemaActivity schema_activity(mysql::Connection& connection, Binlogs binlogs = Binlogs::Listed);

/// Whatever may have changed the table's columns, or given its name to another. `definition` may be null.
/// Both sources are needed: MySQL 8 keeps the CREATE_TIME of a table that is renamed, and MariaDB keeps no
/// digests by default.
std::vector<ObservedDdl> observed_ddl_on(const sql::TableName& table,
                                         const binlog::TableDefinition* definition,
                                         const SchemaActivity& activity);

} // namespace relaylens::schema
