#pragma once

#include "models/binlog/rows_event.h"
#include "models/log/index/gap.h"
#include "models/log/index/ordinals.h"
#include "models/log/index/transaction_clock.h"
#include "models/log/place.h"
#include "models/sql/table_name.h"

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

namespace relaylens::log {

/// Events that are neighbours both in a file on this disk and in the log that they came from.
struct Extent {
    EventAddress address{};
    std::filesystem::path path;
    std::uint64_t offset = 0; ///< In `path`.
    std::string log_name;     ///< Differs from `path` for a capture.
    std::uint64_t log_position = 0;

    std::uint64_t offset_of(EventAddress inside) const { return offset + (inside - address); }
    std::uint64_t position_of(EventAddress inside) const { return log_position + (inside - address); }
};

/// A format description, as parsed and as stored.
struct LogFormat {
    binlog::Format format;
    std::string event;
};

namespace trait {
constexpr std::uint16_t ddl = 1;
constexpr std::uint16_t statement = 2; ///< Changes rows in statement format.
constexpr std::uint16_t compressed = 4;
constexpr std::uint16_t xa_prepared = 8;
constexpr std::uint16_t xa_completion = 16;
constexpr std::uint16_t rolled_back = 32;
constexpr std::uint16_t partly_rolled_back = 64; ///< To a savepoint.
constexpr std::uint16_t abandoned = 128;
constexpr std::uint16_t control = 256; ///< Has a SAVEPOINT, ROLLBACK or XA statement.
} // namespace trait

/// Where a transaction comes from.
struct Author {
    binlog::TransactionId origin; ///< The GTID with 0 for its number.
    std::uint32_t server_id = 0;

    auto operator<=>(const Author&) const = default;
};

/// A Shape in the numbers that an index has given to its author and its tables.
struct PackedShape {
    std::uint32_t author = 0;
    std::uint16_t traits = 0;
    std::vector<std::uint32_t> changes; ///< Rising.

    static std::uint32_t change(std::uint32_t table, binlog::RowAction action) {
        return table << 2 | std::to_underlying(action);
    }
    void add(std::uint32_t change);
    /// Never 0.
    std::uint64_t hash() const;
};

/// What many transactions have in common.
struct Shape {
    struct Change {
        std::shared_ptr<const sql::TableName> table;
        binlog::RowAction action = binlog::RowAction::Insert;
    };

    binlog::TransactionId origin; ///< The GTID with 0 for its number.
    std::uint32_t server_id = 0;
    std::uint16_t traits = 0;
    std::vector<Change> changes; ///< In row format; ordered by table.

    binlog::TransactionId id_with(std::uint64_t number) const;
};

/// Sets the number in `id` to 0, and returns what it was.
std::uint64_t take_number(binlog::TransactionId& id);

/// All that stays in memory of one transaction. Counts stop at their largest value.
struct TransactionRecord {
    static constexpr std::uint64_t max_size = (std::uint64_t{1} << 42) - 1;
    static constexpr std::uint64_t max_seconds = (1 << 22) - 1;

    EventAddress address{};
    std::uint64_t size : 42 = 0;
    /// See TransactionClock.
    std::uint64_t seconds : 22 = 0;
    WallTime time;
    std::uint64_t gtid_number = 0;
    std::uint32_t shape = 0;
    std::uint32_t inserted = 0, updated = 0, deleted = 0;

    EventAddress end() const { return address + size; }
    std::uint64_t rows() const { return std::uint64_t{inserted} + updated + deleted; }
    bool took_long() const { return seconds >= min_long_seconds; }
    bool large() const { return is_large(size, rows()); }
};
static_assert(sizeof(TransactionRecord) == 48);

/// A record with what it refers to.
struct IndexedTransaction {
    TransactionNumber number{};
    TransactionRecord record;
    std::shared_ptr<const Shape> shape;
    std::shared_ptr<const Extent> extent; ///< Where it starts.

    binlog::TransactionId id() const { return shape->id_with(record.gtid_number); }
    FilePosition place() const { return {extent->log_name, extent->position_of(record.address)}; }
};

class DroppedFromCapture : public Error {
public:
    DroppedFromCapture() : Error("The transaction has left the capture to make room for newer ones.") {}
};

/// The transactions of a log, in order. One thread adds to it while any others read.
class TransactionIndex {
public:
    /// How to read the events from some address on.
    struct Storage {
        std::shared_ptr<const Extent> extent;
        EventAddress extent_end{};
        std::shared_ptr<const LogFormat> format;
    };
    /// Neighbouring records, which stay readable whatever happens to the index.
    struct Run {
        TransactionNumber first{};
        std::span<const TransactionRecord> records;
        std::shared_ptr<const void> owner;

        TransactionNumber end() const { return first + records.size(); }
    };

    TransactionRange bounds() const;
    /// Empty if it has been dropped.
    std::optional<IndexedTransaction> find(TransactionNumber number) const;
    /// The one that has the event at `address`.
    std::optional<IndexedTransaction> find_at(EventAddress address) const;
    /// The transaction with that GTID; the one that holds that position or else the next in its file; or the
    /// first in log order that was committed at that time or later.
    std::optional<TransactionNumber> seek(const Place& place) const;
    /// Some thousands from `from` on, or from the oldest if that has been dropped. Empty at the end.
    Run run_from(TransactionNumber from) const;
    /// Returns once `number` has been added, or on `stop`.
    void wait_for(TransactionNumber number, const std::stop_token& stop) const;
    std::shared_ptr<const Shape> shape(std::uint32_t number) const;
    /// All that have been changed in row format.
    std::vector<sql::TableName> tables() const;
    /// `address` must lie within a transaction. Throws DroppedFromCapture.
    Storage storage_at(EventAddress address) const;
    bool has_dropped(EventAddress address) const;
    /// In log order. Only a capture has any.
    std::vector<Gap> gaps() const;

    // Any number of threads may call these three.
    std::uint32_t table_number(const sql::TableName& table);
    std::uint32_t author_number(const Author& author);
    std::uint32_t add_shape(const PackedShape& shape);
    void add_extent(Extent extent);
    void add_format(EventAddress from, std::shared_ptr<const LogFormat> format);
    void append(std::span<const TransactionRecord> records);
    void set_gaps(std::vector<Gap> gaps);
    /// Forgets the oldest extents, which lie in `file`, and the transactions that start in them.
    void drop_file(const std::filesystem::path& file);

private:
    static constexpr std::size_t page_size = 4096;
    using Records = std::array<TransactionRecord, page_size>;

    /// Its summary lets a search pass over it.
    struct Page {
        struct GtidRange {
            std::uint32_t origin = 0;
            std::uint64_t lowest = 0, highest = 0;
        };

        std::shared_ptr<Records> records = std::make_shared<Records>();
        WallTime latest = WallTime::min();
        std::vector<GtidRange> gtid_ranges;
    };

    static std::size_t slot_of(TransactionNumber number) { return std::to_underlying(number) % page_size; }

    // These take no lock.
    std::size_t page_of(TransactionNumber number) const;
    const TransactionRecord& record(TransactionNumber number) const;
    std::shared_ptr<const Shape> unpack(std::uint32_t shape) const;
    std::uint32_t origin_of(const TransactionRecord& record) const;
    TransactionNumber first_ending_after(EventAddress address) const;
    std::optional<TransactionNumber> seek_first(const auto& page_may_hold, const auto& is_wanted) const;
    std::optional<TransactionNumber> seek_id(const binlog::TransactionId& wanted) const;
    std::optional<TransactionNumber> seek_position(const FilePosition& place) const;

    mutable std::mutex mutex_;
    mutable std::condition_variable_any grown_;
    TransactionRange bounds_;
    std::deque<Page> pages_; ///< From the one that holds, or is to hold, `bounds_.first`.
    std::vector<std::shared_ptr<const sql::TableName>> tables_;
    std::map<sql::TableName, std::uint32_t> table_numbers_;
    std::vector<Author> authors_;
    std::map<Author, std::uint32_t> author_numbers_;
    std::map<binlog::TransactionId, std::uint32_t> origins_;
    std::vector<std::uint32_t> origin_of_author_;
    /// With thousands of tables nearly each transaction has a shape of its own, so shapes must be small. Each
    /// is its author, its traits, the count of its changes and those. Its number is where it starts.
    std::deque<std::uint32_t> shapes_;
    std::map<EventAddress, std::shared_ptr<const Extent>> extents_;
    std::map<EventAddress, std::shared_ptr<const LogFormat>> formats_;
    std::vector<Gap> gaps_;
};

} // namespace relaylens::log
