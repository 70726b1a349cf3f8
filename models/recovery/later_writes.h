#pragma once

#include "models/recovery/table.h"

#include <functional>
#include <map>
#include <unordered_map>

namespace relaylens::recovery {

/// What others did to the row of one selected change, after it.
struct Overwritten {
    /// The row was deleted or given another key.
    bool gone = false;
    /// The key that the change gave up has been taken by another row.
    bool displaced = false;
    /// The server has other values than the change left, and no logged row says why.
    bool differs = false;
    /// Each column that was written, with its latest value if the table has no key.
    std::map<std::size_t, binlog::Value> columns;
    std::string place; ///< Of the latest write; empty if none is logged.
};

/// Follows the rows of a selection through all changes, in log order. A row is known by its key, or without
/// one by all its values. Changes are as logged, not as undone. Pure.
class LaterWrites {
public:
    /// `count` bounds the indexes of the selected changes.
    explicit LaterWrites(std::size_t count);

    /// Indexes must rise.
    void selected(std::size_t index, const SqlTable& table, const RowChange& change);
    /// `place` is asked only if the change matters.
    void other(const SqlTable& table, const RowChange& change, const std::function<std::string()>& place);

    /// The index of the first selected change to the same row.
    std::size_t first_of_row(std::size_t index) const { return row_of_[index]; }
    /// Whether no later selected change has the same row.
    bool is_latest(std::size_t index, const SqlTable& table, const RowChange& change) const;
    /// For the latest change of a row that the server does not have as it was left.
    void found_otherwise(std::size_t index, bool row_exists);

    bool any() const { return !writes_.empty() || !taken_at_.empty() || !found_otherwise_.empty(); }
    /// The result's values last as long as this object.
    Overwritten after(std::size_t index, const SqlTable& table, const RowChange& change) const;

private:
    using Index = std::uint32_t;
    /// How many indexes had passed when something happened; 0 for never.
    using Time = std::uint32_t;

    struct ColumnWrite {
        std::size_t column = 0;
        Time time = 0;
        binlog::Value::State state{};
        std::string data;
    };
    struct RowWrites {
        Time gone = 0;
        std::vector<ColumnWrite> columns;
        std::string place;
    };
    struct Vacancy {
        Index latest = 0;
        Time taken = 0;
        bool by_delete = false;
    };

    std::optional<Index> take_row(std::uint64_t identity);
    void note_columns(RowWrites& writes, const SqlTable& table, const RowChange& change) const;

    Time now_ = 0;
    /// The latest selected change of each row, by what the row is known by at present.
    std::unordered_multimap<std::uint64_t, Index> rows_;
    /// For each selected change, the first one of its row.
    std::vector<Index> row_of_;
    std::vector<bool> superseded_;
    std::unordered_map<std::uint64_t, Vacancy> vacancies_;
    std::unordered_map<std::uint64_t, std::string> taken_at_;
    std::unordered_map<Index, RowWrites> writes_;     ///< By `row_of_`.
    std::unordered_map<Index, bool> found_otherwise_; ///< Whether the row exists.
};

} // namespace relaylens::recovery
