#include "tests/integration/recovery/support/conflicts.h"

#include <algorithm>

namespace relaylens::test::undo {

void ConflictRule::add_mistake(const Step& step, bool is_replace) {
    // It may have written over the conflict.
    must_refuse_ = false;
    for (const auto& [id, change] : step.effect) {
        const auto& before = copies_of(step.before, id);
        const auto [place, is_first] = rows_.try_emplace(id, MistakenRow{.existed = !before.empty()});
        auto& row = place->second;
        for (const auto& version : before)
            versions_.emplace(id, version);
        operations_[id.table].insert(change.operation);
        if (change.operation == Operation::Update) {
            for (const auto column : std::views::keys(change.written))
                row.old_cells.try_emplace(column, before.front()[column]);
        }
        if (is_replace || (change.operation == Operation::Insert && !is_first)) {
            row.replaced = true;
            operations_[id.table] = {Operation::Insert, Operation::Update, Operation::Delete};
        }
    }
}

void ConflictRule::add_later_write(const Step& subject, const Step& oracle, const Rows& subject_now) {
    diverged_ |= subject.effect != oracle.effect;
    for (const auto& [id, change] : subject.effect) {
        const auto& there = copies_of(oracle.before, id);
        const auto& now = copies_of(subject_now, id);
        blocks_the_way_back_ |= now.empty()
                                    ? was_parent_of_a_version(id, copies_of(subject.before, id).front())
                                    : collides_with_a_version(id, now.front());
        if (rows_.contains(id))
            add_later_change(id, change, copies_of(subject.before, id), there);
        const bool only_here = there.empty() && rows_.contains(id);
        if ((!only_here && !oracle.effect.contains(id)) ||
            refers_to_mistaken_key(id, subject_now, oracle.before))
            conflicts_.insert(Conflict::Constraint);
    }
    if (!std::ranges::includes(std::views::keys(subject.effect), std::views::keys(oracle.effect)))
        conflicts_.insert(Conflict::Constraint);
}

void ConflictRule::add_later_change(RowId id, const RowChange& change, const Copies& here,
                                    const Copies& there) {
    const auto& table = schema_.tables[id.table];
    auto& row = rows_.at(id);
    row.written_later = true;
    row.later_columns.insert_range(std::views::keys(change.written));

    const auto is_key = [&](ColumnNumber column) { return table.columns[column].role == Role::Key; };
    if (!table.has_key() || row.replaced || std::ranges::any_of(std::views::keys(change.written), is_key)) {
        row.ambiguous = true;
        conflicts_.insert(Conflict::RowUnrecognisable);
    }
    if (change.operation == Operation::Delete) {
        conflicts_.insert(Conflict::RowDeleted);
        must_refuse_ |= here.size() == there.size() && here != there;
    } else if (!row.existed) {
        conflicts_.insert(Conflict::InsertedRowChanged);
        must_refuse_ |= change.operation == Operation::Update;
    } else if (change.operation == Operation::Update && here.size() == 1 && there.size() == 1) {
        for (const auto column : std::views::keys(change.written)) {
            if (!row.old_cells.contains(column))
                continue;
            const bool is_clock = table.columns[column].role == Role::Clock;
            conflicts_.insert(is_clock ? Conflict::ClockOnly : Conflict::SameColumn);
            must_refuse_ |= !is_clock && here.front()[column] != there.front()[column];
        }
    }
}

bool ConflictRule::collides_with_a_version(RowId id, const Row& row) const {
    const auto& table = schema_.tables[id.table];
    return std::ranges::any_of(versions_, [&](const auto& version) {
        const auto same_in = [&](Role role) {
            const auto columns = table.columns_of(role);
            return !columns.empty() && columns.back() < version.second.size() &&
                   !std::ranges::contains(cells_of(row, columns), "NULL") &&
                   cells_of(row, columns) == cells_of(version.second, columns);
        };
        return version.first.table == id.table && version.first != id &&
               (same_in(Role::Key) || same_in(Role::Unique));
    });
}

bool ConflictRule::was_parent_of_a_version(RowId id, const Row& row) const {
    return std::ranges::any_of(versions_, [&](const auto& version) {
        const auto& key = schema_.tables[version.first.table].foreign_key;
        return key && key->parent == id.table && key->columns.back() < version.second.size() &&
               cells_of(version.second, key->columns) == cells_of(row, key->parent_columns);
    });
}

bool ConflictRule::refers_to_mistaken_key(RowId id, const Rows& subject, const Rows& oracle) const {
    const auto& key = schema_.tables[id.table].foreign_key;
    if (!key || !subject.contains(id))
        return false;
    const auto reference = cells_of(subject.at(id).front(), key->columns);
    if (std::ranges::contains(reference, "NULL"))
        return false;
    return std::ranges::any_of(rows_, [&](const auto& mistaken) {
        const auto& [parent, row] = mistaken;
        const auto is_updated = [&](ColumnNumber column) { return row.old_cells.contains(column); };
        return parent.table == key->parent && subject.contains(parent) &&
               cells_of(subject.at(parent).front(), key->parent_columns) == reference &&
               (!oracle.contains(parent) || row.replaced ||
                std::ranges::any_of(key->parent_columns, is_updated));
    });
}

void ConflictRule::add_failure_on_oracle(std::string_view message, const Effect& on_subject) {
    diverged_ = true;
    const bool key_taken = message.contains("Duplicate entry") && !message.contains("serial_no");
    conflicts_.insert(key_taken ? Conflict::KeyTaken : Conflict::Constraint);
    if (key_taken)
        key_takers_.insert_range(std::views::keys(on_subject));
}

bool ConflictRule::updated(TableNumber table, ColumnNumber column) const {
    return std::ranges::any_of(rows_, [&](const auto& row) {
        return row.first.table == table && row.second.old_cells.contains(column);
    });
}

} // namespace relaylens::test::undo
