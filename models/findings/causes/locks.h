#pragma once

#include "models/findings/diagnosis.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Who waits for whom on a replica. Connections are named by their ids in the process list.
namespace relaylens::replication {

struct WaitEdge {
    std::uint64_t waiter = 0;
    std::uint64_t holder = 0;

    bool operator==(const WaitEdge&) const = default;
};

/// A row of performance_schema.metadata_locks.
struct MetadataLock {
    std::uint64_t connection = 0;
    std::string object; ///< Equal for locks on one thing.
    std::string type;   ///< "SHARED_WRITE"
    bool granted = false;
};

/// Each pending lock waits for the granted ones that it conflicts with, or else behind pending ones.
std::vector<WaitEdge> metadata_waits(std::span<const MetadataLock> locks);

struct LockChain {
    std::vector<std::uint64_t> roots;   ///< They hold `waiter` up and wait for nobody.
    std::vector<std::uint64_t> between; ///< They hold it up only because they wait too.
};

LockChain follow_waits(std::uint64_t waiter, std::span<const WaitEdge> edges);

/// A lock that an applier waits for, and that none of its own threads holds.
struct LockWait {
    std::string kind;                ///< "row lock", "table metadata lock"
    std::string table;               ///< Empty if the server does not say.
    bool seeks_row = false;          ///< It is known to be at an update or a delete.
    std::string transaction;         ///< The GTID that waits, if the server says.
    std::vector<LockHolder> holders; ///< At the root of the chain. Empty if they cannot be told.
    std::vector<std::uint64_t> between;
};

/// What an applier's threads are doing.
struct ApplierView {
    bool sees_locks = false; ///< If not, no `waits` does not mean that there are none.
    std::vector<LockWait> waits;
    std::uint64_t rows_changed = 0; ///< By the largest of its open transactions, so far.
    std::vector<BlindSpot> blind_spots;
};

/// The kind of lock in a thread's state such as "Waiting for table metadata lock"; empty for other states.
std::string_view awaited_lock(std::string_view state);

} // namespace relaylens::replication
