#include "models/report/lag/html_report.h"

#include "models/base/text.h"
#include "models/findings/catalogue.h"
#include "models/report/lag/markup.h"
#include "models/report/lag/summary_words.h"
#include "models/report/lag/svg_charts.h"
#include "models/report/lag/svg_topology.h"
#include "models/report/words/words.h"
#include "models/resources/resources.h"
#include "models/topology/wording.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::report {
namespace {

using history::Resolution;
using history::to_duration;
using history::to_time;

constexpr std::size_t max_rows = 500;

struct Column {
    enum Kind { Text, Short, Number };
    std::string_view title;
    Kind kind = Text;
};

struct TableCell {
    std::string text;
    std::string_view tone;
    std::string_view heading; ///< A line above the text.
};

std::pair<Millis, Millis> badness(const ReplicaStatistics& replica) {
    return {replica.above_ms, replica.peak ? replica.peak->lag - replica.delay_ms : INT64_MIN};
}

/// The `count` that rank highest, in the order they had.
template <typename Item>
std::vector<const Item*> foremost(const std::vector<Item>& items, const auto& rank,
                                  std::size_t count = max_rows) {
    std::vector<const Item*> chosen;
    chosen.reserve(items.size());
    for (const Item& item : items)
        chosen.push_back(&item);
    std::ranges::stable_sort(chosen, std::greater(), [&](const Item* item) { return rank(*item); });
    chosen.resize(std::min(chosen.size(), count));
    std::ranges::sort(chosen);
    return chosen;
}

/// Everything that reaches the page goes through `escaped`, here or in a figure.
class Page {
public:
    Page(const history::Reader& history, const LagAnalysis& analysis, Zone zone)
        : history_(history), analysis_(analysis), zone_(zone) {}

    std::string write(const std::stop_token& stop) && {
        const std::string period = fmt::format("{} to {}", format_time(analysis_.range.from, zone_),
                                               format_time(analysis_.range.to, zone_));
        html_ =
            R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">)"
            R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
            R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">)";
        add("title", "Replication lag, " + period);
        html_ += fmt::format("<style>\n{}</style></head><body><main>\n", resources::report_css);
        add("h1", "Replication lag report");
        add("p", fmt::format("{} ({})", period, format_duration(analysis_.range.to - analysis_.range.from)),
            "note");
        add_summary();
        add_causes();
        add_charts(stop);
        add_replicas();
        add_incidents();
        add_findings();
        add_changes();
        add_topology();
        add_method();
        return std::move(html_) + "</main></body></html>\n";
    }

private:
    void add(std::string_view tag, std::string_view text, std::string_view kind = {}) {
        html_ += fmt::format("<{0}{1}>{2}</{0}>\n", tag,
                             kind.empty() ? "" : fmt::format(R"( class="{}")", kind), escaped(text));
    }

    void add_table(const std::vector<Column>& columns, const std::vector<std::vector<TableCell>>& rows,
                   std::size_t out_of) {
        if (rows.empty())
            return add("p", "None.");
        const auto alignment = [](const Column& column) {
            return column.kind == Column::Number ? "right" : "left";
        };
        html_ += R"(<table width="100%"><thead><tr>)";
        for (const Column& column : columns)
            html_ += fmt::format(R"(<th align="{}">{}</th>)", alignment(column), column.title);
        html_ += "</tr></thead>\n";
        for (const auto& row : rows) {
            html_ += "<tr>";
            for (const auto& [column, cell] : std::views::zip(columns, row))
                html_ += fmt::format(
                    R"(<td align="{}" class="{} {}">{}{}</td>)", alignment(column),
                    column.kind == Column::Text ? "" : "short", cell.tone,
                    cell.heading.empty() ? "" : fmt::format("<strong>{}</strong><br>", escaped(cell.heading)),
                    escaped(cell.text));
            html_ += "</tr>\n";
        }
        html_ += "</table>\n";
        if (rows.size() < out_of)
            add("p",
                fmt::format("These are {} of {}. A JSON report lists them all.", rows.size(),
                            format_count(out_of)),
                "note");
    }

    std::string when(WallTime time, Resolution resolution = Resolution::Sample) const {
        return format_time(time, zone_, resolution == Resolution::Sample ? "%F %T" : "%F %R") +
               (resolution == Resolution::Hour ? " (hour)" : "");
    }

    void add_summary() {
        const auto sentences = summary_in_words(analysis_, zone_);
        add("h2", "Summary");
        add("p", sentences.front(), "verdict");
        add("p", fmt::to_string(fmt::join(sentences | std::views::drop(1), " ")), "text");
    }

    void add_causes() {
        const auto totals = totals_by_cause(analysis_.incidents);
        if (totals.size() < 2)
            return;
        std::vector<std::vector<TableCell>> rows;
        rows.reserve(totals.size());
        for (const CauseTotal& total : totals)
            rows.push_back({{std::string(total.cause ? title_of(*total.cause) : "Not known")},
                            {format_count(total.incidents)},
                            {total.length_ms > 0 ? format_duration(to_duration(total.length_ms)) : "unknown"},
                            {describe(total.peak)}});
        add("h2", "Causes");
        add_table({{"Cause"},
                   {"Incidents", Column::Number},
                   {"Time above the objective", Column::Number},
                   {"Worst lag", Column::Number}},
                  rows, rows.size());
    }

    void add_charts(const std::stop_token& stop) {
        const auto worst = foremost(analysis_.replicas, badness, max_chart_lines);

        // Where most of the period has no record, the rest would be too small to read.
        const bool zoomed =
            (analysis_.recorded.to - analysis_.recorded.from) * 2 < analysis_.range.to - analysis_.range.from;
        history::ChartQuery query{.range = zoomed ? analysis_.recorded : analysis_.range,
                                  .buckets = chart_buckets};
        std::set<std::pair<std::string, std::string>> drawn;
        for (const auto* replica : worst) {
            query.servers.push_back(replica->series.identity);
            drawn.emplace(replica->series.identity, *replica->series.channel);
        }
        std::set<std::string> sources;
        for (const auto& server : analysis_.topology.servers) {
            if (!server.identity.empty() && (server.channels.empty() || server.takes_writes) &&
                sources.size() < max_chart_lines)
                sources.insert(server.identity);
        }
        query.servers.append_range(sources);
        auto chart = history_.chart(query, stop);
        std::erase_if(chart.lags,
                      [&](const auto& line) { return !drawn.contains({line.identity, line.channel}); });
        std::erase_if(chart.writes, [&](const auto& line) { return !sources.contains(line.identity); });
        if (chart.lags.empty())
            return;

        add("h2", "Lag");
        html_ += lag_figure(chart, query.range, analysis_.objective, zone_);
        std::string caption =
            fmt::format("Each point is the highest lag within {}; the dashed line is the objective.",
                        format_duration(chart.step));
        if (worst.size() < analysis_.replicas.size())
            caption += fmt::format(" These are the worst {} of {} replicas.", worst.size(),
                                   analysis_.replicas.size());
        if (zoomed)
            caption += " Only the recorded part of the period is shown.";
        if (!chart.gaps.empty())
            caption += " Nothing was recorded where it is grey.";
        if (std::ranges::any_of(chart.lags, [](const auto& line) {
                return std::ranges::any_of(line.points, &history::LagPoint::lower_bound);
            }))
            caption += " Where a line is dotted, the lag was that much or more.";
        add("p", caption, "note");
        if (!chart.writes.empty()) {
            add("h2", "Transactions per second at the source");
            html_ += write_figure(chart, query.range, zone_);
        }
    }

    void add_replicas() {
        std::vector<std::vector<TableCell>> rows;
        auto worst_first = analysis_.replicas;
        std::ranges::stable_sort(worst_first, std::greater(), badness);
        for (const auto& r : worst_first) {
            const std::string delay =
                r.delay_ms > 0 ? ", delayed by " + format_duration(to_duration(r.delay_ms)) : "";
            rows.push_back({{replica_name(r.series) + delay},
                            {describe(r.median)},
                            {describe(r.p95)},
                            {describe(r.p99)},
                            {describe(r.peak)},
                            {r.measured_ms > 0 ? format_share(static_cast<double>(r.within_ms) /
                                                              static_cast<double>(r.measured_ms))
                                               : "–"},
                            {format_share(analysis_.share(r, r.within_ms))},
                            {r.above_ms > 0 ? format_duration(to_duration(r.above_ms)) : "–",
                             r.above_ms > 0 ? "warning" : ""},
                            {format_share(analysis_.share(r, r.measured_ms))}});
        }
        add("h2", "Replicas, worst first");
        add_table({{"Replica"},
                   {"Median", Column::Number},
                   {"p95", Column::Number},
                   {"p99", Column::Number},
                   {"Maximum", Column::Number},
                   {"Within objective,<br>while measured", Column::Number},
                   {"Within objective,<br>whole period", Column::Number},
                   {"Time above", Column::Number},
                   {"Coverage", Column::Number}},
                  rows, rows.size());
    }

    /// What else is on record from the start of `incident`. It need not be the cause.
    std::string circumstances(const Incident& incident, const history::Series& series) const {
        if (incident.resolution == Resolution::Hour)
            return {};
        std::vector<std::string> notes;
        for (const auto& span : analysis_.changes.findings) {
            if (span.first <= to_time(incident.end) && span.last >= to_time(incident.start) &&
                span.identity == series.identity &&
                span.finding.code != replication::fact::ReplicaLagging::code &&
                !std::ranges::contains(notes, span.finding.code.name))
                notes.emplace_back(span.finding.code.name);
        }
        // The transaction that holds a replica up was committed as long before as the lag is high.
        const WallTime committed = to_time(incident.peak.time - incident.peak.lag);
        std::optional<history::NotableTransaction> largest;
        for (const auto& activity : history_.activity(
                 {committed - std::chrono::seconds(5),
                  committed + (incident.resolution == Resolution::Sample ? std::chrono::seconds(5)
                                                                         : std::chrono::seconds(65))})) {
            for (const auto& transaction : activity.transactions) {
                if (!largest || transaction.bytes > largest->bytes)
                    largest = transaction;
            }
        }
        if (largest)
            notes.push_back(fmt::format("{} transaction of {}{}{}", largest->kind,
                                        format_bytes(largest->bytes), largest->tables.empty() ? "" : " on ",
                                        fmt::join(largest->tables, ", ")));
        return fmt::to_string(fmt::join(notes, "; "));
    }

    TableCell cause_of(const Incident& incident, const history::Series& series) const {
        const auto& diagnosis = incident.diagnosis;
        std::string text = diagnosis ? words_of(*diagnosis).summary : "No cause was recorded.";
        if (!diagnosis || !diagnosis->cause) {
            if (const std::string seen = circumstances(incident, series); !seen.empty())
                text += fmt::format(" Seen at the time: {}.", seen);
            return {.text = text, .heading = diagnosis ? "Undecided" : ""};
        }
        if (!text.contains(diagnosis->transaction))
            text += fmt::format(" Transaction {}.", diagnosis->transaction);
        return {.text = text, .heading = title_of(*diagnosis->cause)};
    }

    void add_incidents() {
        std::vector<std::vector<TableCell>> rows;
        for (const Incident* incident :
             foremost(analysis_.incidents, [](const Incident& i) { return i.peak.lag; })) {
            const auto& series = analysis_.replica(incident->series).series;
            std::string length = format_duration(to_duration(incident->length_ms));
            if (!incident->recovered)
                length.insert(0, "≥ ");
            rows.push_back({cause_of(*incident, series),
                            {when(to_time(incident->start), incident->resolution)},
                            {replica_name(series)},
                            {incident->length_ms > 0 ? length : "unknown"},
                            {describe(incident->peak)}});
        }
        add("h2", "Incidents");
        add_table({{"Cause"},
                   {"Start", Column::Short},
                   {"Replica"},
                   {"Length", Column::Number},
                   {"Peak", Column::Number}},
                  rows, analysis_.incidents.size());
    }

    void add_findings() {
        std::vector<std::vector<TableCell>> rows;
        for (const auto* f : foremost(analysis_.changes.findings, [](const auto& one) {
                 return std::pair(one.finding.severity, one.last - one.first);
             })) {
            rows.push_back(
                {{when(f->first)},
                 {f->open               ? "still open"
                  : f->first == f->last ? "one poll"
                                        : format_duration(f->last - f->first)},
                 {fmt::format("{}{}", name_of(f->finding.severity), f->finding.muted ? ", muted" : ""),
                  name_of(f->finding.severity)},
                 {replica_name(f->server, f->channel)},
                 {words_of(f->finding).summary}});
        }
        add("h2", "Findings");
        add_table({{"First seen", Column::Short},
                   {"Length", Column::Number},
                   {"Severity", Column::Short},
                   {"Server"},
                   {"Finding"}},
                  rows, analysis_.changes.findings.size());
    }

    void add_changes() {
        const auto shown = [](const std::optional<std::string>& value) {
            return value.value_or("").empty() ? "none" : *value;
        };
        std::multimap<WallTime, std::vector<TableCell>> by_time;
        for (const auto& restart : analysis_.changes.restarts)
            by_time.insert({restart.time, {{when(restart.time)}, {restart.server}, {"Restarted"}}});
        for (const auto& c : analysis_.changes.settings)
            by_time.insert(
                {c.time,
                 {{when(c.time)},
                  {c.server.empty() ? "the monitor" : replica_name(c.server, c.key.channel.value_or(""))},
                  {fmt::format("{}: {} → {}", c.key.name, shown(c.before), shown(c.after))}}});
        add("h2", "Restarts and changed settings");
        add_table({{"Noticed", Column::Short}, {"Server"}, {"Change"}},
                  by_time | std::views::values | std::views::take(max_rows) | std::ranges::to<std::vector>(),
                  by_time.size());
    }

    void add_topology() {
        add("h2", "Topology at " + when(analysis_.topology.time));
        html_ += topology_figures(analysis_.topology);
    }

    void add_method() {
        add("h2", "How to read this report");
        add("p",
            "Lag is the age of the oldest transaction that a replica has not applied. The objective is " +
                format_duration(analysis_.objective) +
                " on top of any configured delay, and an incident is a stretch above it. Coverage is the "
                "share of the period in which the lag was measured; the median and percentiles are of that "
                "time. The sign ≥ marks a lower bound, or an incident whose end was not seen.",
            "note");
        if (analysis_.resolution != Resolution::Sample)
            add("p",
                fmt::format("Figures come from summaries of each {}. Maximums are exact. A percentile is "
                            "given as the range that it certainly lies in, "
                            "and time counts as within or above the objective only where that is certain. An "
                            "incident that is dated to the minute or hour "
                            "may stand for several.",
                            analysis_.resolution == Resolution::Hour ? "hour" : "minute"),
                "note");
        add("p",
            fmt::format("Times are {}. Made by Relaylens {}.",
                        zone_ == Zone::Utc ? "UTC"
                                           : format_time(analysis_.range.to, zone_,
                                                         "local (%Z, %z, at the end of the period)"),
                        RELAYLENS_VERSION),
            "note");
    }

    const history::Reader& history_;
    const LagAnalysis& analysis_;
    Zone zone_;
    std::string html_;
};

} // namespace

std::string html_report(const history::Reader& history, const LagAnalysis& analysis, Zone zone,
                        const std::stop_token& stop) {
    return Page(history, analysis, zone).write(stop);
}

} // namespace relaylens::report
