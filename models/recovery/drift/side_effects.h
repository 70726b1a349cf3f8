#pragma once

#include "models/recovery/drift/sql_row.h"

namespace relaylens::recovery {

/// Throws Inexact if `repairs`, which are of one table, would fire a trigger, cascade, make an
/// orphan or be impossible to roll back. It goes by what the account may see: the script checks again when it
/// runs.
void require_no_side_effects(mysql::Connection& replica, std::span<const RowRepair> repairs);
/// The part of that which does not depend on the other rows.
void require_no_triggers(mysql::Connection& replica, std::span<const RowRepair> repairs);

} // namespace relaylens::recovery
