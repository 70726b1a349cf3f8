#pragma once

#include "models/log/browse/listing.h"
#include "models/log/browse/outline.h"
#include "models/log/filter/filter.h"

namespace relaylens::log {

/// Keeps the transactions with a change that matches `filter`. It reads only those that the index cannot
/// decide, on all cores. Empty for an empty filter. `definitions` may be null.
TransactionFilter transaction_filter_for(const Filter& filter, std::shared_ptr<const TransactionIndex> index,
                                         std::shared_ptr<binlog::DefinitionSource> definitions);

/// The first change of a transaction that matches `filter`.
std::optional<ChangePlace> first_match(const TransactionSource& source, const Filter& filter,
                                       const std::stop_token& stop);

/// The row, DDL or statement-format write that has `number` others before it in its transaction.
std::optional<ChangePlace> numbered_change(const TransactionSource& source, std::uint64_t number,
                                           const std::stop_token& stop);

} // namespace relaylens::log
