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

} // namespace relaylens::mysql
