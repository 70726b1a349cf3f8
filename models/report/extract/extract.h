#pragma once

#include "models/base/files.h"
#include "models/capture/filter/filter.h"
#include "models/capture/index/transaction_index.h"
#include "models/capture/server_schema.h"
#include "models/report/sql/script.h"

namespace relaylens::report {

enum class ExtractFormat { Json, Csv, Sql, UndoSql };

/// Changes picked from an indexed log.
struct Extract {
    /// Counted over all rows of the transactions.
    struct Rows {
        std::uint64_t first = 0, count = 0;
    };

    std::shared_ptr<const capture::TransactionIndex> index;
    std::shared_ptr<capture::ServerSchema> schema; ///< May be null.
    /// In any order. Asked for when writing, as there may be millions.
    std::function<std::vector<capture::Serial>()> transactions;
    capture::Filter filter;
    /// Only these rows, and no statement that changes data.
    std::optional<Rows> rows;
    Conflicts conflicts = Conflicts::Refuse;
};

/// Writes what `relaylens events` would for those changes. Returns what a script's reader is warned of.
/// Throws Error, as when no exact script can be made.
std::vector<std::string> write_extract(const Extract& extract, ExtractFormat format, const WriteBytes& output,
                                       const std::stop_token& stop);

} // namespace relaylens::report
