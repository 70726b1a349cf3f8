#pragma once

#include "models/schema/foreign_keys.h"

#include <map>

namespace relaylens::schema {

/// What else happens when a table's rows change.
struct SideEffects {
    /// Those that the account may see. The server does not tell whether there are more.
    std::vector<Trigger> triggers;
    /// All that refer to the table, from any schema. Absent if the account lacks PROCESS.
    std::optional<std::vector<ForeignKey>> foreign_keys;
};

/// Asks once for all foreign keys, and for the triggers of a whole schema, and knows nothing of later
/// changes.
class SideEffectCatalog {
public:
    /// `connection` must outlive it.
    explicit SideEffectCatalog(mysql::Connection& connection);

    SideEffects of(const TableName& table);

private:
    using TriggersByTable = std::map<std::string, std::vector<Trigger>>;

    void read_foreign_keys();
    std::string key_of(std::string_view name) const;

    mysql::Connection& connection_;
    bool ignores_case_ = false;
    bool names_are_encoded_ = false;
    /// By the table that they refer to.
    std::optional<std::map<std::string, std::vector<ForeignKey>>> foreign_keys_;
    std::map<std::string, TriggersByTable> triggers_;
};

} // namespace relaylens::schema
