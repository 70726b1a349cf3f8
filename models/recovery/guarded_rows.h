#pragma once

#include "models/recovery/guard.h"
#include "models/recovery/row.h"
#include "models/recovery/script.h"

#include <unordered_set>

namespace relaylens::recovery {

/// The settings that differ from row to row.
struct RowMode {
    bool lenient = false;
    bool foreign_key_checks = true;
    bool constraint_checks = true; ///< Only MariaDB can switch them off, so `assignments` leaves it out.

    bool operator==(const RowMode&) const = default;
    std::string assignments() const;
};

/// How one change is to be made.
struct RowContext {
    std::uint16_t rows_flags = 0; ///< Of its event.
    bool foreign_key_checks = true;
    std::string_view prefix;      ///< Of its statement.
    std::string_view requirement; ///< One more condition.
    /// For an undo: what tells the row from others, and whether further changes to it follow in the script.
    std::size_t row = 0;
    bool more_follow = false;
    bool must_be_made = false; ///< Even under Conflicts::Keep.
};

/// Writes changes to rows as steps of a script, which treat conflicts as chosen. Calls throw Inexact.
class GuardedRows {
public:
    GuardedRows(ScriptGuard& guard, Conflicts conflicts) : guard_(guard), conflicts_(conflicts) {}

    void write(TextBuffer& out, const SqlTable& table, const RowChange& change, const RowContext& context);
    /// Makes `row` the one with its key, whether or not there is one.
    void write_upsert(TextBuffer& out, const SqlTable& table, std::span<const binlog::Value> row,
                      const RowContext& context);
    /// For a change that is left out because its row is not there: those that follow must not find another.
    void leave_row(TextBuffer& out, const RowContext& context);

    void switch_to(TextBuffer& out, RowMode mode);
    /// After text that switched it has been dropped.
    void forget_mode() { mode_ = {}; }
    RowStatements& statements() { return statements_; }

private:
    void write_keeping(TextBuffer& out, const SqlTable& table, const RowChange& change,
                       const RowContext& context);
    void write_if_free(TextBuffer& out, const SqlTable& table, const RowChange& change,
                       const RowContext& context, std::string requirement);
    void switch_for(TextBuffer& out, const SqlTable& table, const RowChange& change,
                    const RowContext& context);
    std::string_view guard_text(std::string_view requirement);

    ScriptGuard& guard_;
    Conflicts conflicts_;
    RowStatements statements_;
    RowMode mode_;
    TextBuffer guard_text_;
    /// The rows for which the script has a variable.
    std::unordered_set<std::size_t> followed_rows_;
};

} // namespace relaylens::recovery
