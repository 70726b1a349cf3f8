#pragma once

#include "models/schema/definition_cache.h"
#include "models/schema/log_origin.h"

namespace relaylens::schema {

/// Why a definition is not to be used.
class OutdatedDefinition : public Error {
public:
    using Error::Error;
};

/// Searches the logs at hand for DDL that lies between a transaction and the present definition of its table.
class DefinitionCheck {
public:
    /// `request` must outlive it.
    DefinitionCheck(const SchemaRequest& request, std::stop_token stop);

    /// Throws OutdatedDefinition unless the definition is the one that `transaction` saw, and another Error
    /// if that cannot be told.
    void check(const TableName& table, const binlog::Transaction& transaction,
               const DescribedTable& described);

private:
    struct Sighting {
        LoggedChange logged;
        bool later = false;
    };

    void check_own_log(const TableName& table, const binlog::Transaction& transaction,
                       const DescribedTable& described);
    void check_other_log(const TableName& table, const binlog::Transaction& transaction,
                         const DescribedTable& described);
    void require_no_later_change(const TableName& table, const binlog::Transaction& transaction) const;
    std::vector<Sighting> changes_beside(const TableName& table, const binlog::Transaction& transaction);
    LogPosition start_of_search(WallTime time);
    std::optional<ObservedDdl> unlogged_ddl(const TableName& table, const binlog::Transaction& transaction,
                                            const DescribedTable& described) const;
    void require_no_unlogged_ddl(const TableName& table, const binlog::Transaction& transaction,
                                 const DescribedTable& described) const;

    const SchemaRequest& request_;
    std::stop_token stop_;
    LogOrigin origin_;
    std::optional<std::pair<WallTime, LogPosition>> located_;
    ServerHistory history_;
    // Of the log that the transactions come from, if that is another.
    std::optional<KeptConnection> source_;
    std::optional<ServerHistory> source_history_;
    std::optional<FileHistory> file_history_;
};

} // namespace relaylens::schema
