#pragma once

#include "models/binlog/table_definition.h"
#include "models/capture/listing.h"

namespace relaylens::capture {

/// What some transactions did, in figures.
struct Activity {
    static constexpr std::size_t most_listed = 100;

    struct Table {
        TableName name;
        std::uint64_t inserted = 0, updated = 0, deleted = 0;
        std::uint64_t statements = 0; ///< Writes in statement format, whose rows the log does not count.
        std::uint64_t row_bytes = 0;  ///< Of its row images, uncompressed.

        std::uint64_t rows() const { return inserted + updated + deleted; }
        std::uint64_t changes() const { return rows() + statements; }
    };
    struct HotRow {
        TableName table;
        std::string key_terms; ///< "row.id = 7"
        std::uint64_t changes = 0;
    };
    struct Ddl {
        IndexedTransaction transaction;
        std::string sql; ///< One line.
    };

    Serial read_to = 0;
    Timeline timeline;
    std::uint64_t transactions = 0, bytes = 0;
    /// Transactions with rows, with statement-format writes and with DDL. One may count in several.
    std::uint64_t with_rows = 0, with_statements = 0, with_ddl = 0;
    /// Of the transactions with rows.
    std::uint64_t rows = 0, bytes_with_rows = 0;

    // Each has at most `most_listed`, the foremost first.
    std::vector<Table> tables;
    std::vector<HotRow> hot_rows; ///< Those changed more than once.
    std::vector<IndexedTransaction> largest;
    std::vector<IndexedTransaction> longest; ///< Those of two seconds and more.
    std::deque<Ddl> latest_ddl;

    /// Their rows cannot be told apart, so none of them is among the hot ones.
    std::size_t tables_without_key = 0;
    /// If not 0, there were too many rows to count each: any may have had this many changes more.
    std::uint64_t uncounted_changes = 0;
};

/// Works out the Activity of the transactions that a query lists, a part at a time, for one thread at a time.
class ActivityCounter {
public:
    /// `definitions` may be null.
    ActivityCounter(std::shared_ptr<const TransactionIndex> index, ListQuery query,
                    std::shared_ptr<binlog::DefinitionSource> definitions);
    ~ActivityCounter();

    /// Reads on for about `time`, or to the end of the index. Returns all that is known by then.
    Activity advance(Duration time, const std::stop_token& stop);

private:
    class Tally;
    std::unique_ptr<Tally> tally_;
};

} // namespace relaylens::capture
