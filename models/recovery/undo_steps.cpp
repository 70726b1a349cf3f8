#include "models/recovery/undo_steps.h"

#include "models/log/index/hashing.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>

#include <ranges>

namespace relaylens::recovery {
namespace {

using binlog::RowAction;
using binlog::Value;

/// Equal for a row and its copy under another key.
std::uint64_t content_of(const ScriptTable& table, std::span<const Value> row) {
    std::uint64_t hash = table.number;
    for (std::size_t index = 0; index < row.size(); ++index) {
        if (table.sql.columns[index].writable && !std::ranges::contains(table.sql.key, index))
            hash = log::mixed(hash, std::hash<std::string_view>()(row[index].data));
    }
    return hash;
}

/// An UPDATE or DELETE of a row whose columns others have written since.
struct AdaptedChange {
    std::vector<Value> before, after;

    AdaptedChange(const SqlTable& table, const RowChange& undo, const Overwritten& later, bool overwrites)
        : before(std::from_range, undo.before), after(std::from_range, undo.after) {
        for (const auto& [index, latest] : later.columns) {
            if (!after.empty() && !(overwrites && undo.changes(index)))
                after[index].state = Value::State::Absent;
            // Without a key, the row is found by what it has become.
            if (table.key.empty())
                before[index] = latest;
        }
        // The later write has renewed these too, even if to the same second.
        for (std::size_t index = 0; index < after.size(); ++index) {
            if (table.columns[index].updates_itself && !overwrites)
                after[index].state = Value::State::Absent;
        }
    }
};

} // namespace

void UndoSteps::selected(const ScriptTable& table, const RowChange& change) {
    if (options_.conflicts != Conflicts::Keep || options_.ignore_side_effects ||
        change.action() == RowAction::Update)
        return;
    with_inserts_or_deletes_.insert(&table);
    if (change.action() == RowAction::Insert)
        inserted_contents_.insert(content_of(table, change.after));
}

/// To leave out one row of a move would delete its only copy; of a family, give children to a stranger or
/// take them from their parent. Such ties need no foreign key.
bool UndoSteps::others_depend_on(const ScriptTable& table, const RowChange& undo) const {
    if (undo.action() == RowAction::Update || with_inserts_or_deletes_.empty())
        return false;
    if (with_inserts_or_deletes_.size() > 1)
        return true;
    const auto is_its_own = [&](const schema::ForeignKey& key) {
        return key.child.full_name() == table.sql.table->full_name();
    };
    return undo.action() == RowAction::Insert &&
           (inserted_contents_.contains(content_of(table, undo.after)) ||
            (table.effects.foreign_keys && std::ranges::any_of(*table.effects.foreign_keys, is_its_own)));
}

RowContext UndoSteps::context_of(const ChangeSpool::Entry& entry, std::size_t index,
                                 const LaterWrites& later) const {
    // If a logged cascade of an UPDATE is let through, its rows are undone one by one.
    const bool undoes_cascade = options_.ignore_side_effects && entry.action == RowAction::Update &&
                                (entry.rows_flags & binlog::rows_flag::cascades_logged) != 0;
    return {.rows_flags = entry.rows_flags,
            .foreign_key_checks = !was_unchecked(entry.action, entry.rows_flags) && !undoes_cascade,
            .row = later.first_of_row(index),
            .more_follow = later.first_of_row(index) != index,
            .must_be_made = others_depend_on(*entry.table, entry.change.reversed())};
}

void UndoSteps::write(TextBuffer& out, const ChangeSpool::Entry& entry, std::size_t index,
                      const LaterWrites& writes) {
    const ScriptTable& table = *entry.table;
    const Overwritten later = writes.after(index, table.sql, entry.change);
    const RowContext context = context_of(entry, index, writes);
    const bool overwrites = options_.conflicts == Conflicts::Overwrite;
    const RowChange undo = entry.change.reversed();
    const auto action = undo.action();

    const bool deletes_what_changed =
        action == RowAction::Delete && (later.differs || !later.columns.empty());
    if (context.must_be_made && (later.displaced || (deletes_what_changed && !later.gone)))
        throw Inexact(
            fmt::format("a row of {} must stay as it is now, and other selected rows may belong with it. "
                        "Undoing only those could lose data. Leave them out too, with --filter",
                        printable(table.sql.table->full_name())));
    if (later.gone || later.displaced) {
        if (!overwrites || (action == RowAction::Delete && table.sql.key.empty()))
            return rows_.leave_row(out, context);
        if (action != RowAction::Delete && (later.gone || action == RowAction::Insert))
            return write_back(out, table, undo.after, context);
    }
    if (later.columns.empty() || action == RowAction::Insert)
        return write_change(out, table, undo, context);
    if (overwrites || action == RowAction::Update) {
        const AdaptedChange adapted(table.sql, undo, later, overwrites);
        write_change(out, table, {adapted.before, adapted.after}, context);
    }
}

void UndoSteps::write_change(TextBuffer& out, const ScriptTable& table, const RowChange& undo,
                             RowContext context) {
    const auto is_set = [&](std::size_t index) {
        return table.sql.columns[index].writable && undo.changes(index);
    };
    if (undo.action() == RowAction::Update &&
        std::ranges::none_of(std::views::iota(0UZ, undo.after.size()), is_set))
        return;
    use(table, undo);
    if (undo.action() == RowAction::Delete && !options_.ignore_side_effects &&
        (context.foreign_key_checks || options_.conflicts != Conflicts::Overwrite) &&
        cascades_.may_have_children(table)) {
        write_search_for_children(out, table, undo.before);
        context.requirement = "@rl_referred = 0";
    }
    rows_.write(out, table.sql, undo, context);
}

/// Makes the row what it was, in place of any that has its key.
void UndoSteps::write_back(TextBuffer& out, const ScriptTable& table, std::span<const Value> row,
                           const RowContext& context) {
    use(table, {{}, row});
    if (table.sql.key.empty())
        return rows_.write(out, table.sql, {{}, row}, context);
    use(table, {row, row});
    cascades_.sets_all_columns(table);
    rows_.write_upsert(out, table.sql, row, context);
}

/// The foreign keys are those that the script's account sees when it runs, so the query is made then.
void UndoSteps::write_search_for_children(TextBuffer& out, const ScriptTable& table,
                                          std::span<const Value> row) {
    const auto test = rows_.statements().row_test(table.sql, row);
    if (test.empty())
        throw Inexact("a row without a key cannot be searched for rows that refer to it");
    uses_.at(table.number).searched_for_children = true;
    out.append(fmt::format("SET @rl_referred = NULL, @rl_query = CONCAT(@rl_children_{}, ", table.number));
    write_text_literal(out, " WHERE " + test + " FOR UPDATE");
    out.append("); PREPARE rl_query FROM @rl_query; EXECUTE rl_query; ");
    guard_.stop_if(out,
                   options_.conflicts == Conflicts::Keep
                       ? "IF(@rl_referred IS NULL, 'the search for rows that refer to its row failed', NULL)"
                       : "IF(@rl_referred = 0, NULL, 'other rows refer to the row that it would delete')");
}

void UndoSteps::use(const ScriptTable& table, const RowChange& undo) {
    Use& used = uses_.try_emplace(table.number, &table).first->second;
    if (used.actions.insert(undo.action()).second)
        triggers_.check(table, undo.action());
    for (std::size_t index = 0; !table.sql.table->definition && index < undo.after.size(); ++index) {
        if (table.sql.columns[index].writable && (undo.before.empty() || undo.changes(index)))
            used.written.insert(index);
    }
}

void UndoSteps::add_check(std::string check) {
    if (!check.empty())
        checks_.push_back(std::move(check));
}

std::vector<std::string> UndoSteps::first_statements() const {
    std::vector<std::string> statements;
    for (const Use& used : uses_ | std::views::values) {
        const binlog::Table& logged = *used.table->sql.table;
        statements.push_back(lock_definition(logged));
        if (used.searched_for_children)
            statements.push_back(
                fmt::format("SET @rl_children_{} = {}", used.table->number, referrers_query(logged)));
    }
    return statements;
}

std::vector<std::string> UndoSteps::checks() const {
    std::vector<std::string> checks;
    for (const Use& used : uses_ | std::views::values) {
        const binlog::Table& logged = *used.table->sql.table;
        if (!options_.trust_schema)
            checks.push_back(columns_check(logged, writable_columns(used.table->sql)));
        if (!used.written.empty())
            checks.push_back(generated_check(logged, std::vector(std::from_range, used.written)));
        if (options_.ignore_side_effects)
            continue;
        checks.push_back(engine_check(logged));
        for (const RowAction action : used.actions)
            checks.push_back(trigger_check(logged, action));
    }
    checks.append_range(checks_);
    if (!options_.ignore_side_effects) {
        checks.append_range(cascades_.script_checks());
        checks.emplace_back("IF(CONCAT(@@read_only) IN ('0', 'OFF'), NULL, 'this server is read-only. Run an "
                            "undo on the source')");
    }
    return checks;
}

} // namespace relaylens::recovery
