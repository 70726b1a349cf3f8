#pragma once

#include "models/binlog/rows_event.h"
#include "models/sql/table_name.h"

namespace relaylens::log {

struct HotRow {
    sql::TableName table;
    std::string key_terms; ///< "row.id = 7"
    std::uint64_t changes = 0;
};

/// The primary keys of some changed rows, kept beyond the life of their events.
class ChangedKeys {
public:
    /// `table` must have a primary key. A row whose image lacks it is left out.
    void add(const std::shared_ptr<const binlog::Table>& table, const binlog::Row& row);
    void clear();

private:
    friend class HotRows;

    struct Key {
        std::uint64_t hash = 0; ///< Of table and key.
        std::uint32_t table = 0;
        std::uint32_t end = 0; ///< In `bytes_`.
    };

    std::vector<Key> keys_;
    std::vector<std::shared_ptr<const binlog::Table>> tables_;
    std::uint64_t table_hash_ = 0; ///< Of the last of them.
    ByteBuffer bytes_;             ///< Each value of each key, after its size.
};

/// Finds the most changed rows in bounded memory, by the method of Misra and Gries.
class HotRows {
public:
    /// Up to so many different rows, counts are exact.
    static constexpr std::size_t max_rows = 100'000;
    /// Likewise, for the keys of the rows that changed more than once.
    static constexpr std::size_t max_key_bytes = 8 << 20;

    void count(const ChangedKeys& changed);
    /// Of those changed more than once, the most changed first.
    std::vector<HotRow> hottest(std::size_t count) const;
    /// Any row may have had this many changes more than were counted.
    std::uint64_t uncounted_changes() const { return rounds_; }

private:
    struct Slot {
        std::uint64_t hash = 0; ///< 0 if free.
        std::uint32_t credit = 0;
        std::uint32_t repeat = 0; ///< Counts `repeats_` from 1. Most rows change once, and have none.
    };
    struct Repeat {
        std::shared_ptr<const binlog::Table> table;
        std::string key;
        std::uint64_t changes = 0;
    };

    Slot& slot_for(std::uint64_t hash);
    void forget_the_coldest();

    std::vector<Slot> slots_;
    std::vector<Repeat> repeats_;
    std::size_t used_ = 0;
    std::size_t key_bytes_ = 0;
    std::uint64_t rounds_ = 0;
};

} // namespace relaylens::log
