#pragma once

#include "models/log/filter/filter.h"
#include "models/log/index/transaction_index.h"
#include "models/platform/io/files.h"
#include "models/recovery/script.h"
#include "models/schema/server_schema.h"

namespace relaylens::report {

enum class ExtractFormat { Json, Csv, Sql, UndoSql };

/// Changes picked from an indexed log.
struct Extract {
    /// Counted over all rows of the transactions.
    struct Rows {
        std::uint64_t first = 0, count = 0;
    };

    std::shared_ptr<const log::TransactionIndex> index;
    std::shared_ptr<schema::ServerSchema> schema; ///< May be null.
    /// In any order. Asked for when writing, as there may be millions.
    std::function<std::vector<log::TransactionNumber>()> transactions;
    log::Filter filter;
    /// Only these rows, and no statement that changes data.
    std::optional<Rows> rows;
    recovery::Conflicts conflicts = recovery::Conflicts::Refuse;
};

/// Writes what `relaylens events` would for those changes. Returns what a script's reader is warned of.
/// Throws Error, as when no exact script can be made.
std::vector<std::string> write_extract(const Extract& extract, ExtractFormat format, const WriteBytes& output,
                                       const std::stop_token& stop);

} // namespace relaylens::report
