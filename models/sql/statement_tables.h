#pragma once

#include "models/sql/statement_text.h"
#include "models/sql/table_name.h"

#include <optional>
#include <string_view>
#include <vector>

namespace relaylens::sql {

/// What one DDL statement does to one table.
struct SchemaChange {
    enum class Effect {
        Keeps,  ///< Creates or rebuilds it, or changes neither its columns nor its primary key.
        Alters, ///< May change those, or gives the table another name, or the name another table.
        Drops,
    };

    Effect effect = Effect::Keeps;
    std::string schema;
    std::string table; ///< Empty for all tables of the schema.
    /// It removes or brings in rows that the log does not show, as TRUNCATE and EXCHANGE PARTITION do.
    bool moves_rows = false;
    /// It may end a foreign key from this table to another.
    bool drops_foreign_key = false;
    /// It makes the table anew.
    bool creates = false;

    /// Letter case is ignored, as some servers do.
    bool concerns(std::string_view other_schema, std::string_view other_table) const;
    bool operator==(const SchemaChange&) const = default;
};

/// Of a statement that a server has accepted. An ALTER counts as altering unless it is known not to.
std::vector<SchemaChange> schema_changes_in(const StatementText& statement);

/// The tables that DDL is about, or that an INSERT, REPLACE, UPDATE, DELETE or LOAD writes to; for one with
/// a join, all that it joins. A statement on a whole schema gives that with an empty name.
std::vector<TableName> tables_changed_by(const StatementText& statement);

/// A CREATE TRIGGER, or with no `table` and `action` a DROP TRIGGER.
struct TriggerChange {
    std::string schema;
    std::string name;
    std::string table;
    std::string action; ///< As binlog::action_name spells it.
};

std::optional<TriggerChange> trigger_change_in(const StatementText& statement);

} // namespace relaylens::sql
