#pragma once

#include "models/log/browse/node_detail.h"

// Filters that are made from what is on the screen.
namespace relaylens::log {

/// "table:shop.orders"
std::string table_term(const sql::TableName& table);
/// "row.id = 77310". Empty for a value that is not logged, or too long to be worth typing.
std::string value_term(const binlog::Table& table, std::size_t column, const ShownValue& value);

/// The terms for some columns of a row image. Empty if one of them is.
std::string key_terms(const binlog::Table& table, const std::vector<std::size_t>& columns,
                      std::span<const binlog::Value> image);

/// A filter for every change to the key that `row` has in `key_columns`. Throws Error if that is not logged.
std::string key_filter(const RowDetail& row, const std::vector<std::size_t>& key_columns);
/// The same with the keys that the row had earlier and got later, each limited to the stretch of log in which
/// the row held it. This reads every transaction that updates the table. Also throws Error if too many keys
/// change.
std::string row_history_filter(const TransactionSource& source, const ChangePlace& place,
                               const RowDetail& row, const std::vector<std::size_t>& key_columns,
                               const std::stop_token& stop);

} // namespace relaylens::log
