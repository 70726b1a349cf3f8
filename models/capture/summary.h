#pragma once

#include "models/capture/selection.h"

namespace relaylens::capture {

struct RowCounts {
    std::uint64_t inserted = 0, updated = 0, deleted = 0;

    std::uint64_t total() const { return inserted + updated + deleted; }
    RowCounts& operator+=(const RowCounts& other) {
        inserted += other.inserted;
        updated += other.updated;
        deleted += other.deleted;
        return *this;
    }
};

/// What some logs hold, in figures.
struct Summary {
    static constexpr std::size_t largest_listed = 10;

    struct Table {
        TableName name;
        RowCounts rows;
        std::uint64_t row_bytes = 0; ///< Of its row images, uncompressed.
    };
    struct Large {
        binlog::Transaction transaction;
        std::uint64_t bytes = 0;
        std::uint64_t rows = 0;
        std::shared_ptr<const binlog::Table> first_table; ///< Null without rows.
    };

    std::uint64_t transactions = 0; ///< Those that end in the logs.
    std::uint64_t events = 0;       ///< As stored: a compressed transaction is one.
    std::uint64_t bytes = 0;
    RowCounts rows;
    std::uint64_t statements = 0; ///< Writes in statement format, whose rows the log does not count.
    std::uint64_t ddl = 0;
    std::uint64_t incidents = 0;
    std::uint64_t unknown_events = 0;
    std::optional<WallTime> first_time, last_time; ///< The earliest and the latest of any transaction.

    std::vector<Table> tables; ///< Most rows first.
    std::vector<Large> largest;

    /// What a log that is still being written leaves open. Its rows so far are counted.
    std::optional<binlog::Transaction> unfinished;
    /// The Error that ended reading early. The figures are those of all before it.
    std::exception_ptr fault;
};

/// Verifies every checksum and counts every row. With a filter, it counts the selected changes, and the
/// events and bytes of the transactions that have one. `definitions` may be null. Throws Cancelled.
Summary summarize(EventSource& source, binlog::DefinitionSource* definitions, const Selection& selection,
                  const std::stop_token& stop);

} // namespace relaylens::capture
