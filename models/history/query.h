#pragma once

#include "models/history/lag_rollup.h"

struct sqlite3_stmt;

namespace SQLite {
class Database;
}

namespace relaylens::history {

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
    void bind(const Sample& sample);
    void bind(const State& state);
    void bind(const LagRollup& summary);
    void bind(const Position& position);
    void bind(const FindingRow& detail);
    void bind(const DiagnosisRow& diagnosis);

    void take(std::int64_t& value);
    void take(bool& value);
    void take(Figure& value);
    void take(std::optional<double>& value);
    void take(std::string& text);
    void take(std::optional<std::string>& text);
    void take(Sample& sample);
    void take(State& state);
    void take(LagRollup& summary);
    void take(Position& position);
    void take(FindingRow& detail);
    void take(DiagnosisRow& diagnosis);

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    int bound_ = 0;
    int taken_ = 0;
};

// Each of these structs is bound and read as these columns, in this order.
constexpr std::string_view sample_columns =
    "lag_ms, lag_min_ms, lag_max_ms, writes_per_minute, hop_lag_ms, receive_lag_ms, seconds_behind_source, "
    "transactions_behind, not_received, not_applied, bytes_behind";
constexpr std::string_view state_columns =
    "address, contact, health, receiver, applier, receiver_errno, "
    "applier_errno, source_address, source_identity, delay_ms, "
    "takes_writes, problem, why_unknown, receiver_error, applier_error, group_members, link_kind";
constexpr std::string_view position_columns =
    "read_ms, gtid_executed, gtid_purged, errant, binlog_file, binlog_position, workers";
constexpr std::string_view detail_columns =
    "severity, cause, muted, summary, evidence, gtids, tables, repair_sql, facts";
constexpr std::string_view diagnosis_columns = "cause, summary, evidence, culprit, tables, repair_sql, facts";
constexpr std::string_view summary_columns =
    "recorded_ms, unknown_ms, bounded_ms, writes_unknown_ms, min_lag_ms, max_lag_ms, min_bound_ms, "
    "max_bound_ms, max_writes_per_minute, max_hop_lag_ms, max_receive_lag_ms, max_seconds_behind_source, "
    "max_transactions_behind, max_bytes_behind, mean_writes_per_minute, mean_lag_ms, histogram";

/// Takes a time, the id of the row's `owner` and a value for each of `columns`.
Query row_writer(SQLite::Database& database, std::string_view table, std::string_view columns,
                 std::string_view owner = "series_id");

std::optional<std::string> null_if_empty(const std::string& text);
/// Lists are stored with one entry a line.
std::vector<std::string> lines_of(std::string_view text);

} // namespace relaylens::history
