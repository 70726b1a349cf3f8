#pragma once

#include "models/base/time.h"

#include <cstdint>
#include <optional>

namespace relaylens::replication {

/// The connection of a transaction that has none: a prepared XA transaction.
constexpr std::uint64_t no_connection = 0;

struct LockHolder {
    std::uint64_t connection = no_connection;
    std::string account;   ///< "app@10.0.0.7"
    std::string statement; ///< Empty if it is idle.
    Duration in_state{};
    std::optional<Duration> in_transaction;
    std::string transaction_start; ///< As innodb_trx spells it. Empty if it holds no row locks.
    bool system = false;           ///< One of the server's own threads, which must not be killed.
};

} // namespace relaylens::replication
