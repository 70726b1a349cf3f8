#include "models/history/chart_builder.h"

#include <algorithm>

namespace relaylens::history {

// Buckets are aligned to the clock, so that a live chart does not shimmer as its range slides. That can
// split the first and last, for which one bucket is set aside.
ChartBuilder::ChartBuilder(const ChartQuery& query)
    : wanted_(query.servers), from_(to_millis(query.range.from)), to_(to_millis(query.range.to)),
      width_(std::max<Millis>(to_ - from_, 0) / std::max<Millis>(static_cast<Millis>(query.buckets) - 1, 1) +
             1),
      origin_(query.buckets > 1 ? 0 : from_), step_(width_) {
    std::ranges::sort(wanted_);
}

ChartBuilder::Target ChartBuilder::target(const std::string& identity, const std::string& name,
                                          const std::optional<std::string>& channel) {
    const auto [writes, new_server] = write_lines_.try_emplace(identity, writes_.size());
    if (new_server)
        writes_.push_back({.line = {.identity = identity, .server = name}});
    if (!channel)
        return {.write_line = writes->second};
    const auto [lag, new_channel] = lag_lines_.try_emplace({identity, *channel}, lags_.size());
    if (new_channel)
        lags_.push_back({.line = {.identity = identity, .server = name, .channel = *channel}});
    return {.lag_line = lag->second, .write_line = writes->second};
}

void ChartBuilder::add(const Moment& moment, Target target, const LagRollup& summary) {
    if (target.lag_line)
        add_lag(lags_[*target.lag_line], moment, summary);
    else if (summary.mean_writes_per_minute)
        writes_[target.write_line].line.source = true;
    add_writes(writes_[target.write_line], moment, summary);
}

void ChartBuilder::add_recorded(const Moment& moment, Millis covered) {
    if (recorded_.has_passed(moment))
        return;
    step_ = std::max(step_, moment.duration);
    if (const auto gap = recorded_.advance(moment, covered, width_))
        gaps_.push_back(*gap);
}

void ChartBuilder::add(const Poll& poll) {
    if (poll.time < from_ || poll.time >= to_)
        return;
    const Moment moment{.time = poll.time, .duration = poll.duration, .after_gap = poll.after_gap};
    for (const auto& server : poll.servers) {
        if (server.identity.empty() ||
            (!wanted_.empty() && !std::ranges::binary_search(wanted_, server.identity)))
            continue;
        add_recorded(moment, poll.duration);
        for (const auto& series : server.series)
            add(moment, target(server.identity, server.name, series.channel),
                LagRollup::of(series.sample, poll.duration));
    }
}

Chart ChartBuilder::finish() && {
    Chart chart{.gaps = std::move(gaps_), .step = to_duration(step_)};
    for (auto& track : lags_) {
        if (!track.line.points.empty())
            chart.lags.push_back(std::move(track.line));
    }
    for (auto& track : writes_) {
        if (!track.line.points.empty())
            chart.writes.push_back(std::move(track.line));
    }
    return chart;
}

std::optional<TimeRange> ChartBuilder::Continuity::advance(const Moment& moment, Millis covered,
                                                           Millis bucket_width) {
    const bool is_poll = moment.resolution == Resolution::Sample;
    const Millis end = is_poll ? moment.time : moment.time + moment.duration;
    const Millis start = end - covered;
    // A roll-up knows how much of it is missing, but not where. About a whole row's worth makes a gap.
    const bool broken = is_poll
                            ? moment.after_gap || start > end_
                            : start - end_ + uncovered_ >= std::max(bucket_width, moment.duration * 9 / 10);
    std::optional<TimeRange> gap;
    if (last_ && broken)
        gap = {to_time(std::min(end_ - uncovered_, is_poll ? end : start)), to_time(is_poll ? end : start)};
    last_ = moment.time;
    end_ = end;
    uncovered_ = std::max<Millis>(moment.duration - covered, 0);
    return gap;
}

void ChartBuilder::add_lag(LagTrack& track, const Moment& moment, const LagRollup& summary) const {
    const Figure highest = std::max(summary.max_lag_ms, summary.max_bound_ms);
    if (!highest || track.continuity.has_passed(moment))
        return;
    const Millis time = std::max(moment.time, from_);
    const LagPoint point{
        .time = to_time(time),
        .min = to_duration(
            std::min(summary.min_lag_ms.value_or(*highest), summary.min_bound_ms.value_or(*highest))),
        .max = to_duration(*highest),
        .lower_bound = summary.max_bound_ms > summary.max_lag_ms,
        .after_gap =
            track.continuity.advance(moment, summary.recorded_ms - summary.unknown_ms, width_).has_value()};

    auto& points = track.line.points;
    if (points.empty() || time >= track.bucket_end) {
        track.bucket_end = end_of_bucket(time);
        points.push_back(point);
        return;
    }
    LagPoint& merged = points.back();
    merged.min = std::min(merged.min, point.min);
    if (point.max > merged.max) {
        merged.time = point.time;
        merged.max = point.max;
        merged.lower_bound = point.lower_bound;
    }
}

void ChartBuilder::add_writes(WriteTrack& track, const Moment& moment, const LagRollup& summary) const {
    // Each channel of a server carries the server's rate; the first one counts.
    if (!summary.mean_writes_per_minute || track.last >= moment.time)
        return;
    track.last = moment.time;
    const Millis time = std::max(moment.time, from_);
    auto& points = track.line.points;
    if (points.empty() || time >= track.bucket_end) {
        track.bucket_end = end_of_bucket(time);
        track.weight = 0;
        points.push_back({.time = to_time(time)});
    }
    WritePoint& point = points.back();
    const auto weight = static_cast<double>(summary.recorded_ms - summary.writes_unknown_ms);
    track.weight += weight;
    point.mean += (*summary.mean_writes_per_minute / 60 - point.mean) * weight / track.weight;
    point.max = std::max(point.max, static_cast<double>(summary.max_writes_per_minute.value_or(0)) / 60);
}

Millis ChartBuilder::end_of_bucket(Millis time) const {
    return origin_ + start_of(time - origin_, width_) + width_;
}

} // namespace relaylens::history
