#include "models/history/reader.h"

#include "models/history/activity_rows.h"
#include "models/history/history_file.h"
#include "models/history/sample_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace relaylens::history {
namespace {

constexpr std::int64_t chart_row_budget = 360'000;
/// Those of a large fleet each lie in a page of their own, which makes them dearer than samples.
constexpr std::int64_t max_summaries_per_line = 3000;

/// Some of a history's series, and the means to read their rows in each tier.
class Choice {
public:
    Choice(const std::vector<Series>& all, const std::function<bool(const Series&)>& wanted)
        : all_(all.size()) {
        for (const auto& one : all) {
            if (wanted(one)) {
                series.push_back(&one);
                ids_.push_back(one.id);
            }
        }
    }

    SampleScan samples(SQLite::Database& database) const { return {database, ids_, all_}; }

    /// Of minutes, hours and days.
    std::map<Resolution, RowScan> summaries(SQLite::Database& database, std::string_view columns) const {
        std::map<Resolution, RowScan> scans;
        for (const auto resolution : {Resolution::Minute, Resolution::Hour, Resolution::Day})
            scans.try_emplace(resolution, database, tier_of(resolution).table, columns, ids_, all_);
        return scans;
    }

    /// In rows that are read in order.
    std::int64_t cost_of_a_moment() const {
        return static_cast<std::int64_t>(
            std::max<std::size_t>(std::min(ids_.size() * RowScan::rows_per_seek, all_), 1));
    }

    std::vector<const Series*> series;

private:
    std::vector<std::int64_t> ids_;
    std::size_t all_;
};

/// The state of one series at times that never go back.
class StateCursor {
public:
    const State* at(Millis time, std::int64_t series, Query& query) {
        if (time >= next_change_) {
            for (query.with(series, time); query.next();) {
                Figure next;
                query.read(next, state_.emplace());
                next_change_ = next.value_or(INT64_MAX);
            }
        }
        return state_ ? &*state_ : nullptr;
    }

private:
    std::optional<State> state_;
    Millis next_change_ = INT64_MIN;
};

/// The finest that shows visibly more than the next.
Resolution visible_resolution(Millis bucket_width) {
    constexpr Millis buckets_per_row = 4;
    if (bucket_width * buckets_per_row < minute_ms)
        return Resolution::Sample;
    return bucket_width * buckets_per_row < hour_ms ? Resolution::Minute : Resolution::Hour;
}

void throw_if_stopped(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
}

} // namespace

Reader::Reader(std::filesystem::path file)
    : file_(std::move(file)), database_(std::make_unique<SQLite::Database>(open_for_reading(file_))) {
    explaining(file_, [&] {
        Query query(*database_, "SELECT series.id, identity, name, address, channel FROM series "
                                "JOIN servers ON servers.id = server_id ORDER BY series.id");
        while (query.next()) {
            Series& series = series_.emplace_back();
            query.read(series.id, series.identity, series.server, series.address, series.channel);
        }
    });
}

Reader::~Reader() = default;

std::vector<Series> Reader::replicas() const {
    auto replicas = series_;
    std::erase_if(replicas, [](const Series& series) { return !series.channel; });
    std::ranges::sort(replicas, {}, [](const Series& series) {
        return std::tie(series.server, series.channel, series.id);
    });
    return replicas;
}

std::optional<TimeRange> Reader::extent() const {
    return explaining(file_, [&]() -> std::optional<TimeRange> {
        const Figure newest = Query(*database_, "SELECT max(time_ms) FROM polls").figure();
        if (!newest)
            return std::nullopt;
        Millis oldest = *newest;
        for (const Tier& tier : tiers) {
            const Figure first =
                Query(*database_, fmt::format("SELECT min(time_ms) FROM {}", tier.times)).figure();
            if (first && *first + tier.step <= oldest)
                oldest = *first;
        }
        return TimeRange{to_time(oldest), to_time(*newest + 1)};
    });
}

Chart Reader::chart(const ChartQuery& query, const std::stop_token& stop) const {
    ChartBuilder builder(query);
    add_to_chart(builder, query, stop);
    return std::move(builder).finish();
}

void Reader::add_to_chart(ChartBuilder& builder, const ChartQuery& query, const std::stop_token& stop) const {
    const std::set wanted(query.servers.begin(), query.servers.end());
    const Choice choice(
        series_, [&](const Series& series) { return wanted.empty() || wanted.contains(series.identity); });
    std::vector<ChartBuilder::Target> targets;
    targets.reserve(choice.series.size());
    for (const Series* series : choice.series)
        targets.push_back(builder.target(series->identity, series->server, series->channel));

    explaining(file_, [&] {
        auto samples = choice.samples(*database_);
        auto summaries = choice.summaries(
            *database_, "recorded_ms, unknown_ms, writes_unknown_ms, min_lag_ms, max_lag_ms, min_bound_ms, "
                        "max_bound_ms, max_writes_per_minute, mean_writes_per_minute");
        const std::int64_t affordable = chart_row_budget / choice.cost_of_a_moment();
        auto resolution =
            std::max(visible_resolution(builder.bucket_width()), resolution_within(query.range, affordable));
        if (resolution != Resolution::Sample)
            resolution = std::max(resolution, resolution_within(query.range, max_summaries_per_line));
        for (const Moment& moment : moments_in(*database_, query.range, resolution)) {
            throw_if_stopped(stop);
            Millis covered = 0;
            const auto add = [&](std::size_t place, const LagRollup& summary) {
                builder.add(moment, targets[place], summary);
                covered = std::max(covered, summary.recorded_ms);
            };
            if (moment.resolution == Resolution::Sample) {
                samples.each_at(moment.time, [&](std::size_t place, const Sample& sample) {
                    add(place, LagRollup::of(sample, moment.duration));
                });
            } else {
                LagRollup s;
                summaries.at(moment.resolution).each_at(moment.time, [&](std::size_t place, Query& row) {
                    row.read(s.recorded_ms, s.unknown_ms, s.writes_unknown_ms, s.min_lag_ms, s.max_lag_ms,
                             s.min_bound_ms, s.max_bound_ms, s.max_writes_per_minute,
                             s.mean_writes_per_minute);
                    add(place, s);
                });
            }
            if (covered > 0)
                builder.add_recorded(moment, covered);
        }
    });
}

void Reader::each_lag_row(const RowQuery& query, const std::function<void(const LagRow&)>& visit,
                          const std::stop_token& stop, const std::function<void(double)>& progress) const {
    const Choice choice(series_, [&](const Series& series) {
        return series.channel && (query.series.empty() || std::ranges::contains(query.series, series.id));
    });
    explaining(file_, [&] {
        auto samples = choice.samples(*database_);
        auto summaries = choice.summaries(*database_, columns_of<LagRollup>());
        Query states(
            *database_,
            fmt::format("SELECT (SELECT min(time_ms) FROM states WHERE series_id = ?1 AND time_ms > ?2), {} "
                        "FROM states WHERE series_id = ?1 AND time_ms <= ?2 ORDER BY time_ms DESC LIMIT 1",
                        columns_of<State>()));
        std::vector<StateCursor> cursors(choice.series.size());
        const auto moments = moments_fitted_to(*database_, query.range, query.resolution);
        for (std::size_t done = 0; const Moment& moment : moments) {
            throw_if_stopped(stop);
            const auto visit_row = [&](std::size_t place, const Sample& sample, const LagRollup* summary) {
                const Series& series = *choice.series[place];
                const Millis last = summary ? moment.time + moment.duration - 1 : moment.time;
                visit({moment, series, sample, cursors[place].at(last, series.id, states), summary});
            };
            if (moment.resolution == Resolution::Sample) {
                samples.each_at(moment.time, [&](std::size_t place, const Sample& sample) {
                    visit_row(place, sample, nullptr);
                });
            } else {
                summaries.at(moment.resolution).each_at(moment.time, [&](std::size_t place, Query& row) {
                    LagRollup summary;
                    row.read(summary);
                    visit_row(place, summary.peak(), &summary);
                });
            }
            if (progress)
                progress(static_cast<double>(++done) / static_cast<double>(moments.size()));
        }
    });
}

Resolution Reader::resolution_within(TimeRange range, std::int64_t rows) const {
    return explaining(file_, [&] {
        const Millis from = to_millis(range.from);
        const Millis to = to_millis(range.to);
        const Figure polls =
            Query(*database_,
                  "SELECT count(*) FROM (SELECT 1 FROM polls WHERE time_ms >= ? AND time_ms < ? LIMIT ?)")
                .with(from, to, rows + 1)
                .figure();
        // Counting these would mean reading them.
        const auto periods = [&](Resolution resolution, const Figure& until) {
            const Tier& tier = tier_of(resolution);
            Query span(*database_, fmt::format("SELECT (SELECT max(time_ms) FROM {0} WHERE time_ms < ?2) - "
                                               "(SELECT min(time_ms) FROM {0} WHERE time_ms >= ?1)",
                                               tier.table));
            return std::max<Millis>(span.with(from, until).figure().value_or(0), 0) / tier.step;
        };
        const Figure first_poll =
            Query(*database_, "SELECT min((SELECT min(time_ms) FROM polls), ?)").with(to).figure();
        if (*polls + periods(Resolution::Minute, first_poll) <= rows)
            return Resolution::Sample;
        if (periods(Resolution::Minute, to) <= rows && periods(Resolution::Hour, to) <= rows)
            return Resolution::Minute;
        return periods(Resolution::Hour, to) <= rows ? Resolution::Hour : Resolution::Day;
    });
}

std::optional<PastSnapshot> Reader::snapshot_at(WallTime time) const {
    return explaining(file_, [&] { return read_snapshot(*database_, time); });
}

Changes Reader::changes(TimeRange range, std::int64_t max_findings) const {
    return explaining(file_, [&] { return read_changes(*database_, range, max_findings); });
}

std::vector<DiagnosisSpan> Reader::diagnoses(TimeRange range) const {
    return explaining(file_, [&] { return read_diagnoses(*database_, range); });
}

std::vector<StreamActivity> Reader::activity(TimeRange range) const {
    return explaining(file_, [&] { return read_activity(*database_, range); });
}

} // namespace relaylens::history
