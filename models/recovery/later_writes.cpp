#include "models/recovery/later_writes.h"

#include "models/log/index/hashing.h"

#include <ranges>

namespace relaylens::recovery {
namespace {

using binlog::RowAction;
using binlog::Value;

/// Where a partial `image` lacks a column, `rest` has it. Two rows with one hash would give a false conflict,
/// or miss one that the script then finds.
std::uint64_t identity_of(const SqlTable& table, std::span<const Value> image,
                          std::span<const Value> rest = {}) {
    const std::hash<std::string_view> hash_of;
    std::uint64_t hash = hash_of(table.name);
    const auto add = [&](std::size_t index) {
        const Value& value = image[index].absent() && !rest.empty() ? rest[index] : image[index];
        hash = log::mixed(hash, value.null() ? 0 : hash_of(value.data));
    };
    std::ranges::for_each(table.key, add);
    for (std::size_t index = 0; table.key.empty() && index < image.size(); ++index) {
        if (table.columns[index].writable)
            add(index);
    }
    return hash;
}

/// Without a key, a row that changes is not one that leaves its place to another.
bool gives_up_key(const SqlTable& table, const RowChange& change) {
    return change.action() == RowAction::Delete ||
           (change.action() == RowAction::Update &&
            std::ranges::any_of(table.key, [&](std::size_t index) { return change.changes(index); }));
}

} // namespace

LaterWrites::LaterWrites(std::size_t count) : row_of_(count), superseded_(count) {}

std::optional<LaterWrites::Index> LaterWrites::take_row(std::uint64_t identity) {
    const auto found = rows_.find(identity);
    return found == rows_.end() ? std::nullopt : std::optional(rows_.extract(found).mapped());
}

void LaterWrites::selected(std::size_t index, const SqlTable& table, const RowChange& change) {
    const auto self = static_cast<Index>(index);
    now_ = self + 1;
    row_of_[index] = self;
    if (!change.before.empty()) {
        const auto identity = identity_of(table, change.before);
        if (const auto earlier = take_row(identity)) {
            row_of_[index] = row_of_[*earlier];
            superseded_[*earlier] = true;
        }
        if (gives_up_key(table, change)) {
            Vacancy& vacancy = vacancies_[identity];
            vacancy.latest = self;
            vacancy.by_delete = change.after.empty();
        }
    }
    if (!change.after.empty())
        rows_.emplace(identity_of(table, change.after), self);
}

void LaterWrites::note_columns(RowWrites& writes, const SqlTable& table, const RowChange& change) const {
    for (std::size_t index = 0; index < change.after.size(); ++index) {
        if (!table.columns[index].writable || !change.changes(index))
            continue;
        auto known = std::ranges::find(writes.columns, index, &ColumnWrite::column);
        ColumnWrite& write = known != writes.columns.end() ? *known : writes.columns.emplace_back(index);
        write.time = now_;
        write.state = change.after[index].state;
        if (table.key.empty())
            write.data = change.after[index].data;
    }
}

void LaterWrites::other(const SqlTable& table, const RowChange& change,
                        const std::function<std::string()>& place) {
    const bool leaves = gives_up_key(table, change);
    const auto writes_of = [&](Index latest) -> RowWrites& {
        RowWrites& writes = writes_[row_of_[latest]];
        writes.place = place();
        return writes;
    };
    if (const auto row = change.before.empty() ? std::nullopt : take_row(identity_of(table, change.before))) {
        if (leaves) {
            writes_of(*row).gone = now_;
            // As after a REPLACE: without the selection, the row that had this key before would have gone.
            const auto key = identity_of(table, change.before);
            if (const auto vacancy = vacancies_.find(key);
                vacancy != vacancies_.end() && vacancy->second.by_delete && !table.key.empty()) {
                vacancy->second.taken = now_;
                taken_at_[key] = place();
            }
        } else {
            note_columns(writes_of(*row), table, change);
            rows_.emplace(identity_of(table, change.after, change.before), *row);
        }
    }
    if (change.after.empty() || !(change.before.empty() || leaves))
        return;
    const auto identity = identity_of(table, change.after, change.before);
    if (const auto vacancy = vacancies_.find(identity); vacancy != vacancies_.end()) {
        vacancy->second.taken = now_;
        taken_at_[identity] = place();
    }
    // Its key was free, so the row had gone unlogged, as by a cascade.
    if (const auto replaced = table.key.empty() ? std::nullopt : take_row(identity))
        writes_of(*replaced).gone = now_;
}

bool LaterWrites::is_latest(std::size_t index, const SqlTable& table, const RowChange& change) const {
    if (change.action() != RowAction::Delete)
        return !superseded_[index];
    const auto identity = identity_of(table, change.before);
    return vacancies_.at(identity).latest == index && !rows_.contains(identity);
}

void LaterWrites::found_otherwise(std::size_t index, bool row_exists) {
    found_otherwise_[static_cast<Index>(index)] = row_exists;
}

Overwritten LaterWrites::after(std::size_t index, const SqlTable& table, const RowChange& change) const {
    Overwritten later;
    if (const auto found = found_otherwise_.find(static_cast<Index>(index)); found != found_otherwise_.end())
        (!found->second ? later.gone : change.after.empty() ? later.displaced : later.differs) = true;
    if (!taken_at_.empty() && gives_up_key(table, change)) {
        const auto identity = identity_of(table, change.before);
        if (vacancies_.at(identity).taken > index) {
            later.displaced = true;
            later.place = taken_at_.at(identity);
        }
    }
    const auto found = writes_.find(row_of_[index]);
    if (found == writes_.end())
        return later;
    const RowWrites& writes = found->second;
    later.gone |= writes.gone > index;
    for (const ColumnWrite& write : writes.columns) {
        if (write.time > index)
            later.columns[write.column] = {&table.table->columns[write.column], write.state, write.data};
    }
    if (writes.gone > index || !later.columns.empty())
        later.place = writes.place;
    return later;
}

} // namespace relaylens::recovery
