#pragma once

#include "models/binlog/row_counter.h"
#include "models/log/browse/hot_rows.h"
#include "models/log/browse/timeline.h"
#include "models/log/filter/selection.h"

namespace relaylens::log {

class FilteredSource;
class SummaryBuilder;

/// What some transactions did, in figures. The `summary` command prints it and the Activity view shows it.
struct WorkloadSummary {
    struct Table {
        sql::TableName name;
        binlog::RowCounts rows;
        std::uint64_t row_bytes = 0;  ///< Of its row images, uncompressed.
        std::uint64_t statements = 0; ///< Writes in statement format.
        /// Its rows cannot be told apart, so none of them is among the hot ones.
        bool lacks_key = false;

        std::uint64_t changes() const { return rows.total() + statements; }
    };
    struct Ranked {
        binlog::Transaction transaction;
        TransactionNumber number{}; ///< See WorkloadSummarizer::count.
        std::uint64_t bytes = 0, rows = 0, seconds = 0;
        std::shared_ptr<const binlog::Table> first_table; ///< Null without rows.
    };
    struct Statement {
        binlog::Transaction transaction;
        TransactionNumber number{};
        std::string sql; ///< The start of it, on one line.
        std::vector<std::string_view> unsafe_reasons;
    };

    std::uint64_t transactions = 0; ///< Those that end in the logs.
    /// Those of them with rows, with statement-format writes and with DDL. One may count in several.
    std::uint64_t with_rows = 0, with_statements = 0, with_ddl = 0;
    std::uint64_t events = 0; ///< As stored: a compressed transaction is one.
    std::uint64_t bytes = 0;
    binlog::RowCounts rows;
    std::uint64_t statements = 0; ///< Writes in statement format, whose rows the log does not count.
    std::uint64_t unsafe =
        0; ///< Statements, and DDL that fills a table, that may give another result on a replica.
    std::uint64_t ddl = 0;
    std::uint64_t incidents = 0;
    std::uint64_t unknown_events = 0;
    std::optional<WallTime> first_time, last_time; ///< The earliest and the latest of any transaction.
    /// The stored size of the transactions with rows, over all their rows.
    std::optional<double> bytes_per_row;
    Timeline timeline;

    std::vector<Table> tables; ///< All, most rows first.
    // Of these there are only the foremost, in order.
    std::vector<Ranked> largest;
    std::vector<Ranked> longest; ///< Of two seconds and more.
    std::deque<Statement> latest_ddl, latest_unsafe;
    std::vector<HotRow> hot_rows;
    std::uint64_t uncounted_changes = 0; ///< See HotRows.

    /// What a log that is still being written leaves open. Its rows so far are counted.
    std::optional<binlog::Transaction> unfinished;
    /// The Error that ended reading early. The figures are those of all before it.
    std::exception_ptr fault;

    std::size_t tables_without_key() const { return std::ranges::count(tables, true, &Table::lacks_key); }
};

/// Adds up one source after another, on several cores. It verifies every checksum and counts every row.
class WorkloadSummarizer {
public:
    /// Rankings have at most `max_listed` entries. `definitions` may be null.
    WorkloadSummarizer(std::size_t max_listed, binlog::DefinitionSource* definitions);
    ~WorkloadSummarizer();

    /// With a filter, it counts the selected changes, and the events and bytes of the transactions that have
    /// one. Throws Cancelled.
    void count(EventSource& source, const Selection& selection, const std::stop_token& stop);
    /// For a source of just these transactions of an index, which the summary then refers to by their
    /// numbers.
    void count(EventSource& source, std::span<const TransactionNumber> numbers, const std::stop_token& stop);
    WorkloadSummary summary() const;

private:
    void decode(EventSource& source, const Filter& filter, FilteredSource* filtered, bool whole_log,
                const std::stop_token& stop);

    std::unique_ptr<SummaryBuilder> builder_;
    binlog::DefinitionSource* definitions_;
    std::optional<binlog::Transaction> unfinished_;
    std::exception_ptr fault_;
};

/// Of one source, with rankings of ten.
WorkloadSummary summarize(EventSource& source, binlog::DefinitionSource* definitions,
                          const Selection& selection, const std::stop_token& stop);

} // namespace relaylens::log
