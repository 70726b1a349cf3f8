#include "models/trace/why/conflicting_rows.h"

#include "models/base/text.h"
#include "models/recovery/drift/sql_row.h"
#include "models/recovery/row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::trace {
namespace {

using binlog::RowAction;
using replication::ApplierFault;
using Key = std::vector<std::size_t>;
using Side = std::optional<std::string> Field::*;

/// As an error quotes a key: "7-2027". Empty if a part is not there.
std::optional<std::string> entry_of(const Change& change, const Key& key, Side side) {
    std::vector<std::string_view> parts;
    for (const auto column : key) {
        if (column >= change.fields.size() || !(change.fields[column].*side))
            return std::nullopt;
        parts.emplace_back(*(change.fields[column].*side));
    }
    return key.empty() ? std::nullopt : std::optional(fmt::to_string(fmt::join(parts, "-")));
}

Side side_of(const Conflict& conflict) {
    return conflict.duplicate ? &Field::after : &Field::before;
}

/// MySQL 8.0 puts the table before the name of a key.
std::string_view index_name(const ApplierFault& fault, const binlog::Table& table) {
    const std::string_view index = fault.index;
    return index.substr(index.starts_with(table.name + '.') ? table.name.size() + 1 : 0);
}

/// " WHERE ...". Empty if the image lacks a part of the key, or has NULL there, which collides with nothing.
std::string condition_on(recovery::SqlTable& table, const Key& key, std::span<const binlog::Value> image) {
    if (key.empty() || image.empty() || std::ranges::any_of(key, [&](std::size_t column) {
            return image[column].state != binlog::Value::State::Present;
        }))
        return {};
    table.key = key;
    TextBuffer text;
    recovery::RowStatements().write_where(text, table, image);
    return std::string(text.view());
}

struct Probes {
    std::vector<Conflict> suspected;
    std::string sql; ///< A SELECT for each.
};

Probes plan_probes(const Excerpt& excerpt, const ApplierFault& fault, recovery::SqlTable table,
                   const Key& primary, std::span<const Key> others) {
    const auto columns = table.columns | std::views::transform([](const recovery::SqlTable::Column& column) {
                             return column.writable ? fmt::format("LEFT({}, 200)", column.name) : "'…'";
                         });
    const auto select = fmt::format("SELECT {} FROM {}", fmt::join(columns, ", "), table.name);
    Probes probes;
    std::set<std::string> touched; // What the transaction has changed by then, the replica cannot show.
    binlog::RowReader reader;
    for (std::size_t index = 0; index < excerpt.changes.size(); ++index) {
        const Change& change = excerpt.changes[index];
        if (!is_of_failing_table(change, fault) || (change.after_gap && !change.in_failing_event))
            continue;
        const binlog::Row& row = change.row->read(reader);
        const auto consider = [&](const Key& key, bool duplicate, bool worth_asking) {
            auto condition = condition_on(table, key, duplicate ? row.after : row.before);
            if (!condition.empty() && touched.insert(condition).second && worth_asking) {
                probes.suspected.push_back({index, duplicate, key});
                probes.sql += fmt::format("{}{} LIMIT 1;", select, condition);
            }
        };
        consider(primary, false, true);
        consider(primary, true, true);
        for (const Key& key : others) {
            consider(key, false, false);
            // A partial image does not say whether the row had that value already.
            consider(key, true, row.before.empty() || recovery::is_whole(table, row.before));
        }
    }
    return probes;
}

} // namespace

bool is_of_failing_table(const Change& change, const ApplierFault& fault) {
    return change.row && equals_ignoring_case(change.row->table()->full_name(), fault.table);
}

std::optional<Conflict> conflict_named_by(const ApplierFault& fault, const Excerpt& excerpt) {
    const bool duplicate = fault.code == replication::duplicate_key_error;
    if (!duplicate && fault.code != replication::missing_row_error)
        return std::nullopt;
    const bool event_known = std::ranges::any_of(excerpt.changes, &Change::in_failing_event);
    if (!event_known && (!excerpt.whole || excerpt.changes.size() < excerpt.change_count()))
        return std::nullopt;
    std::vector<Conflict> fitting;
    for (std::size_t index = 0; index < excerpt.changes.size(); ++index) {
        const Change& change = excerpt.changes[index];
        if (!is_of_failing_table(change, fault) || change.in_failing_event != event_known ||
            change.row->action() == (duplicate ? RowAction::Delete : RowAction::Insert))
            continue;
        const binlog::Table& table = *change.row->table();
        const bool by_primary = !duplicate || index_name(fault, table) == "PRIMARY";
        fitting.push_back({index, duplicate, by_primary ? table.primary_key : Key()});
    }
    if (duplicate && fitting.size() > 1) {
        std::erase_if(fitting, [&, entry = printable(fault.entry)](const Conflict& conflict) {
            const Change& change = excerpt.changes[conflict.change];
            return conflict.key.empty() ? !std::ranges::contains(change.fields, entry, &Field::after)
                                        : entry_of(change, conflict.key, &Field::after) != entry;
        });
    }
    return fitting.size() == 1 ? std::optional(fitting.front()) : std::nullopt;
}

std::vector<Conflict> conflicts_on(mysql::Connection& replica, const ApplierFault& fault, Excerpt& excerpt) {
    const auto sample = std::ranges::find_if(
        excerpt.changes, [&](const Change& change) { return is_of_failing_table(change, fault); });
    if (sample == excerpt.changes.end())
        return {};
    const recovery::SqlTable table(sample->row->table());
    // Where the replica lacks the source's key, each look-up by it would read the whole table.
    Key primary;
    std::vector<Key> others;
    for (auto& [name, key] : schema::unique_keys(replica, *table.table)) {
        if (std::ranges::is_permutation(key, table.table->primary_key))
            primary = table.table->primary_key;
        else
            others.insert(name == index_name(fault, *table.table) ? others.begin() : others.end(), key);
    }
    const Probes probes = plan_probes(excerpt, fault, table, primary, others);
    if (probes.suspected.empty())
        return {};

    std::vector<Conflict> conflicts;
    std::set<mysql::Row> changed_by_then;
    const auto results = replica.query_all(probes.sql);
    for (const auto& [suspect, found] : std::views::zip(probes.suspected, results)) {
        if (!suspect.duplicate && !found.rows.empty())
            changed_by_then.insert(found.rows[0]);
        // A row that the transaction itself changes can be found under another spelling of its key, or by a
        // key that its image lacks. It is not in the way, and the transaction needs it.
        if (found.rows.empty() == suspect.duplicate ||
            (suspect.duplicate && changed_by_then.contains(found.rows[0])))
            continue;
        const bool known = !conflicts.empty() && conflicts.back().change == suspect.change;
        if (known && conflicts.back().duplicate)
            continue;
        conflicts.push_back(suspect);
        if (suspect.duplicate) {
            for (auto&& [field, cell] :
                 std::views::zip(excerpt.changes[suspect.change].fields, found.rows[0]))
                field.on_replica = printable(cell.value_or("NULL"));
        }
    }
    // Rows that were not kept may explain any of those after them, but not all: the applier did fail.
    const auto doubtful = [&](const Conflict& each) { return excerpt.changes[each.change].after_gap; };
    return conflicts.size() > 1 && std::ranges::any_of(conflicts, doubtful) ? std::vector<Conflict>()
                                                                            : conflicts;
}

std::string key_text(const Conflict& conflict, const Change& change) {
    std::vector<std::string> terms;
    for (const auto column : conflict.key) {
        const Field& field = change.fields[column];
        terms.push_back(fmt::format("{} = {}", field.column, (field.*side_of(conflict)).value_or("?")));
    }
    return terms.empty() ? change.subject : fmt::to_string(fmt::join(terms, ", "));
}

bool touches_same_key(const Conflict& conflict, const Change& change, const Change& other) {
    Key key = conflict.key;
    if (key.empty())
        key = std::views::iota(0UZ, change.fields.size()) | std::ranges::to<Key>();
    const auto entry = entry_of(change, key, side_of(conflict));
    return entry && other.table == change.table &&
           (entry_of(other, key, &Field::before) == entry || entry_of(other, key, &Field::after) == entry);
}

} // namespace relaylens::trace
