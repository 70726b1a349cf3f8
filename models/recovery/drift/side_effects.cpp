#include "models/recovery/drift/side_effects.h"

#include "models/base/sql_quoting.h"
#include "models/recovery/catalog_checks.h"
#include "models/recovery/literal.h"
#include "models/schema/foreign_keys.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::recovery {
namespace {

/// Whether `other` has a row whose columns `theirs` are those of `row` at `ours`. Empty if that is not known.
std::optional<bool> has_match(mysql::Connection& replica, const sql::TableName& other,
                              const std::vector<std::string>& theirs, const SqlRow& row,
                              const Columns& ours) {
    if (ours.empty() || !has_values(row, ours, true))
        return std::nullopt;
    std::vector<std::string> terms;
    for (const auto& [name, column] : std::views::zip(theirs, ours))
        terms.push_back(fmt::format("{} = {}", sql_name(name), row[column].literal));
    try {
        return !replica
                    .query(fmt::format("SELECT 1 FROM {}.{} WHERE {} LIMIT 1", sql_name(other.schema),
                                       sql_name(other.name), fmt::join(terms, " AND ")))
                    .rows.empty();
    } catch (const mysql::ServerError& error) {
        if (!error.access_denied())
            throw;
        return std::nullopt;
    }
}

bool touches(const RowRepair& repair, const Columns& columns) {
    const Columns changed = repair.changed_columns();
    return changed.empty() || std::ranges::find_first_of(columns, changed) != columns.end();
}

void require_no_orphans(mysql::Connection& replica, std::span<const RowRepair> repairs) {
    const binlog::Table& table = *repairs.front().table->table;
    const sql::TableName name{table.schema, table.name};
    for (const auto& key : schema::foreign_keys_of(replica, name)) {
        const Columns ours = schema::places_of(key.child_columns, table.columns);
        for (const auto& repair : repairs) {
            if (key.parent != name && touches(repair, ours) &&
                has_match(replica, key.parent, key.parent_columns, repair.wanted, ours) == false)
                throw Inexact(
                    fmt::format("the row's parent in {} is missing too", printable(key.parent.full_name())));
        }
    }
    if (std::ranges::all_of(repairs, &SqlRow::empty, &RowRepair::present))
        return;
    for (const auto& key : schema::foreign_keys_to(replica, name)) {
        const Columns ours = schema::places_of(key.parent_columns, table.columns);
        for (const auto& repair : repairs) {
            if (touches(repair, ours) &&
                has_match(replica, key.child, key.child_columns, repair.present, ours) == true)
                throw Inexact(fmt::format("rows of {} refer to a row that would be {}",
                                          printable(key.child.full_name()),
                                          repair.wanted.empty() ? "deleted" : "changed"));
        }
    }
}

} // namespace

void require_no_side_effects(mysql::Connection& replica, std::span<const RowRepair> repairs) {
    require_no_triggers(replica, repairs);
    require_no_orphans(replica, repairs);
}

void require_no_triggers(mysql::Connection& replica, std::span<const RowRepair> repairs) {
    const binlog::Table& table = *repairs.front().table->table;
    if (const auto fault = replica.query_value("SELECT " + engine_check(table)); !fault.empty())
        throw Inexact(fault);
    for (const auto& trigger : schema::triggers_of(replica, {table.schema, table.name})) {
        if (std::ranges::any_of(repairs, [&](const RowRepair& repair) {
                return trigger.action == binlog::action_name(repair.action());
            }))
            throw Inexact(fmt::format("the trigger {} would fire", printable(trigger.name)));
    }
}

} // namespace relaylens::recovery
