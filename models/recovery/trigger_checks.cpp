#include "models/recovery/trigger_checks.h"

#include <fmt/format.h>

namespace relaylens::recovery {

bool TriggerChecks::check(const ScriptTable& table, binlog::RowAction action) {
    if (!checked_.insert({table.number, action}).second)
        return false;
    const binlog::Table& logged = *table.sql.table;
    const auto report = [&](const auto& trigger) {
        if (trigger.action == binlog::action_name(action))
            cautions_.hazard(fmt::format("the trigger {} would fire for each {} on {}", trigger.name,
                                         trigger.action, logged.full_name()));
    };
    std::ranges::for_each(table.effects.triggers, report);
    for (const auto& trigger : own_triggers_) {
        if (equals_ignoring_case(trigger.table, logged.name) &&
            equals_ignoring_case(trigger.schema, logged.schema))
            report(trigger);
    }
    return true;
}

void TriggerChecks::follow_ddl(const sql::StatementText& statement) {
    check_again();
    if (const auto change = sql::trigger_change_in(statement)) {
        std::erase_if(own_triggers_, [&](const sql::TriggerChange& trigger) {
            return trigger.name == change->name && trigger.schema == change->schema;
        });
        if (!change->table.empty())
            own_triggers_.push_back(*change);
        return;
    }
    using Effect = sql::SchemaChange::Effect;
    const auto changes = sql::schema_changes_in(statement);
    for (std::size_t index = 0; index < changes.size(); ++index) {
        const auto is_its = [&](const sql::TriggerChange& trigger) {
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

} // namespace relaylens::recovery
