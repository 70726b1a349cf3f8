#include "models/report/sql/checks.h"

#include "models/base/text.h"
#include "models/report/sql/literal.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::report {
namespace {

constexpr std::size_t max_cautions = 100;

bool changes_any(const SqlTable& table, const RowChange& change, const std::vector<std::string>& names) {
    for (std::size_t index = 0; index < change.after.size(); ++index) {
        const auto is_this = [&](const std::string& name) {
            return equals_ignoring_case(name, table.table->columns[index].name);
        };
        if (change.changes(index) && std::ranges::any_of(names, is_this))
            return true;
    }
    return false;
}

} // namespace

void Cautions::add(std::string_view caution) {
    if (all_.size() > max_cautions)
        return;
    if (auto text = printable(caution); !std::ranges::contains(all_, text))
        all_.push_back(all_.size() < max_cautions ? std::move(text) : "More cautions are left out.");
}

std::vector<std::string> Cautions::take_new() {
    return {all_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, all_.size())), all_.end()};
}

const mysql::SideEffects& SideEffectChecks::look_up(const SqlTable& table) {
    if (!source_) {
        cautions_.add(fmt::format(
            "Unchecked: generated columns{}. The log does not show them; add --schema-from SERVER.",
            undo_ ? ", triggers and foreign-key cascades" : " and triggers"));
        return effects_[{}];
    }
    const auto name = table.table->full_name();
    if (!table.table->definition)
        cautions_.add(
            fmt::format("Unchecked: generated columns of {}: {}.", name, table.table->definition_problem));
    if (const auto known = effects_.find(table.name); known != effects_.end())
        return known->second;
    const auto& effects = effects_[table.name] = source_(*table.table);
    if (!effects.triggers)
        cautions_.add(
            fmt::format("Unchecked: triggers. The account needs TRIGGER on {}.* to see them.", table.schema));
    if (undo_ && !effects.cascades)
        cautions_.add(fmt::format(
            "Unchecked: foreign-key cascades. The account needs SELECT on {}.* to see them.", table.schema));
    return effects;
}

void SideEffectChecks::check(const SqlTable& table, const mysql::SideEffects& effects,
                             const RowChange& change, std::uint16_t rows_flags) {
    if (effects.triggers) {
        for (const auto& trigger : *effects.triggers)
            check_trigger(table, trigger.name, trigger.action, change);
    }
    for (const auto& trigger : own_triggers_) {
        if (equals_ignoring_case(trigger.table, table.table->name) &&
            equals_ignoring_case(trigger.schema, table.table->schema))
            check_trigger(table, trigger.name, trigger.action, change);
    }
    if (undo_ && effects.cascades && (rows_flags & binlog::rows_flag::no_foreign_key_checks) == 0) {
        for (const auto& cascade : *effects.cascades)
            check_undone_cascade(table, cascade, change,
                                 (rows_flags & binlog::rows_flag::cascades_logged) != 0);
    }
}

void SideEffectChecks::follow_ddl(std::string_view sql, std::string_view default_schema) {
    if (const auto change = capture::trigger_change_in(sql, default_schema))
        return follow_trigger(*change);
    using Effect = capture::SchemaChange::Effect;
    const auto changes = capture::schema_changes_in(sql, default_schema);
    for (std::size_t index = 0; index < changes.size(); ++index) {
        const auto is_its = [&](const capture::TriggerChange& trigger) {
            return changes[index].concerns(trigger.schema, trigger.table);
        };
        if (changes[index].effect == Effect::Drops) {
            std::erase_if(own_triggers_, is_its);
        } else if (changes[index].effect == Effect::Alters && index + 1 < changes.size()) {
            // A rename comes as the old name and then the new, and takes the triggers along.
            for (auto& trigger : own_triggers_) {
                if (is_its(trigger))
                    trigger.table = changes[index + 1].table;
            }
            ++index;
        }
    }
}

void SideEffectChecks::follow_trigger(const capture::TriggerChange& change) {
    const auto replaced = std::erase_if(own_triggers_, [&](const capture::TriggerChange& trigger) {
        return trigger.name == change.name && trigger.schema == change.schema;
    });
    if (!change.table.empty())
        own_triggers_.push_back(change);
    else if (replaced == 0 && !effects_.empty())
        cautions_.add(fmt::format("Unchecked: the trigger {}.{} may fire until the script drops it.",
                                  change.schema, change.name));
}

void SideEffectChecks::check_trigger(const SqlTable& table, std::string_view name, std::string_view action,
                                     const RowChange& change) {
    if (action == binlog::action_name(change.action()))
        report(fmt::format("the trigger {} would fire for each {} on {}", name, action,
                           table.table->full_name()));
}

void SideEffectChecks::check_undone_cascade(const SqlTable& table, const mysql::Cascade& cascade,
                                            const RowChange& change, bool logged) {
    using enum binlog::RowAction;
    const auto action = change.action();
    if (action == Delete && cascade.on_delete) {
        cautions_.add(fmt::format("Deleting the rows that were inserted into {} cascades to any rows of {} "
                                  "that refer to them by now.",
                                  table.table->full_name(), cascade.child_table));
    }
    const bool cascaded = action == Insert ? cascade.on_delete
                                           : action == Update && cascade.on_update &&
                                                 changes_any(table, change, cascade.parent_columns);
    if (cascaded && logged) {
        cautions_.add(
            fmt::format("What cascaded from {} to {} is undone only as far as its rows are selected.",
                        table.table->full_name(), cascade.child_table));
    } else if (cascaded) {
        report(fmt::format("{} {} may have changed rows of {} through the foreign key {}, and the log does "
                           "not show such a cascade",
                           action == Insert ? "deleting from" : "updating", table.table->full_name(),
                           cascade.child_table, cascade.name));
    }
}

void SideEffectChecks::report(const std::string& hazard) {
    if (!overridden_)
        throw Inexact(printable(hazard) + ". Add --ignore-side-effects to get the script anyway");
    cautions_.add("Ignored: " + hazard + '.');
}

} // namespace relaylens::report
