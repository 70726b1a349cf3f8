#pragma once

#include "models/recovery/cascade_checks.h"
#include "models/recovery/guarded_rows.h"
#include "models/recovery/trigger_checks.h"

namespace relaylens::recovery {

/// Writes the steps that take back each selected change, and gathers what must be checked before them.
class UndoSteps {
public:
    UndoSteps(const ScriptOptions& options, ScriptGuard& guard, GuardedRows& rows, TriggerChecks& triggers,
              CascadeChecks& cascades)
        : options_(options), guard_(guard), rows_(rows), triggers_(triggers), cascades_(cascades) {}

    /// Takes each selected change, as logged, before any is written.
    void selected(const ScriptTable& table, const RowChange& change);
    /// Newest first. Throws Inexact.
    void write(TextBuffer& out, const ChangeSpool::Entry& entry, std::size_t index,
               const LaterWrites& writes);

    /// It may be empty.
    void add_check(std::string check);
    /// What must come before the steps, in this order.
    std::vector<std::string> first_statements() const;
    std::vector<std::string> checks() const;

private:
    /// What the script does to one table.
    struct Use {
        const ScriptTable* table = nullptr;
        std::set<binlog::RowAction> actions;
        std::set<std::size_t> written; ///< Only without a definition.
        bool searched_for_children = false;
    };

    RowContext context_of(const ChangeSpool::Entry& entry, std::size_t index, const LaterWrites& later) const;
    bool others_depend_on(const ScriptTable& table, const RowChange& undo) const;
    void write_change(TextBuffer& out, const ScriptTable& table, const RowChange& undo, RowContext context);
    void write_back(TextBuffer& out, const ScriptTable& table, std::span<const binlog::Value> row,
                    const RowContext& context);
    void write_search_for_children(TextBuffer& out, const ScriptTable& table,
                                   std::span<const binlog::Value> row);
    void use(const ScriptTable& table, const RowChange& undo);

    const ScriptOptions& options_;
    ScriptGuard& guard_;
    GuardedRows& rows_;
    TriggerChecks& triggers_;
    CascadeChecks& cascades_;
    std::map<std::uint32_t, Use> uses_;
    std::vector<std::string> checks_;
    // Only under Conflicts::Keep.
    std::unordered_set<const ScriptTable*> with_inserts_or_deletes_;
    std::unordered_set<std::uint64_t> inserted_contents_;
};

} // namespace relaylens::recovery
