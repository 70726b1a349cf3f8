#pragma once

#include "models/findings/diagnosis.h"
#include "models/history/chart.h"
#include "models/history/query.h"

// Why channels were behind. A row of `diagnoses` holds until the next one of its series.
namespace relaylens::history {

/// A stretch in which a channel's lag was put down to one thing.
struct DiagnosisSpan {
    std::int64_t series = 0;
    std::string identity;
    std::string channel;
    TimeRange time;                   ///< It may start before the range asked for, and end after it.
    replication::Diagnosis diagnosis; ///< In its last wording within that range, and masked.

    Duration time_within(TimeRange range) const {
        return std::max(std::min(time.to, range.to) - std::max(time.from, range.from), Duration());
    }
};

/// By series, and oldest first within each.
std::vector<DiagnosisSpan> read_diagnoses(SQLite::Database& database, TimeRange range);

/// It caches what it has written, so it must not outlive a failed transaction.
class DiagnosisWriter {
public:
    explicit DiagnosisWriter(SQLite::Database& database);

    /// Call before the poll itself is added.
    void add(Millis time, const std::map<std::int64_t, const PolledSeries*>& series, bool after_gap);

private:
    struct Standing {
        Millis since = 0;   ///< When its cause was first named.
        Millis written = 0; ///< When `diagnosis` was.
        DiagnosisRow diagnosis;
    };

    void end_all_before(Millis time);
    void update(Millis time, std::int64_t series, const DiagnosisRow& diagnosis);

    SQLite::Database& database_;
    Query add_;
    bool started_ = false;
    std::map<std::int64_t, Standing> standing_;
};

} // namespace relaylens::history
