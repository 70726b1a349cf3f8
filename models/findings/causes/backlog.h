#pragma once

#include "models/findings/causes/logical_clock.h"
#include "models/findings/diagnosis.h"

#include <span>

// What a stretch of a source's binlog asks of a replica. Nothing here holds row values, except `statement`.
namespace relaylens::replication {

/// How a replica finds the rows of a table that has no key to tell them apart.
struct KeylessTable {
    std::uint64_t rows = 0;            ///< The server's estimate.
    std::uint64_t rows_per_search = 0; ///< All of them, unless some index narrows it down.
    bool searches_per_event = false;   ///< MySQL 8.0 and later find the rows of one event in one search.
};

struct TableWork {
    std::string schema;
    std::string table; ///< Empty for a statement on a whole schema.
    std::uint64_t rows = 0;
    /// The rows that are updated or deleted, and so must be found first, and the events that hold them.
    std::uint64_t sought_rows = 0;
    std::uint64_t seeking_events = 0;
    std::optional<KeylessTable> keyless;
    bool keys_unknown = false; ///< Its definition was needed, and could not be read.

    /// "shop.orders"
    std::string name() const { return table.empty() ? schema : schema + '.' + table; }
    /// About how many rows the replica reads for want of a key.
    double rows_scanned() const;
};

struct LoggedTransaction {
    std::string id; ///< Its GTID, or else FILE:POS.
    WallTime time;  ///< By the source's clock. Before MySQL 8.0 and on MariaDB it can precede the commit.
    std::uint64_t bytes = 0;
    bool read_in_part = false; ///< Then its rows are a lower bound, and so are its bytes unless `size_known`.
    bool size_known = true;
    bool ddl = false;
    std::string statement; ///< The beginning of its slowest one, if it has any.
    Duration statement_time{};
    std::vector<TableWork> tables;
};

struct Backlog {
    /// In log order, from the oldest that the replica lacks.
    std::vector<LoggedTransaction> transactions;
    LogicalClock clock;
    /// Bytes a second that the source logged in the same file before them, if it had been open for a while.
    std::optional<double> earlier_rate;
};

/// The sum over some transactions.
struct Workload {
    explicit Workload(std::span<const LoggedTransaction> transactions);
    explicit Workload(const LoggedTransaction& transaction) : Workload(std::span(&transaction, 1)) {}

    /// The table on which searching without a key outweighs all other work; null if there is none.
    const TableWork* slowest_keyless() const;
    /// Whether a table that could not be looked up may be such a one.
    bool may_hide_keyless() const;
    /// Busiest first, and only the first few.
    std::vector<std::string> table_names() const;

    std::vector<TableWork> tables; ///< Busiest first.
    std::uint64_t rows = 0;
};

/// From this many rows or bytes on, a transaction can hold a replica up by its size alone.
constexpr std::uint64_t many_rows = 10'000;
constexpr std::uint64_t many_bytes = 4 << 20;
bool is_large(const LoggedTransaction& transaction);

/// Bytes a second that the source must have logged to write these neighbours.
double min_write_rate(std::span<const LoggedTransaction> transactions);
/// The first of `transactions`, which are not empty, that changes the busiest of their tables.
const LoggedTransaction& typical_of(std::span<const LoggedTransaction> transactions);

TransactionSketch sketch_of(const LoggedTransaction& transaction);

} // namespace relaylens::replication
