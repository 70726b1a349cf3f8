#pragma once

#include "models/recovery/table.h"
#include "models/schema/catalog.h"

// Rows from a binlog and rows from a SELECT, spelled alike so that they can be compared and written.
namespace relaylens::recovery {

using schema::Columns;

struct SqlValue {
    std::string literal;   ///< Empty if the image lacks the value, or if no literal is exact.
    std::string json_text; ///< One document has many literals, so this is what is compared.

    std::string_view identity() const { return json_text.empty() ? literal : json_text; }
    bool is_null() const { return literal == "NULL"; }
    bool operator==(const SqlValue& other) const { return identity() == other.identity(); }
};

/// A value for each column of its table. Empty for no row.
using SqlRow = std::vector<SqlValue>;

/// One row as it is, and as it should be.
struct RowRepair {
    std::shared_ptr<const SqlTable> table;
    SqlRow present;
    SqlRow wanted;
    /// Without a key: how many rows now have the values of the one to insert or delete.
    std::int64_t copies = 0;

    binlog::RowAction action() const;
    /// Those that an UPDATE changes.
    Columns changed_columns() const;
};

/// Whether it has all these values. With `as_key`, none may be NULL, which collides with nothing.
bool has_values(const SqlRow& row, const Columns& columns, bool as_key = false);
/// Equal for rows that have the very same values there.
std::string identity_of(const SqlRow& row, const Columns& columns);
/// Throws Inexact if the row has none.
const std::string& literal_of(const SqlTable& table, const SqlRow& row, std::size_t column);

/// With `only`, the other columns are left out.
SqlRow logged_row(const SqlTable& table, std::span<const binlog::Value> image, const Columns* only = nullptr);
/// The rows that meet each of `conditions`, in one round trip. The session's time zone must be UTC.
std::vector<std::vector<SqlRow>> select_rows(mysql::Connection& connection, const SqlTable& table,
                                             std::span<const std::string> conditions);

/// Compares as an index does, to which 'a' may be 'A'.
std::string key_condition(const SqlTable& table, const SqlRow& row, const Columns& key);
/// Holds only for the very values of `row`.
std::string exact_condition(const SqlTable& table, const SqlRow& row);

} // namespace relaylens::recovery
