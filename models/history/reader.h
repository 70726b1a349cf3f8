#pragma once

#include "models/history/changes.h"
#include "models/history/diagnoses.h"
#include "models/history/past_snapshot.h"
#include "models/history/stream_activity.h"

#include <filesystem>
#include <functional>

namespace relaylens::history {

/// One channel of a server, or the server itself while it replicates from nothing.
struct Series {
    std::int64_t id = 0;
    std::string identity;
    std::string server; ///< Its latest name.
    std::string address;
    std::optional<std::string> channel;
};

/// One sample of a replica channel, or the peaks of a minute or hour whose samples have expired.
struct LagRow {
    Moment moment;
    const Series& series;
    const Sample& sample;
    const State* state = nullptr;       ///< Of a minute or hour, the last.
    const LagRollup* summary = nullptr; ///< Of a minute or hour.
};

struct RowQuery {
    TimeRange range;
    std::vector<std::int64_t> series; ///< Empty for all replicas.
    /// Finer rows fill the ends of the range that no whole row fits. Coarser ones stand in for what has
    /// expired, and may reach beyond the range.
    Resolution resolution = Resolution::Sample;
};

/// Reads a history as it was when the reader was made, while a recorder may go on writing. It blocks, and
/// throws Error. Keep one only briefly: the file's write-ahead log grows meanwhile.
class Reader {
public:
    explicit Reader(std::filesystem::path file);
    ~Reader();

    /// The replica channels, by name.
    std::vector<Series> replicas() const;
    /// From the oldest to the newest thing recorded, if anything is.
    std::optional<TimeRange> extent() const;

    /// Throws Cancelled.
    Chart chart(const ChartQuery& query, const std::stop_token& stop = {}) const;
    void add_to_chart(ChartBuilder& builder, const ChartQuery& query, const std::stop_token& stop) const;

    /// Oldest first. `progress` gets the share that is done. Throws Cancelled.
    void each_lag_row(const RowQuery& query, const std::function<void(const LagRow&)>& visit,
                      const std::stop_token& stop = {},
                      const std::function<void(double)>& progress = {}) const;
    /// The finest at which each series has at most about `rows` in `range`.
    Resolution resolution_within(TimeRange range, std::int64_t rows) const;

    /// What the monitor knew at `time`; empty if nothing was being recorded.
    std::optional<PastSnapshot> snapshot_at(WallTime time) const;
    /// Of more findings than `max_findings`, only the longest.
    Changes changes(TimeRange range, std::int64_t max_findings = INT64_MAX) const;
    /// By series, and oldest first within each.
    std::vector<DiagnosisSpan> diagnoses(TimeRange range) const;
    std::vector<StreamActivity> activity(TimeRange range) const;

private:
    std::filesystem::path file_;
    std::unique_ptr<SQLite::Database> database_;
    std::vector<Series> series_; ///< By id.
};

} // namespace relaylens::history
