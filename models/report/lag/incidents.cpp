#include "models/report/lag/incidents.h"

#include <algorithm>
#include <queue>

namespace relaylens::report {

using history::Resolution;

void IncidentFinder::add(const history::LagRow& row) {
    constexpr Millis bridged_silence = history::minute_ms;
    const auto peak = Peak::of(row);
    if (!peak)
        return;
    const Millis limit = limit_for(row, objective_);
    const Millis end = row.moment.time + (row.summary ? row.moment.duration : 0);
    const Millis start = end - row.moment.duration;
    const bool goes_on = !incidents_.empty() && !incidents_.back().recovered &&
                         start - incidents_.back().end < bridged_silence;
    if (peak->lag <= limit) {
        if (goes_on && !peak->lower_bound)
            incidents_.back().recovered = true;
        return;
    }

    if (!goes_on)
        incidents_.push_back({.series = row.series.id, .start = start, .peak = *peak});
    Incident& incident = incidents_.back();
    incident.end = end;
    incident.resolution = std::max(incident.resolution, row.moment.resolution);
    each_part(
        row, [&](LagInterval lag, Millis duration) { incident.length_ms += lag.low > limit ? duration : 0; });
    if (peak->lag > incident.peak.lag)
        incident.peak = *peak;
}

std::vector<Incident> sharpened(std::vector<Incident> incidents, const history::Reader& history,
                                Duration objective, const std::stop_token& stop) {
    constexpr Millis rows_per_query = 100; // What preparing one costs.
    Millis row_budget = 150'000;

    const auto milder = [](const Incident& left, const Incident& right) {
        return left.peak.lag < right.peak.lag;
    };
    std::priority_queue waiting(milder, std::exchange(incidents, {}));
    while (!waiting.empty()) {
        const Incident coarse = waiting.top();
        waiting.pop();
        const bool from_hours = coarse.resolution == Resolution::Hour;
        const Millis max_rows = (coarse.end - coarse.start) / (from_hours ? history::minute_ms : 1000);
        if (coarse.resolution == Resolution::Sample || max_rows + rows_per_query > row_budget) {
            incidents.push_back(coarse);
            continue;
        }

        IncidentFinder finder(objective);
        row_budget -= rows_per_query;
        history.each_lag_row(
            {{history::to_time(coarse.start), history::to_time(coarse.end + 1)},
             {coarse.series},
             from_hours ? Resolution::Minute : Resolution::Sample},
            [&](const history::LagRow& row) {
                // A poll's time is the end of what it stands for; a roll-up's is the start.
                if (row.moment.time < coarse.end || !row.summary)
                    finder.add(row);
                --row_budget;
            },
            stop);
        auto finer = std::move(finder).finish();
        if (finer.empty())
            incidents.push_back(coarse);
        else
            finer.back().recovered = finer.back().recovered || coarse.recovered;
        for (const Incident& incident : finer) {
            if (incident.resolution < coarse.resolution)
                waiting.push(incident);
            else
                incidents.push_back(incident);
        }
    }
    std::ranges::sort(incidents, {},
                      [](const Incident& incident) { return std::pair(incident.start, incident.series); });
    return incidents;
}

void explain(std::vector<Incident>& incidents, const std::vector<history::DiagnosisSpan>& diagnoses,
             Duration objective) {
    using history::DiagnosisSpan;
    using history::to_time;
    for (Incident& incident : incidents) {
        // Lag grows no faster than time passes, so it has been growing for at least this long.
        const history::TimeRange whole{to_time(incident.start) - objective, to_time(incident.end + 1)};
        const history::TimeRange growth{whole.from, incident.resolution == Resolution::Sample
                                                        ? to_time(incident.peak.time + 1)
                                                        : whole.to};
        const auto of_series =
            std::ranges::equal_range(diagnoses, incident.series, {}, &DiagnosisSpan::series);
        const auto first = std::ranges::partition_point(
            of_series, [&](const auto& span) { return span.time.to <= whole.from; });
        const auto end = std::ranges::partition_point(
            of_series, [&](const auto& span) { return span.time.from < whole.to; });
        const auto main = std::ranges::max_element(first, end, {}, [&](const DiagnosisSpan& span) {
            return std::tuple(span.diagnosis.cause.has_value(), span.time_within(growth),
                              span.time_within(whole));
        });
        if (main != end)
            incident.diagnosis = main->diagnosis;
    }
}

std::vector<CauseTotal> totals_by_cause(const std::vector<Incident>& incidents) {
    std::vector<CauseTotal> totals;
    for (const Incident& incident : incidents) {
        const auto cause = incident.diagnosis ? incident.diagnosis->cause : std::nullopt;
        const auto found = std::ranges::find(totals, cause, &CauseTotal::cause);
        CauseTotal& total = found == totals.end() ? totals.emplace_back(cause) : *found;
        ++total.incidents;
        total.length_ms += incident.length_ms;
        total.peak = std::ranges::max(total.peak, incident.peak, {}, &Peak::lag);
    }
    std::ranges::stable_sort(totals, std::greater(), [](const CauseTotal& total) {
        return std::pair(total.cause.has_value(), total.length_ms);
    });
    return totals;
}

} // namespace relaylens::report
