#pragma once

#include "models/base/time.h"
#include "models/binlog/rows_event.h"

#include <algorithm>

namespace relaylens::recovery {

/// What the statements for one table have in common.
struct SqlTable {
    /// Throws Inexact if the names of its columns are unknown.
    explicit SqlTable(std::shared_ptr<const binlog::Table> logged);

    struct Column {
        std::string name;            ///< Quoted.
        bool writable = false;       ///< Neither generated nor the server's own.
        bool by_label = false;       ///< An ENUM or SET whose labels cannot be mistaken for each other.
        bool updates_itself = false; ///< Known from a definition only.
    };

    /// The columns with which MariaDB's system versioning dates a row.
    struct Period {
        std::size_t start;
        std::size_t end;
    };

    std::shared_ptr<const binlog::Table> table;
    std::string schema; ///< Quoted.
    std::string name;   ///< Quoted, with its schema.
    std::vector<Column> columns;
    std::vector<std::size_t> key;
    std::vector<std::vector<std::size_t>> other_unique_keys; ///< As far as they are known.
    std::optional<Period> period;
    bool has_json = false;
    bool is_sequence = false; ///< MariaDB logs each new state of one as an insert.

    bool has_key_in(std::span<const binlog::Value> image) const {
        return !key.empty() &&
               std::ranges::none_of(key, [&](std::size_t index) { return image[index].absent(); });
    }
};

/// A change as a statement makes it, which for undo and for versioned tables is not as it was logged.
struct RowChange {
    std::span<const binlog::Value> before;
    std::span<const binlog::Value> after;

    binlog::RowAction action() const {
        using enum binlog::RowAction;
        return before.empty() ? Insert : after.empty() ? Delete : Update;
    }
    RowChange reversed() const { return {after, before}; }
    bool changes(std::size_t column) const {
        return !after[column].absent() && !after[column].same_as(before[column]);
    }
    /// Whether another value in that column is a conflict. One that updates itself follows every other
    /// change.
    bool compares(const SqlTable& table, std::size_t column) const {
        return table.columns[column].writable && !before[column].absent() &&
               (after.empty() || (changes(column) && !table.columns[column].updates_itself));
    }
};

std::vector<std::size_t> writable_columns(const SqlTable& table);
/// Whether an image lacks nothing that a statement can write.
bool is_whole(const SqlTable& table, std::span<const binlog::Value> image);

/// A change to a versioned table as its user made it. The server then writes the same history again.
struct VersionedChange {
    RowChange change;
    WallTime time;
};

/// Nothing for a row that only records history. Throws Inexact.
std::optional<VersionedChange> as_user_made_it(const SqlTable::Period& period, const binlog::Row& row);

/// The same for any table.
std::optional<RowChange> change_in(const SqlTable& table, const binlog::Row& row);

/// MySQL marks the table maps of a statement that used any table which a foreign key referred to.
inline bool is_marked_as_parent(const binlog::Table& table) {
    return !table.written_by_mariadb && (table.flags & 2) != 0;
}

/// Whether the rows of one table can be read, and written as SQL, as those of the other.
bool same_columns(const binlog::Table& left, const binlog::Table& right);

} // namespace relaylens::recovery
