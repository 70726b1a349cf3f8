#pragma once

#include "models/binlog/table_definition.h"
#include "models/mysql/connection.h"

namespace relaylens::mysql {

struct CatalogTable {
    std::shared_ptr<const binlog::TableDefinition> definition;
    /// When it was created or last rebuilt, to the second. Not every engine says.
    std::optional<WallTime> built_at;
};

/// The table as it is now. Empty if there is none, or if the account may not see it.
std::optional<CatalogTable> describe_table(Connection& connection, std::string_view schema,
                                           std::string_view name);

struct Trigger {
    std::string name;
    std::string action; ///< "insert", "update" or "delete", as binlog::action_name spells them.
};

/// A foreign key that changes its own table's rows when those of the table it refers to change.
struct Cascade {
    std::string name;
    std::string child_table; ///< "shop.items"
    bool on_delete = false;
    bool on_update = false;
    std::vector<std::string> parent_columns;
};

/// What else happens when a table's rows change. A list is absent if the account cannot see it, which the
/// server does not tell from an empty one.
struct SideEffects {
    std::optional<std::vector<Trigger>> triggers;
    std::optional<std::vector<Cascade>> cascades;
};

SideEffects side_effects_of(Connection& connection, std::string_view schema, std::string_view name);

} // namespace relaylens::mysql
