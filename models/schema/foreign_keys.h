#pragma once

#include "models/schema/catalog.h"

namespace relaylens::schema {

struct ForeignKey {
    /// What becomes of the child's rows. SET DEFAULT counts as SetNull, and NO ACTION as Restrict.
    enum class Rule : std::uint8_t { Unknown, Restrict, Cascade, SetNull };

    std::string name;
    TableName child, parent;
    std::vector<std::string> child_columns, parent_columns;
    Rule on_delete = Rule::Unknown;
    Rule on_update = Rule::Unknown;

    /// Whether the child's rows change with their parent.
    bool cascades_delete() const { return on_delete != Rule::Restrict; }
    bool cascades_update() const { return on_update != Rule::Restrict; }
};

// Both throw ServerError.

/// The table's own. A table that is missing or out of sight is an error.
std::vector<ForeignKey> foreign_keys_of(mysql::Connection& connection, const TableName& child);
/// Those of the tables that the account may see, without their rules. SideEffectCatalog has all, given
/// PROCESS.
std::vector<ForeignKey> foreign_keys_to(mysql::Connection& connection, const TableName& parent);

} // namespace relaylens::schema
