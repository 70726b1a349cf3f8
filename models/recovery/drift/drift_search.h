#pragma once

#include "models/recovery/drift/restoration.h"

namespace relaylens::recovery {

/// All that it takes to tell how a replica's table differs from what its source had.
struct DriftSearch {
    static constexpr std::size_t max_repairs = 2000;

    mysql::Connection& replica;
    mysql::Connection& source;
    const UnappliedLog& unapplied;
    std::shared_ptr<const SqlTable> table;
    schema::Definition definition; ///< On the replica, as are the keys.
    std::vector<Columns> unique_keys;
    std::vector<CascadeOrigin> origins;
    std::stop_token stop;
};

// These throw Inexact.

/// Only the rows that are missing or in the way, and those in the way of restoring them.
std::vector<RowRepair> keyed_drift(const DriftSearch& search, std::span<const BlockedChange> changes);
/// Without a key, nothing tells which row a missing one has become. So this compares the whole table or, if
/// that is large, counts the copies of the missing rows.
std::vector<RowRepair> keyless_drift(const DriftSearch& search, std::span<const BlockedChange> changes);

/// For a change in the unapplied log that would decide what a row was.
void require_unapplied(const DriftSearch& search, const binlog::Transaction& transaction);
[[noreturn]] void throw_partial_image();
void require_few(std::size_t repairs);

} // namespace relaylens::recovery
