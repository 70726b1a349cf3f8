#pragma once

#include "models/schema/schema_activity.h"

#include <set>

namespace relaylens::schema {

/// Finds DDL that a server's statistics show after some time, and its binlog lacks, as with sql_log_bin = 0.
/// It reads the binlog only if they show any. Calls throw as BinlogReader does.
class UnloggedDdl {
public:
    /// `connection` is to `server`, and must outlive it.
    UnloggedDdl(mysql::Connection& connection, mysql::ConnectionOptions server, WallTime since,
                std::stop_token stop);

    /// Any that may have altered, renamed or replaced one of `tables`.
    std::optional<ObservedDdl> on_any_of(const std::set<sql::TableName>& tables);
    /// Any that has a digest, and may have dropped a foreign key.
    std::optional<ObservedDdl> dropping_foreign_key();

private:
    bool is_unlogged(const ObservedDdl& ddl);

    mysql::Connection& connection_;
    mysql::ConnectionOptions server_;
    WallTime since_;
    std::stop_token stop_;
    SchemaActivity activity_;
    ServerHistory history_;
    std::optional<LogPosition> start_;
};

} // namespace relaylens::schema
