#include "models/history/diagnoses.h"

#include "models/history/stored_findings.h"

#include <fmt/format.h>

namespace relaylens::history {

std::vector<DiagnosisSpan> read_diagnoses(SQLite::Database& database, TimeRange range) {
    const Millis from = to_millis(range.from);
    const Millis to = to_millis(range.to);
    const Millis recorded_until = Query(database, "SELECT max(time_ms) + 1 FROM polls").figure().value_or(0);
    Query series(database,
                 "SELECT series.id, identity, channel FROM series JOIN servers ON servers.id = server_id "
                 "WHERE channel IS NOT NULL ORDER BY series.id");
    Query rows(database,
               fmt::format("SELECT time_ms, reworded, {} FROM diagnoses WHERE series_id = ?1 AND time_ms >= "
                           "coalesce((SELECT time_ms FROM diagnoses WHERE series_id = ?1 AND time_ms <= ?2 "
                           "AND NOT reworded ORDER BY time_ms DESC LIMIT 1), 0) ORDER BY time_ms",
                           columns_of<DiagnosisRow>()));
    std::vector<DiagnosisSpan> spans;
    for (DiagnosisSpan span; series.next();) {
        series.read(span.series, span.identity, span.channel);
        DiagnosisRow standing;
        const auto end_at = [&](Millis time) {
            if (standing == DiagnosisRow() || time <= from)
                return;
            span.time.to = to_time(time);
            spans.emplace_back(span).diagnosis = diagnosis_from(standing);
        };
        for (rows.with(span.series, from); rows.next();) {
            Millis time = 0;
            bool reworded = false;
            rows.read(time, reworded);
            if (!reworded) {
                end_at(time);
                standing = {};
                span.time.from = to_time(time);
            }
            if (time < to)
                rows.read(standing);
            else if (!reworded)
                break;
        }
        end_at(recorded_until);
    }
    return spans;
}

DiagnosisWriter::DiagnosisWriter(SQLite::Database& database)
    : database_(database),
      add_(row_writer(database, "diagnoses", fmt::format("reworded, {}", columns_of<DiagnosisRow>()))) {}

void DiagnosisWriter::add(Millis time, const std::map<std::int64_t, const PolledSeries*>& series,
                          bool after_gap) {
    if (!std::exchange(started_, true) || after_gap)
        end_all_before(time);
    std::erase_if(standing_, [&](const auto& standing) {
        const auto polled = series.find(standing.first);
        const bool ended = polled == series.end() || !polled->second->diagnosis;
        if (ended)
            add_.with(time, standing.first, Millis(false), DiagnosisRow()).run();
        return ended;
    });
    for (const auto& [id, polled] : series) {
        if (polled->diagnosis)
            update(time, id, *polled->diagnosis);
    }
}

/// Nothing is taken to have lasted through a gap.
void DiagnosisWriter::end_all_before(Millis time) {
    Query(database_, "INSERT OR IGNORE INTO diagnoses (series_id, time_ms, reworded) "
                     "SELECT id, (SELECT max(time_ms) + 1 FROM polls WHERE time_ms < ?1), 0 FROM series "
                     "WHERE (SELECT summary FROM diagnoses WHERE series_id = id AND time_ms < ?1 "
                     "ORDER BY time_ms DESC LIMIT 1) IS NOT NULL")
        .with(time)
        .run();
    standing_.clear();
}

/// A new cause is written at once, and so is a new repair: a window that follows the history must not offer
/// the old KILL for a moment longer. Other changes are written ever more seldom.
void DiagnosisWriter::update(Millis time, std::int64_t series, const DiagnosisRow& diagnosis) {
    const auto [place, is_first] = standing_.try_emplace(series);
    Standing& standing = place->second;
    bool reworded = false;
    if (is_first || standing.diagnosis.cause != diagnosis.cause) {
        standing.since = time;
    } else {
        reworded = standing.diagnosis.culprit == diagnosis.culprit ||
                   !blames_transaction(replication::cause_named(diagnosis.cause));
        const Millis age = time - standing.since;
        const bool due = time - standing.written >= (reworded ? wait_before_rewording(age) : age / 100);
        if (standing.diagnosis == diagnosis ||
            (!due && standing.diagnosis.repair_sql == diagnosis.repair_sql))
            return;
    }
    add_.with(time, series, Millis(reworded), diagnosis).run();
    standing.written = time;
    standing.diagnosis = diagnosis;
}

} // namespace relaylens::history
