#pragma once

#include "models/recovery/cautions.h"
#include "models/recovery/script_tables.h"
#include "models/sql/statement_tables.h"

#include <set>

namespace relaylens::recovery {

/// The log holds what triggers did, so none may fire again.
class TriggerChecks {
public:
    explicit TriggerChecks(Cautions& cautions) : cautions_(cautions) {}

    /// Reports a trigger that is known to fire. Returns whether the script has yet to check for others.
    bool check(const ScriptTable& table, binlog::RowAction action);
    /// After text with such checks has been dropped.
    void check_again() { checked_.clear(); }

    /// Takes note of the triggers that the script's own DDL makes and drops, which no server need show.
    void follow_ddl(const sql::StatementText& statement);

private:
    Cautions& cautions_;
    std::vector<sql::TriggerChange> own_triggers_;
    std::set<std::pair<std::uint32_t, binlog::RowAction>> checked_;
};

} // namespace relaylens::recovery
