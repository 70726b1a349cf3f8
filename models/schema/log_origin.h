#pragma once

#include "models/schema/schema_activity.h"
#include "models/schema/server_schema.h"

#include <map>

namespace relaylens::schema {

/// Tells whether transactions are from the binlog of the server that describes their tables, where positions
/// then mean the same. Calls throw as BinlogReader does.
class LogOrigin {
public:
    /// `request` must outlive it.
    LogOrigin(const SchemaRequest& request, std::stop_token stop)
        : request_(request), stop_(std::move(stop)) {}

    /// Whether the server has a binlog, and the account may read it.
    bool may_search(const SchemaActivity& activity);
    bool is_own_file(const binlog::Transaction& transaction, const SchemaActivity& activity);

private:
    bool finds_file(const binlog::Transaction& transaction, const SchemaActivity& activity);

    const SchemaRequest& request_;
    std::stop_token stop_;
    /// When its oldest binlog was created. The inner one is empty if the account may not read binlogs.
    std::optional<std::optional<WallTime>> log_begins_;
    std::vector<std::filesystem::path> logs_;
    std::optional<bool> holds_log_;
    std::map<std::string, bool> own_files_;
};

} // namespace relaylens::schema
