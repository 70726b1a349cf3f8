#pragma once

#include "models/schema/catalog.h"

namespace relaylens::recovery {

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
    schema::Columns referred; ///< An update of other columns has no effect.

    bool operator==(const CascadeOrigin&) const = default;
};

/// From however far up. Throws ServerError.
std::vector<CascadeOrigin> cascade_origins(mysql::Connection& connection, const sql::TableName& table);

} // namespace relaylens::recovery
