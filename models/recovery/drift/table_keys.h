#pragma once

#include "models/mysql/unique_keys.h"
#include "models/recovery/drift/sql_row.h"
#include "models/sql/table_name.h"

// A table's unique and foreign keys on one server. Calls throw ServerError.
namespace relaylens::trace {

using mysql::places_of;
using mysql::unique_keys;

struct Reference {
    std::string name;
    sql::TableName child, parent;
    std::vector<std::string> child_columns, parent_columns;
};

/// The table's own foreign keys.
std::vector<Reference> references_from(mysql::Connection& connection, const sql::TableName& child);
/// Those of other tables, as far as the account may see them.
std::vector<Reference> references_to(mysql::Connection& connection, const sql::TableName& parent);

/// What a change to an ancestor can do to a table's rows by cascades, which most servers do not log.
struct CascadeEffect {
    bool deletes = false;
    bool updates = false;

    CascadeEffect operator|(CascadeEffect other) const {
        return {deletes || other.deletes, updates || other.updates};
    }
    bool operator==(const CascadeEffect&) const = default;
};

struct CascadeOrigin {
    sql::TableName table;
    CascadeEffect of_delete;
    CascadeEffect of_update;
    Columns referred; ///< An update of other columns has no effect.

    bool operator==(const CascadeOrigin&) const = default;
};

/// From however far up.
std::vector<CascadeOrigin> cascade_origins(mysql::Connection& connection, const sql::TableName& table);

} // namespace relaylens::trace
