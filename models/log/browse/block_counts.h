#pragma once

#include "models/log/browse/workload_summary.h"

#include <map>

namespace relaylens::log {

/// What one block has of a transaction.
struct TransactionPart {
    WallTime time;
    std::uint64_t bytes = 0;
    std::uint64_t rows = 0; ///< That the filter selects.
    std::uint64_t unselected_rows = 0;
    TransactionClock clock;
    std::optional<std::size_t> first_table; ///< An index into the tables of its block.
    bool has_statement = false, has_ddl = false;
    bool continues = false; ///< It began in an earlier block.
    bool ends = false;
    bool may_rank = false; ///< Then it has an entry in `BlockCounts::candidates`.
};

struct BlockCounts {
    struct Statement {
        std::size_t part = 0;
        bool ddl = false;
        WorkloadSummary::Statement shown;
    };

    std::uint64_t events = 0, bytes = 0, statements = 0, ddl = 0, incidents = 0, unknown_events = 0;
    binlog::RowCounter rows;
    std::map<sql::TableName, std::uint64_t> statements_by_table;
    std::vector<TransactionPart> parts;
    std::vector<binlog::Transaction> candidates;
    std::vector<Statement> ddl_and_unsafe;
    ChangedKeys keys;

    void clear() {
        events = bytes = statements = ddl = incidents = unknown_events = 0;
        rows.clear();
        statements_by_table.clear();
        parts.clear();
        candidates.clear();
        ddl_and_unsafe.clear();
        keys.clear();
    }
};

} // namespace relaylens::log
