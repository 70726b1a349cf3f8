#pragma once

#include "models/history/lag_rollup.h"

#include <boost/pfr.hpp>
#include <fmt/ranges.h>

struct sqlite3_stmt;

namespace SQLite {
class Database;
}

namespace relaylens::history {

/// A struct whose fields are named as the columns of a table.
template <typename Row>
concept TableRow = std::is_aggregate_v<Row> && !std::is_array_v<Row>;

template <TableRow Row>
std::string columns_of() {
    return fmt::to_string(fmt::join(boost::pfr::names_as_array<Row>(), ", "));
}

std::optional<std::string> null_if_empty(const std::string& text);

/// A prepared statement that speaks our types: unknown is NULL. It throws SQLite::Exception.
/// Unlike SQLite::Statement, it reads a column without counting references, which charts cannot afford.
class Query {
public:
    Query(SQLite::Database& database, const std::string& sql);

    /// Starts over with these parameters.
    template <typename... Values>
    Query& with(const Values&... values) {
        restart();
        (bind(values), ...);
        return *this;
    }
    /// Moves to the next row, if there is one.
    bool next();
    /// For a statement that returns no rows.
    void run() { next(); }
    /// The first column of the first row.
    Figure figure();

    /// Reads the current row's next columns.
    template <typename... Values>
    void read(Values&... values) {
        (take(values), ...);
    }
    void skip(int columns) { taken_ += columns; }

private:
    void restart();
    void check(int result) const;

    void bind(std::int64_t value);
    void bind(const Figure& value);
    void bind(const std::optional<double>& value);
    void bind(const std::string& text);
    void bind(const std::optional<std::string>& text);
    void bind(const Histogram& histogram);
    /// Its fields in order, with NULL for an empty text.
    void bind(const TableRow auto& row) {
        boost::pfr::for_each_field(row, [this]<typename Field>(const Field& field) {
            if constexpr (std::is_same_v<Field, std::string>)
                bind(null_if_empty(field));
            else if constexpr (std::is_same_v<Field, bool>)
                bind(std::int64_t{field});
            else
                bind(field);
        });
    }

    void take(std::int64_t& value);
    void take(bool& value);
    void take(Figure& value);
    void take(std::optional<double>& value);
    void take(std::string& text);
    void take(std::optional<std::string>& text);
    void take(Histogram& histogram);
    void take(TableRow auto& row) {
        boost::pfr::for_each_field(row, [this](auto& field) { this->take(field); });
    }

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    int bound_ = 0;
    int taken_ = 0;
};

/// Takes a time, the id of the row's `owner` and a value for each of `columns`.
Query row_writer(SQLite::Database& database, std::string_view table, std::string_view columns,
                 std::string_view owner = "series_id");

/// Lists are stored with one entry a line.
std::vector<std::string> lines_of(std::string_view text);

} // namespace relaylens::history
