#pragma once

#include "models/recovery/drift/unapplied_log.h"

namespace relaylens::recovery {

/// A change that a replica cannot apply.
struct BlockedChange {
    SqlRow before;
    SqlRow after;
};

/// What makes the rows that block `changes` as the source had them where the replica stands, in an order that
/// breaks no unique key. That is the first before image in the unapplied log, or else the source's present
/// row. Throws Inexact where that cannot be known, or where other rows would suffer; and
/// ServerError.
std::vector<RowRepair> plan_restoration(mysql::Connection& replica, const UnappliedLog& unapplied,
                                        std::shared_ptr<const binlog::Table> table,
                                        std::span<const BlockedChange> changes, const std::stop_token& stop);

} // namespace relaylens::recovery
