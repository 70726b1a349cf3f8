#pragma once

#include "models/recovery/json.h"
#include "models/recovery/table.h"

namespace relaylens::recovery {

/// What must hold, besides that its row is found, for a statement to change anything.
struct RowCondition {
    /// What the statement overwrites or deletes is as in the change's before image.
    bool as_before = false;
    bool sets_all = false;    ///< For an UPDATE. That includes its key, as 'a' finds 'A' too.
    bool key_is_free = false; ///< For an INSERT.
    std::string_view guard;   ///< One more condition. With it, the statement's line is left open.
};

/// Writes the INSERT, UPDATE or DELETE for one row.
class RowStatements {
public:
    /// One line. Throws Inexact.
    void write(TextBuffer& out, const SqlTable& table, const RowChange& change,
               const RowCondition& condition = {});

    /// What finds the row, by `table.key` if it can. Empty if that takes more than an expression.
    std::string row_test(const SqlTable& table, std::span<const binlog::Value> row);
    /// What finds a row that collides with `row` in a unique key. Empty if none can, or likewise.
    std::string key_test(const SqlTable& table, std::span<const std::size_t> key,
                         std::span<const binlog::Value> row);
    /// Whether what `change` overwrites or deletes is as in its before image. Empty likewise.
    std::string values_test(const SqlTable& table, const RowChange& change);

    /// Whether an UPDATE that finds its row as in the before image is sure to count it as changed.
    bool surely_changes(const SqlTable& table, const RowChange& change);

    /// " WHERE" and what finds the row by `table.key`. Throws Inexact.
    void write_where(TextBuffer& out, const SqlTable& table, std::span<const binlog::Value> row);

    /// An expression for a value of that column. Empty if it takes more than one. Throws Inexact.
    std::string literal(const SqlTable& table, std::size_t column, const binlog::Value& value);

    /// Whether strict SQL mode would reject what was stored.
    bool needs_lenient_mode(const SqlTable& table, const RowChange& change);

    std::string take_carrier_definitions() { return json_.take_carrier_definitions(); }

private:
    void write_statement(TextBuffer& out, const SqlTable& table, const RowChange& change,
                         const RowCondition& condition);
    void write_insert(TextBuffer& out, const SqlTable& table, std::span<const binlog::Value> row,
                      const RowCondition& condition);
    void write_assignments(TextBuffer& out, const SqlTable& table, const RowChange& change, bool as_before,
                           bool sets_all);
    void write_key_test(TextBuffer& out, const SqlTable& table, std::span<const std::size_t> key,
                        std::span<const binlog::Value> row);
    void write_row_test(TextBuffer& out, const SqlTable& table, std::span<const binlog::Value> row);
    void write_values_test(TextBuffer& out, const SqlTable& table, const RowChange& change);
    std::string as_expression(const SqlTable& table, auto write);
    void write_equality(TextBuffer& out, const SqlTable::Column& column, const binlog::Value& value);
    void write_identity(TextBuffer& out, const SqlTable::Column& column, const binlog::Value& value);
    void write_sameness(TextBuffer& out, const SqlTable::Column& column, const binlog::Value& value);
    void write_value(TextBuffer& out, const SqlTable::Column& column, const binlog::Value& value);
    void write_string(TextBuffer& out, const binlog::Value& value);

    JsonExpressions json_;
    TextBuffer draft_;
    std::string scratch_;
};

} // namespace relaylens::recovery
