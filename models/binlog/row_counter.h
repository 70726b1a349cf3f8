#pragma once

#include "models/binlog/rows_event.h"

#include <unordered_map>

namespace relaylens::binlog {

struct RowCounts {
    std::uint64_t inserted = 0, updated = 0, deleted = 0;

    std::uint64_t total() const { return inserted + updated + deleted; }
    void add(RowAction action, std::uint64_t rows) {
        (action == RowAction::Insert ? inserted : action == RowAction::Update ? updated : deleted) += rows;
    }
    RowCounts& operator+=(const RowCounts& other) {
        inserted += other.inserted;
        updated += other.updated;
        deleted += other.deleted;
        return *this;
    }
};

struct TableRows {
    std::shared_ptr<const Table> table; ///< The first of its name.
    RowCounts rows;
    std::uint64_t bytes = 0; ///< Of the row images, uncompressed.
    /// Those counted whole, whose rows a replica must find first.
    std::uint64_t update_and_delete_events = 0;
    bool lacks_key = false; ///< In any of its definitions, no primary key is known.
};

/// Counts changed rows by the name of their table.
class RowCounter {
public:
    /// All rows of `event`, without decoding their values. Returns how many it has.
    std::uint64_t add(const RowsEvent& event);
    /// One row of it.
    void add(const RowsEvent& event, const Row& row) { add(event, 1, row.stored.size()); }
    void clear();

    bool empty() const { return tables_.empty(); }
    /// In the order of their first rows.
    const std::vector<TableRows>& tables() const { return tables_; }
    /// The index in `tables` of the one that was last added to.
    std::size_t latest() const { return latest_; }

private:
    using Name = std::pair<std::string_view, std::string_view>; ///< Of a table in `tables_`.
    struct NameHash {
        std::size_t operator()(const Name& name) const;
    };

    void add(const RowsEvent& event, std::uint64_t rows, std::uint64_t bytes) {
        if (latest_table_.get() != event.table)
            switch_to(*event.shared_table);
        tables_[latest_].rows.add(event.action, rows);
        tables_[latest_].bytes += bytes;
    }
    void switch_to(const std::shared_ptr<const Table>& table);

    std::vector<TableRows> tables_;
    std::unordered_map<Name, std::size_t, NameHash> indexes_;
    std::size_t latest_ = 0;
    /// Not always the first of its name: another decoder or table id gives another.
    std::shared_ptr<const Table> latest_table_;
};

} // namespace relaylens::binlog
