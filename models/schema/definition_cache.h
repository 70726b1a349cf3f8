#pragma once

#include "models/schema/catalog.h"
#include "models/schema/kept_connection.h"
#include "models/schema/schema_activity.h"

namespace relaylens::schema {

struct DescribedTable {
    Definition definition; ///< Null if the account sees no such table.
    /// Taken after `definition`, so it includes whatever made the table what it is.
    std::shared_ptr<const SchemaActivity> activity;
    std::string grant; ///< Without a definition, what may bring it into sight.
};

/// A server's present definitions. It asks again for a transaction that is newer than what it has.
class DefinitionCache {
public:
    /// `connection` must outlive it. `reads_own_log` says that the transactions come from that server.
    DefinitionCache(KeptConnection& connection, bool reads_own_log, Binlogs binlogs)
        : connection_(connection), reads_own_log_(reads_own_log), binlogs_(binlogs) {}

    /// Throws ServerError.
    const DescribedTable& describe(const TableName& table, const binlog::Transaction& transaction);

private:
    struct Neighbours {
        std::size_t asked = 0;
        std::optional<std::vector<std::string>> left;
    };

    bool covers(const SchemaActivity& activity, const binlog::Transaction& transaction) const;
    std::shared_ptr<const SchemaActivity> activity_of(mysql::Connection& connection) const;
    void forget_unseen_tables();
    void describe_ahead(const TableName& table);

    KeptConnection& connection_;
    bool reads_own_log_;
    Binlogs binlogs_;
    std::map<TableName, DescribedTable> described_;
    std::map<std::string, Neighbours> neighbours_; ///< By schema.
};

} // namespace relaylens::schema
