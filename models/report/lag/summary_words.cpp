#include "models/report/lag/summary_words.h"

#include "models/base/text.h"
#include "models/report/words/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace relaylens::report {
namespace {

using history::to_duration;

std::string words(Millis duration) {
    return format_duration(to_duration(duration));
}

std::string verdict(const LagAnalysis& analysis) {
    const auto& replicas = analysis.replicas;
    const auto count = [&](const auto& test) {
        return static_cast<std::size_t>(std::ranges::count_if(replicas, test));
    };
    const auto measured = count([](const ReplicaStatistics& r) { return r.measured_ms > 0; });
    const auto above = count([&](const ReplicaStatistics& r) {
        return std::ranges::contains(analysis.incidents, r.series.id, &Incident::series);
    });
    const auto within =
        count([](const ReplicaStatistics& r) { return r.measured_ms > 0 && r.within_ms == r.measured_ms; });
    const auto subject = [&](std::size_t some) {
        if (replicas.size() == 1)
            return replica_name(replicas.front().series);
        if (some < replicas.size())
            return fmt::format("{} of {} replicas", some, replicas.size());
        return some == 2 ? std::string("Both replicas") : fmt::format("All {} replicas", some);
    };
    const std::string objective = format_duration(analysis.objective);
    if (measured == 0)
        return "The lag could not be measured at any time in this period.";
    if (above > 0)
        return fmt::format("{} went above the objective of {}, in {}.", subject(above), objective,
                           format_count(analysis.incidents.size(), "incident"));
    if (within > 0)
        return fmt::format("{} stayed within the objective of {} whenever the lag was measured.",
                           subject(within), objective);
    return fmt::format("The measurements do not show whether the objective of {} was kept throughout.",
                       objective);
}

std::string worst_lag(const LagAnalysis& analysis, Zone zone) {
    const auto beyond_delay = [](const ReplicaStatistics& r) {
        return r.peak ? r.peak->lag - r.delay_ms : INT64_MIN;
    };
    const auto& worst = *std::ranges::max_element(analysis.replicas, {}, beyond_delay);
    if (!worst.peak || worst.peak->lag == 0)
        return {};
    Millis time = worst.peak->time;
    auto resolution = analysis.resolution;
    for (const Incident& incident : analysis.incidents) {
        if (incident.series == worst.series.id && incident.peak.lag == worst.peak->lag)
            std::tie(time, resolution) = std::pair(incident.peak.time, incident.resolution);
    }
    return fmt::format("The worst lag was {}{}, on {} {} {}.", worst.peak->lower_bound ? "at least " : "",
                       words(worst.peak->lag), replica_name(worst.series),
                       resolution == history::Resolution::Hour ? "in the hour from" : "at",
                       format_time(history::to_time(time), zone, "%R on %F"));
}

std::string max_above(const LagAnalysis& analysis) {
    const auto& worst = *std::ranges::max_element(analysis.replicas, {}, &ReplicaStatistics::above_ms);
    if (worst.above_ms == 0)
        return {};
    return fmt::format("{} spent the most time above the objective: {} in all.", replica_name(worst.series),
                       words(worst.above_ms));
}

std::string main_cause(const LagAnalysis& analysis) {
    const auto totals = totals_by_cause(analysis.incidents);
    if (totals.empty() || !totals.front().cause)
        return {};
    const CauseTotal& main = totals.front();
    const std::string cause = lowercase(title_of(*main.cause));
    if (totals.size() == 1)
        return fmt::format("The cause was {}{}.", main.incidents > 1 ? "always " : "", cause);
    return fmt::format("The costliest known cause was {}, in {} of the incidents.", cause,
                       format_count(main.incidents));
}

std::string coverage(const LagAnalysis& analysis) {
    const auto [least, most] =
        std::ranges::minmax_element(analysis.replicas, {}, &ReplicaStatistics::measured_ms);
    const double low = analysis.share(*least, least->measured_ms);
    const double high = analysis.share(*most, most->measured_ms);
    std::string share = format_share(low);
    if (high - low > 0.001)
        share = fmt::format("between {} and {}", share, format_share(high));
    return fmt::format("Lag was measured for {} of the period{}.", share,
                       low < 1 ? "; the rest does not count as within the objective" : "");
}

std::string other_events(const LagAnalysis& analysis) {
    const auto& changes = analysis.changes;
    const auto critical = std::ranges::count(changes.findings, replication::Severity::Critical,
                                             [](const auto& f) { return f.finding.severity; });
    if (changes.findings.empty() && changes.restarts.empty() && changes.settings.empty())
        return "There were no findings, restarts or changed settings.";
    const auto counted = [](std::size_t count, std::string_view noun) {
        return count == 0 ? fmt::format("no {}s", noun) : format_count(count, noun);
    };
    return fmt::format("The monitor noted {}{}, {} and {}.", counted(changes.findings.size(), "finding"),
                       critical > 0 ? fmt::format(" ({} critical)", critical) : "",
                       counted(changes.restarts.size(), "restart"),
                       counted(changes.settings.size(), "changed setting"));
}

} // namespace

std::string format_share(double share) {
    if (share <= 0 || share >= 1)
        return share <= 0 ? "0%" : "100%";
    const double hundredths = std::floor(share * 10'000 + 1e-9);
    return hundredths == 0 ? "< 0.01%" : fmt::format("{:.2f}%", hundredths / 100);
}

std::string describe(const std::optional<LagInterval>& lag) {
    if (!lag)
        return "unknown";
    const std::string low = words(lag->low);
    if (!lag->high)
        return "≥ " + low;
    std::string high = words(*lag->high);
    if (low == high)
        return high;
    return lag->low == 0 ? "≤ " + high : fmt::format("{} to {}", low, high);
}

std::string describe(const std::optional<Peak>& peak) {
    return describe(
        peak.transform([](const Peak& p) { return LagInterval{p.lag, p.lower_bound ? Figure() : p.lag}; }));
}

std::vector<std::string> summary_in_words(const LagAnalysis& analysis, Zone zone) {
    std::vector sentences{verdict(analysis),    worst_lag(analysis, zone), max_above(analysis),
                          main_cause(analysis), coverage(analysis),        other_events(analysis)};
    std::erase(sentences, "");
    return sentences;
}

} // namespace relaylens::report
