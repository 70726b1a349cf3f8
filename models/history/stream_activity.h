#pragma once

#include "models/base/time.h"
#include "models/sql/statement_text.h"

#include <optional>
#include <vector>

// What an open stream saw, kept so that a spike can be explained after its binlog is gone.
namespace relaylens::history {

/// The totals of one table in one minute. Of several reports on the same minute, the fullest is kept.
struct TableWrites {
    WallTime minute;
    std::string schema;
    std::string table;
    std::int64_t transactions = 0;
    std::int64_t inserted = 0;
    std::int64_t updated = 0;
    std::int64_t deleted = 0;
    std::int64_t bytes = 0;

    bool operator==(const TableWrites&) const = default;
};

/// Reporting one twice does no harm.
struct NotableTransaction {
    WallTime time; ///< Of its commit.
    std::string file;
    std::int64_t position = 0;
    std::string gtid;
    std::string kind;                ///< Why it is notable: "large", "long" or "ddl".
    std::vector<std::string> tables; ///< As schema.table.
    std::optional<std::int64_t> rows;
    std::int64_t bytes = 0;
    std::optional<Duration> duration;
    std::string statement; ///< Its literals are masked before it is stored.
    sql::Mode sql_mode;    ///< For that masking. It is not stored.

    bool operator==(const NotableTransaction&) const = default;
};

struct StreamActivity {
    std::string identity; ///< Of the server whose binlog it is, as in replication::Server.
    std::vector<TableWrites> tables;
    std::vector<NotableTransaction> transactions;

    bool operator==(const StreamActivity&) const = default;
};

} // namespace relaylens::history
