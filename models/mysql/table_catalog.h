#pragma once

#include "models/binlog/table_definition.h"
#include "models/mysql/connection.h"

#include <map>
#include <span>

namespace relaylens::mysql {

struct CatalogTable {
    std::shared_ptr<const binlog::TableDefinition> definition;
    /// When it was created or last rebuilt, to the second. Not every engine says.
    std::optional<WallTime> built_at;
};

/// Those of `names` that are there, as they are now, by the server's spelling. It takes one round trip.
std::map<std::string, CatalogTable> describe_tables(Connection& connection, std::string_view schema,
                                                    std::span<const std::string> names);
std::vector<std::string> list_tables(Connection& connection, std::string_view schema);

/// The table as it is now. Empty if there is none, or if the account may not see it.
std::optional<CatalogTable> describe_table(Connection& connection, std::string_view schema,
                                           std::string_view name);

/// Whether the account may see the columns of any table but the server's own, or could if there were one.
bool sees_tables(Connection& connection);
/// The GRANT that shows the connection's account the tables of `schema`.
std::string grant_to_see(Connection& connection, std::string_view schema);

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

/// To find the keys that refer to one table, a server goes through all of its tables. So this asks once for
/// all, and for the triggers of a whole schema, and knows nothing of later changes.
class SideEffectCatalog {
public:
    /// `connection` must outlive it.
    explicit SideEffectCatalog(Connection& connection);

    SideEffects of(std::string_view schema, std::string_view name);

private:
    struct Schema {
        bool may_see_triggers = false;
        bool may_see_keys = false;
        std::map<std::string, std::vector<Trigger>> triggers;
    };

    std::string key_of(std::string_view name) const;
    const Schema& schema_named(std::string_view schema);

    Connection& connection_;
    bool ignores_case_ = false;
    /// By the schema and the table that they refer to.
    std::map<std::pair<std::string, std::string>, std::vector<Row>> referring_columns_;
    std::map<std::string, Schema> schemas_;
};

} // namespace relaylens::mysql
