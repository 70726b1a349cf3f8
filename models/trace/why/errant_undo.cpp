#include "models/trace/why/errant_undo.h"

#include "models/recovery/catalog_checks.h"
#include "models/recovery/drift/side_effects.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>
#include <ranges>

namespace relaylens::trace {
namespace {

using recovery::Inexact;

constexpr std::size_t max_rows_undone = 10'000;

/// An undo would then take the replica away from its source, not back to it.
void require_source_disagrees(mysql::Connection& source, std::span<const recovery::RowRepair> repairs) {
    const recovery::SqlTable& table = *repairs.front().table;
    std::vector<std::string> conditions;
    for (const recovery::RowRepair& repair : repairs) {
        if (!repair.present.empty())
            conditions.push_back(exact_condition(table, repair.present));
    }
    try {
        if (std::ranges::all_of(select_rows(source, table, conditions),
                                &std::vector<recovery::SqlRow>::empty))
            return;
    } catch (const mysql::ServerError& error) {
        if (error.code() == ER_BAD_DB_ERROR || error.code() == ER_NO_SUCH_TABLE)
            return;
        throw;
    }
    throw Inexact(
        fmt::format("its source now has a row of {} as they left it", printable(table.table->full_name())));
}

} // namespace

void ErrantUndo::row(TextBuffer&, const binlog::Transaction&, const binlog::RowsEvent& event,
                     const binlog::Row& changed) {
    if (!refusal_.empty())
        return;
    try {
        if (repairs_.size() + 1 == max_rows_undone)
            throw Inexact("they are too many to show here. Use relaylens events --format undo-sql");
        const auto table = !repairs_.empty() && repairs_.back().table->table.get() == event.table
                               ? repairs_.back().table
                               : std::make_shared<const recovery::SqlTable>(*event.shared_table);
        if (!recovery::is_whole(*table, changed.before) || !recovery::is_whole(*table, changed.after))
            throw Inexact("the log has only a part of a row, as binlog_row_image was not FULL");
        if (table->key.empty())
            throw Inexact(fmt::format("{} has no known key, so nothing tells their rows from the source's",
                                      printable(table->table->full_name())));
        recovery::RowRepair repair{table, logged_row(*table, changed.after),
                                   logged_row(*table, changed.before)};
        if (repair.present != repair.wanted)
            repairs_.push_back(std::move(repair));
    } catch (const Error& failure) {
        refusal_ = failure.what();
    }
}

void ErrantUndo::statement(TextBuffer&, const binlog::Transaction&, const binlog::Statement& logged) {
    if (refusal_.empty() && logged.query.kind != binlog::QueryKind::Savepoint)
        refusal_ = "a statement is logged without the rows that it changed";
}

void ErrantUndo::end(TextBuffer&, const binlog::Transaction&, binlog::Outcome outcome) {
    if (refusal_.empty() && outcome != binlog::Outcome::Committed)
        refusal_ = "one of them was not committed";
}

std::string ErrantUndo::script(const replication::ServerStatus& status, mysql::Connection& replica,
                               mysql::Connection* source) const {
    if (!refusal_.empty() || repairs_.empty())
        throw Inexact(refusal_.empty() ? "they left every row as it was" : refusal_);
    std::map<std::string_view, std::vector<recovery::RowRepair>> by_table;
    for (const recovery::RowRepair& repair : repairs_)
        by_table[repair.table->name].push_back(repair);

    recovery::RepairScript script(status);
    // Once it is promoted, they are errant no longer.
    if (status.read_only)
        script.require("@@read_only NOT IN ('0', 'OFF')", "the server is no longer read-only. Ask again");
    std::vector<recovery::ParentChange> made;
    for (const auto& repairs : by_table | std::views::values) {
        require_no_triggers(replica, repairs);
        if (source)
            require_source_disagrees(*source, repairs);
        auto& change = made.emplace_back(repairs.front().table->table.get());
        change.deletes =
            std::ranges::any_of(repairs, &recovery::SqlRow::empty, &recovery::RowRepair::present);
    }
    // What they deleted by a cascade is not in the log, and would stay deleted.
    if (std::ranges::any_of(made, &recovery::ParentChange::deletes))
        script.require(recovery::cascade_check(made) + " IS NULL",
                       "an errant DELETE may have cascaded, which this account cannot rule out");
    script.change_rows(repairs_ | std::views::reverse | std::ranges::to<std::vector>());
    return script.finish();
}

} // namespace relaylens::trace
