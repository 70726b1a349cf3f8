#include "models/history/lag_rollup.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace relaylens::history {
namespace {

/// Bands end on the round numbers that people choose as objectives, so the time within one is exact.
constexpr std::array<Millis, 25> ends{200,     300,     500,       750,      1'000,   1'500,   2'000,
                                      3'000,   5'000,   7'500,     10'000,   15'000,  20'000,  30'000,
                                      45'000,  60'000,  90'000,    120'000,  180'000, 300'000, 450'000,
                                      600'000, 900'000, 1'200'000, 1'800'000};

Millis band_of(Millis lag) {
    if (const auto end = std::ranges::lower_bound(ends, lag); end != ends.end())
        return *end;
    Millis end = 3'600'000;
    while (end < lag)
        end *= 2;
    return end;
}

void keep_lower(Figure& kept, const Figure& other) {
    if (other && (!kept || other < kept))
        kept = other;
}

void keep_higher(Figure& kept, const Figure& other) {
    kept = std::max(kept, other);
}

void merge_mean(std::optional<double>& mean, Millis weight, std::optional<double> other,
                Millis other_weight) {
    if (!mean)
        mean = other;
    else if (other)
        *mean +=
            (*other - *mean) * static_cast<double>(other_weight) / static_cast<double>(weight + other_weight);
}

} // namespace

Millis band_start(Millis band) {
    if (band > ends.back())
        return band / 2 + 1;
    const auto end = std::ranges::lower_bound(ends, band);
    return (end == ends.begin() ? lowest_band : *std::prev(end)) + 1;
}

std::string histogram_text(const Histogram& histogram) {
    std::string text;
    for (const auto& [band, time] : histogram)
        fmt::format_to(std::back_inserter(text), "{}\"{}\":{}", text.empty() ? '{' : ',', band, time);
    return text.empty() ? text : text + '}';
}

Histogram parse_histogram(std::string_view text) {
    const auto next_number = [&] {
        text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
        Millis number = 0;
        text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
        return number;
    };
    Histogram histogram;
    while (const Millis band = next_number())
        histogram.emplace_hint(histogram.end(), band, next_number());
    return histogram;
}

LagRollup LagRollup::of(const Sample& sample, Millis duration) {
    const Figure bound = sample.lower_bound();
    LagRollup summary{.recorded_ms = duration,
                      .unknown_ms = sample.lag_ms || bound ? 0 : duration,
                      .bounded_ms = bound ? duration : 0,
                      .writes_unknown_ms = sample.writes_per_minute ? 0 : duration,
                      .min_lag_ms = sample.lag_ms,
                      .max_lag_ms = sample.lag_ms,
                      .min_bound_ms = bound,
                      .max_bound_ms = bound,
                      .max_writes_per_minute = sample.writes_per_minute,
                      .max_hop_lag_ms = sample.hop_lag_ms,
                      .max_receive_lag_ms = sample.receive_lag_ms,
                      .max_seconds_behind_source = sample.seconds_behind_source,
                      .max_transactions_behind = sample.transactions_behind,
                      .max_bytes_behind = sample.bytes_behind,
                      .mean_writes_per_minute = sample.writes_per_minute,
                      .mean_lag_ms = sample.lag_ms};
    if (sample.lag_ms > lowest_band)
        summary.histogram[band_of(*sample.lag_ms)] = duration;
    return summary;
}

void LagRollup::merge(const LagRollup& other) {
    merge_mean(mean_lag_ms, known_ms(), other.mean_lag_ms, other.known_ms());
    merge_mean(mean_writes_per_minute, recorded_ms - writes_unknown_ms, other.mean_writes_per_minute,
               other.recorded_ms - other.writes_unknown_ms);
    recorded_ms += other.recorded_ms;
    unknown_ms += other.unknown_ms;
    bounded_ms += other.bounded_ms;
    writes_unknown_ms += other.writes_unknown_ms;
    keep_lower(min_lag_ms, other.min_lag_ms);
    keep_lower(min_bound_ms, other.min_bound_ms);
    for (const auto figure :
         {&LagRollup::max_lag_ms, &LagRollup::max_bound_ms, &LagRollup::max_writes_per_minute,
          &LagRollup::max_hop_lag_ms, &LagRollup::max_receive_lag_ms, &LagRollup::max_seconds_behind_source,
          &LagRollup::max_transactions_behind, &LagRollup::max_bytes_behind})
        keep_higher(this->*figure, other.*figure);
    for (const auto& [band, time] : other.histogram)
        histogram[band] += time;
}

Sample LagRollup::peak() const {
    const bool only_bounded = max_bound_ms > max_lag_ms;
    return {.lag_ms = only_bounded ? std::nullopt : max_lag_ms,
            .lag_min_ms = only_bounded ? max_bound_ms : std::nullopt,
            .writes_per_minute = max_writes_per_minute,
            .hop_lag_ms = max_hop_lag_ms,
            .receive_lag_ms = max_receive_lag_ms,
            .seconds_behind_source = max_seconds_behind_source,
            .transactions_behind = max_transactions_behind,
            .bytes_behind = max_bytes_behind};
}

} // namespace relaylens::history
