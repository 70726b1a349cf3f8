#include "tests/integration/recovery/support/excuses.h"

#include <algorithm>
#include <utility>

namespace relaylens::test::undo {
namespace {

std::string name_of(Conflict conflict) {
    return std::array{"a later write to the same column",
                      "a row was deleted since",
                      "an inserted row has changed since",
                      "a row without a key, or a key, has changed since",
                      "a later row has taken a key",
                      "a later write depends on the mistake by a unique or foreign key",
                      "only an ON UPDATE column has changed since"}[std::to_underlying(conflict)];
}

/// What undoing does to a table.
std::set<Operation> undoing(const ConflictRule& rule, TableNumber table, ConflictPolicy policy) {
    using enum Operation;
    if (policy == ConflictPolicy::Overwrite && !rule.conflicts().empty())
        return {Insert, Update, Delete};
    std::set<Operation> operations;
    for (const auto done : rule.operations().at(table))
        operations.insert(done == Insert ? Delete : done == Delete ? Insert : Update);
    return operations;
}

bool may_cascade(const ConflictRule& rule, TableNumber parent, const Table& child) {
    const auto& key = child.foreign_key;
    if (!key || key->parent != parent)
        return false;
    const auto cascades = [](const std::string& action) {
        return action == "CASCADE" || action == "SET NULL";
    };
    const auto& done = rule.operations().at(parent);
    return (cascades(key->on_delete) &&
            (done.contains(Operation::Insert) || done.contains(Operation::Delete))) ||
           (cascades(key->on_update) && std::ranges::any_of(key->parent_columns, [&](auto column) {
                return rule.updated(parent, column);
            }));
}

bool is_parent(TableNumber table, const std::vector<Table>& tables) {
    return std::ranges::any_of(
        tables, [&](const Table& child) { return child.foreign_key && child.foreign_key->parent == table; });
}

bool gave_up_unique_value(const ConflictRule& rule, TableNumber number, const Table& table) {
    const auto is_updated = [&](ColumnNumber column) { return rule.updated(number, column); };
    return rule.operations().at(number).contains(Operation::Delete) ||
           std::ranges::any_of(table.columns_of(Role::Key), is_updated) ||
           std::ranges::any_of(table.columns_of(Role::Unique), is_updated);
}

std::optional<std::string> excuse_of_conflicts(const ConflictRule& rule, ConflictPolicy policy) {
    for (const auto conflict : rule.conflicts()) {
        // No policy can set a constraint aside, nor overwrite a row that cannot be found.
        const bool constrains = conflict == Conflict::KeyTaken || conflict == Conflict::Constraint;
        const bool hides_row = conflict == Conflict::RowDeleted || conflict == Conflict::RowUnrecognisable;
        if (policy == ConflictPolicy::Refuse || constrains ||
            (policy == ConflictPolicy::Overwrite && hides_row))
            return "conflict: " + name_of(conflict);
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> excuse_for_refusal(const Story& story, const Circumstances& circumstances) {
    const auto& rule = story.rule();
    const auto& past = story.past();
    const auto any_table = [&](auto test) {
        return std::ranges::any_of(std::views::keys(rule.operations()), test);
    };
    const auto ever = [&](auto test) {
        return any_table([&](TableNumber table) {
            return std::ranges::any_of(past.versions,
                                       [&](const auto& tables) { return test(table, tables); });
        });
    };

    const auto is_undefined = [&](TableNumber table) {
        return circumstances.source == Source::FilesAlone ||
               !circumstances.readable_schemas.contains(story.schema().tables[table].schema);
    };

    if (!circumstances.names_in_log && any_table(is_undefined))
        return "column names are unknown";
    if (!circumstances.reader_replicates)
        return "Relaylens may not read the server's log";
    if (!circumstances.runner_sees_all || !circumstances.runner_may_write)
        return "the script's account lacks a privilege";
    if (ever([](TableNumber table, const auto& tables) { return !tables[table].transactional; }))
        return "a table has no transactions";
    if (any_table([&](TableNumber table) { return past.redefined.contains(table); }))
        return "later DDL changed a table";
    if (past.dropped_foreign_key)
        return "later DDL dropped a foreign key";
    if (ever([&](TableNumber table, const auto& tables) {
            return std::ranges::any_of(undoing(rule, table, circumstances.policy), [&](auto operation) {
                return tables[table].triggers.contains(operation);
            });
        }))
        return "a trigger would fire";
    if (ever([&](TableNumber table, const auto& tables) {
            return std::ranges::any_of(tables,
                                       [&](const Table& child) { return may_cascade(rule, table, child); });
        }))
        return "a foreign key may cascade";
    if (auto excuse = excuse_of_conflicts(rule, circumstances.policy))
        return excuse;
    const auto moves_rows = [](const auto& done) {
        return done.second.contains(Operation::Insert) || done.second.contains(Operation::Delete);
    };
    if (circumstances.policy == ConflictPolicy::Keep &&
        std::ranges::count_if(rule.operations(), moves_rows) > 1 &&
        std::ranges::any_of(rule.conflicts(), [](Conflict conflict) {
            return conflict != Conflict::SameColumn && conflict != Conflict::ClockOnly;
        }))
        return "conflict: a row that must stay may belong with rows of another table";
    if (rule.blocks_the_way_back())
        return "conflict: a later write rules out a state that the mistake passed through";
    // No log tells these two.
    if (ever([&](TableNumber table, const auto& tables) {
            return is_undefined(table) && !tables[table].columns_of(Role::Generated).empty();
        }))
        return "it is unknown which columns are generated";
    if (circumstances.source == Source::FilesAlone && ever([&](TableNumber table, const auto& tables) {
            return is_parent(table, tables) && gave_up_unique_value(rule, table, tables[table]);
        }))
        return "it is unknown whether a foreign key of that time cascaded";
    return std::nullopt;
}

} // namespace relaylens::test::undo
