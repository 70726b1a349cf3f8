#include "tests/integration/recovery/support/expectations.h"

#include <algorithm>

namespace relaylens::test::undo {
namespace {

/// The rows of one tag that the mistake changed.
struct Case {
    const Table& table;
    const MistakenRow& mistake;
    const Copies& before;
    const Copies& after;
    const Copies& oracle;

    static bool holds(const Copies& copies, ColumnNumber column, const std::string& cell) {
        return std::ranges::any_of(copies, [&](const Row& row) { return row[column] == cell; });
    }

    template <typename Test>
    bool each_cell(Test is_right) const {
        return std::ranges::all_of(after, [&](const Row& row) {
            return std::ranges::all_of(std::views::iota(0UZ, row.size()), [&](ColumnNumber column) {
                const auto role = table.columns[column].role;
                return role == Role::Generated || role == Role::Dropped || is_right(column, row[column]);
            });
        });
    }

    /// No later write is lost, and the rest is restored. What a key holds back may stay as it is.
    bool is_kept(bool held_back) const {
        if (after == oracle && (!oracle.empty() || before.empty() || !mistake.written_later))
            return true;
        const bool may_stay = held_back || mistake.ambiguous || (mistake.written_later && oracle.empty());
        if (before.size() > 1 || oracle.size() > 1)
            return may_stay && after.size() >= std::min(before.size(), oracle.size());
        if (after.size() != oracle.size() && !(may_stay && after.size() == before.size()))
            return false;
        if (after.empty())
            return before.empty();
        return each_cell([&](ColumnNumber column, const std::string& cell) {
            if (holds(oracle, column, cell))
                return true;
            if (mistake.later_columns.contains(column))
                return holds(before, column, cell);
            return may_stay && (holds(before, column, cell) || mistake.old_cells.contains(column));
        });
    }

    /// The mistake's columns are as before it, and the others as later writes left them.
    bool is_overwritten() const {
        if (mistake.ambiguous)
            return true;
        if (!mistake.written_later || !mistake.existed)
            return mistake.existed ? after == oracle : after.empty();
        const bool deleted_later = before.empty() && oracle.empty();
        if (after.size() != 1)
            return after.empty() && deleted_later;
        return each_cell([&](ColumnNumber column, const std::string& cell) {
            const auto old = mistake.old_cells.find(column);
            if (old == mistake.old_cells.end())
                return deleted_later || holds(oracle, column, cell);
            return cell == old->second ||
                   (table.columns[column].role == Role::Clock && holds(oracle, column, cell));
        });
    }
};

} // namespace

std::set<RowId> wrong_rows(const Schema& schema, const ConflictRule& rule, ConflictPolicy policy,
                           const Aftermath& rows) {
    if (policy == ConflictPolicy::Refuse || rule.conflicts().empty())
        return differing_rows(rows.after, rows.oracle);

    auto wrong = differing_rows(rows.after, rows.before);
    if (policy == ConflictPolicy::Overwrite)
        std::erase_if(wrong, [&](RowId id) { return rule.key_takers().contains(id); });
    const bool held_back =
        rule.conflicts().contains(Conflict::KeyTaken) || rule.conflicts().contains(Conflict::Constraint);
    for (const auto& [id, mistake] : rule.rows()) {
        const Case row{schema.tables[id.table], mistake, copies_of(rows.before, id),
                       copies_of(rows.after, id), copies_of(rows.oracle, id)};
        if (policy == ConflictPolicy::Keep ? row.is_kept(held_back) : row.is_overwritten())
            wrong.erase(id);
        else
            wrong.insert(id);
    }
    return wrong;
}

} // namespace relaylens::test::undo
