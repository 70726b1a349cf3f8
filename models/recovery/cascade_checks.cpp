#include "models/recovery/cascade_checks.h"

#include "models/recovery/script_writer.h"

#include <fmt/format.h>

namespace relaylens::recovery {
namespace {

using binlog::RowAction;

/// What the log itself says of the foreign keys of that time. MariaDB maps each table that a cascade could
/// reach.
bool may_have_cascaded_unlogged(const binlog::RowsEvent& event) {
    if ((event.flags & binlog::rows_flag::cascades_logged) != 0)
        return false;
    return event.table->written_by_mariadb ? event.statement_maps > 1 : is_marked_as_parent(*event.table);
}

std::span<const schema::ForeignKey> known_keys(const ScriptTable& table) {
    return table.effects.foreign_keys ? *table.effects.foreign_keys : std::span<const schema::ForeignKey>();
}

} // namespace

/// MySQL 9.6 marks the rows of a cascade as unchecked too. They come before their parent, so undone they
/// follow it.
bool was_unchecked(RowAction logged, std::uint16_t rows_flags) {
    return (rows_flags & binlog::rows_flag::no_foreign_key_checks) != 0 &&
           (logged == RowAction::Insert || (rows_flags & binlog::rows_flag::cascades_logged) == 0);
}

CascadeChecks::Parent& CascadeChecks::parent(const ScriptTable& table) {
    return parents_.try_emplace(table.number, &table).first->second;
}

void CascadeChecks::report_cascade(const ScriptTable& table, std::string_view doing,
                                   const schema::ForeignKey& key) {
    cautions_.hazard(fmt::format("{} {} may have changed rows of {} through the foreign key {}, and such a "
                                 "cascade cannot be undone",
                                 doing, table.sql.table->full_name(), key.child.full_name(), key.name));
}

void CascadeChecks::selected(const ScriptTable& table, const binlog::RowsEvent& event,
                             const RowChange& change, const binlog::Transaction& transaction) {
    Parent& seen = parent(table);
    const auto action = change.action();
    if (action == RowAction::Insert) {
        seen.deleted_from = true;
        seen.marked |= event.table->written_by_mariadb || is_marked_as_parent(*event.table);
    }
    if (action == RowAction::Insert || was_unchecked(event.action, event.flags))
        return;
    const bool doubtful = may_have_cascaded_unlogged(event);
    if (action == RowAction::Delete) {
        const auto keys = known_keys(table);
        if (const auto key = std::ranges::find_if(keys, &schema::ForeignKey::cascades_delete);
            key != keys.end() && (event.flags & binlog::rows_flag::cascades_logged) == 0)
            report_cascade(table, "deleting from", *key);
        if (doubtful && seen.doubtful_delete.empty())
            seen.doubtful_delete = place_of(transaction);
        return;
    }
    for (std::size_t index = 0; index < change.after.size(); ++index) {
        if (!change.changes(index))
            continue;
        if (doubtful && seen.doubtful_columns.insert(index).second && seen.doubtful_update.empty())
            seen.doubtful_update = place_of(transaction);
        if (!seen.updated.insert(index).second)
            continue;
        const auto is_this = [&](const std::string& name) {
            return equals_ignoring_case(name, event.table->columns[index].name);
        };
        for (const auto& key : known_keys(table)) {
            if (key.cascades_update() && std::ranges::any_of(key.parent_columns, is_this))
                report_cascade(table, "updating", key);
        }
    }
}

void CascadeChecks::sets_all_columns(const ScriptTable& table) {
    for (std::size_t index = 0; index < table.sql.columns.size(); ++index) {
        // Only a key of text can be equal and yet change.
        if (!std::ranges::contains(table.sql.key, index) ||
            table.sql.table->columns[index].kind == binlog::ValueKind::String)
            parent(table).updated.insert(index);
    }
}

bool CascadeChecks::has_doubts() const {
    return std::ranges::any_of(parents_, [](const auto& entry) {
        return !entry.second.doubtful_delete.empty() || !entry.second.doubtful_columns.empty();
    });
}

void CascadeChecks::judge_the_past(const LaterLog& later, std::string& place) {
    const bool dropped = !later.foreign_key_dropped_at.empty();
    for (const auto& [number, seen] : parents_) {
        const ScriptTable& table = *seen.table;
        if (!dropped && later.reaches_present && table.effects.foreign_keys)
            continue;
        const auto report = [&](const std::string& where, std::string_view doing) {
            place = where;
            cautions_.hazard(
                fmt::format(
                    "{} {} may have cascaded through a foreign key, which the log does not show, and {}",
                    doing, table.sql.table->full_name(),
                    dropped ? "one may have been dropped later, at " + later.foreign_key_dropped_at
                            : "the foreign keys of that time are unknown"),
                dropped                 ? ""
                : later.reaches_present ? "Grant the account PROCESS"
                                        : "Give --schema-from a server whose binlog goes on from this log");
        };
        if (!seen.doubtful_delete.empty())
            report(seen.doubtful_delete, "deleting from");
        if (std::ranges::any_of(table.sql.key,
                                [&](std::size_t index) { return seen.doubtful_columns.contains(index); }))
            report(seen.doubtful_update, "changing the key of");
        // A key that is still there is found by the script's other checks. The index of one that has gone
        // stays.
        if (!seen.doubtful_columns.empty())
            checks_of_the_past_.push_back(unindexed_check(change_to(seen, seen.doubtful_columns), !dropped));
    }
}

bool CascadeChecks::may_have_children(const ScriptTable& table) const {
    return table.effects.foreign_keys ? !table.effects.foreign_keys->empty()
                                      : parents_.at(table.number).marked;
}

ParentChange CascadeChecks::change_to(const Parent& parent, const std::set<std::size_t>& columns) {
    ParentChange change{.table = parent.table->sql.table.get()};
    for (const std::size_t index : columns)
        change.columns.push_back(change.table->columns[index].name);
    return change;
}

std::vector<std::string> CascadeChecks::script_checks() const {
    auto checks = checks_of_the_past_;
    std::vector<ParentChange> changes;
    bool searches_for_children = false;
    for (const auto& [number, seen] : parents_) {
        auto change = change_to(seen, seen.updated);
        change.deletes = seen.deleted_from && !may_have_children(*seen.table);
        searches_for_children |= seen.deleted_from && !change.deletes;
        if (change.deletes || !change.columns.empty())
            changes.push_back(std::move(change));
    }
    if (!changes.empty())
        checks.push_back(cascade_check(changes));
    if (searches_for_children)
        checks.push_back(sees_all_keys_check());
    return checks;
}

} // namespace relaylens::recovery
