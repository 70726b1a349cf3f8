#include "models/report/lag/json_report.h"

#include "models/report/json.h"
#include "models/report/lag/row_columns.h"
#include "models/report/words/words.h"
#include "models/topology/wording.h"

namespace relaylens::report {
namespace {

Json seconds(Figure millis) {
    return millis ? Json(static_cast<double>(*millis) / 1000) : Json();
}

Json time_of(Millis millis) {
    return format_iso(history::to_time(millis));
}

Json interval(const std::optional<LagInterval>& lag) {
    return lag ? Json{{"at_least", seconds(lag->low)}, {"at_most", seconds(lag->high)}} : Json();
}

Json peak_of(const std::optional<Peak>& peak) {
    return peak ? Json{{"time", time_of(peak->time)},
                       {"lag_seconds", seconds(peak->lag)},
                       {"lower_bound", peak->lower_bound}}
                : Json();
}

Json cause_of(const std::optional<replication::Diagnosis>& diagnosis) {
    return diagnosis && diagnosis->cause ? Json(name_of(*diagnosis->cause)) : Json();
}

Json diagnosis_of(const std::optional<replication::Diagnosis>& diagnosis) {
    return diagnosis ? Json{{"summary", words_of(*diagnosis).summary},
                            {"evidence", words_of(*diagnosis).evidence},
                            {"transaction", or_null(diagnosis->transaction)},
                            {"tables", diagnosis->tables}}
                     : Json();
}

Json list(const auto& items, const auto& convert) {
    Json array = Json::array();
    for (const auto& item : items)
        array.push_back(convert(item));
    return array;
}

} // namespace

std::string json_opening(const LagAnalysis& analysis) {
    const auto replica = [&](const ReplicaStatistics& r) {
        return Json{{"server", r.series.server},
                    {"channel", *r.series.channel},
                    {"identity", r.series.identity},
                    {"median_seconds", interval(r.median)},
                    {"p95_seconds", interval(r.p95)},
                    {"p99_seconds", interval(r.p99)},
                    {"peak", peak_of(r.peak)},
                    {"delay_seconds", seconds(r.delay_ms)},
                    {"within_objective", analysis.share(r, r.within_ms)},
                    {"above_objective", analysis.share(r, r.above_ms)},
                    {"coverage", analysis.share(r, r.measured_ms)}};
    };
    const auto incident = [&](const Incident& i) {
        const auto& series = analysis.replica(i.series).series;
        return Json{{"cause", cause_of(i.diagnosis)},
                    {"diagnosis", diagnosis_of(i.diagnosis)},
                    {"server", series.server},
                    {"channel", *series.channel},
                    {"start", time_of(i.start)},
                    {"end", time_of(i.end)},
                    {"length_seconds", seconds(i.length_ms)},
                    {"peak", peak_of(i.peak)},
                    {"recovered", i.recovered},
                    {"resolution", name_of(i.resolution)}};
    };
    const auto finding = [](const history::FindingSpan& f) {
        return Json{{"code", f.finding.code.name},
                    {"severity", name_of(f.finding.severity)},
                    {"server", f.server},
                    {"channel", f.channel},
                    {"first", format_iso(f.first)},
                    {"last", format_iso(f.last)},
                    {"open", f.open},
                    {"muted", f.finding.muted},
                    {"summary", words_of(f.finding).summary}};
    };
    const auto setting = [](const history::SettingChange& c) {
        return Json{{"time", format_iso(c.time)},        {"server", or_null(c.server)},
                    {"channel", or_null(c.key.channel)}, {"name", c.key.name},
                    {"before", or_null(c.before)},       {"after", or_null(c.after)}};
    };
    const auto restart = [](const history::Restart& r) {
        return Json{{"time", format_iso(r.time)}, {"server", r.server}, {"started", format_iso(r.started)}};
    };

    std::string text = json_text({{"from", format_iso(analysis.range.from)},
                                  {"to", format_iso(analysis.range.to)},
                                  {"objective_seconds", to_seconds(analysis.objective)},
                                  {"resolution", name_of(analysis.resolution)},
                                  {"replicas", list(analysis.replicas, replica)},
                                  {"incidents", list(analysis.incidents, incident)},
                                  {"findings", list(analysis.changes.findings, finding)},
                                  {"settings_changed", list(analysis.changes.settings, setting)},
                                  {"restarts", list(analysis.changes.restarts, restart)},
                                  {"samples", Json::array()}},
                                 2);
    text.resize(text.rfind(']'));
    return text;
}

void append_json_row(std::string& text, const history::LagRow& row) {
    text.append("\n    {\"time\":\"").append(format_iso(history::to_time(row.moment.time))).append("\"");
    for (const auto& column : row_columns()) {
        text.append(",\"").append(column.name).append("\":");
        const Cell cell = column.cell(row);
        if (!append_number(text, cell))
            text += std::holds_alternative<std::string_view>(cell)
                        ? json_text(std::get<std::string_view>(cell))
                        : "null";
    }
    text += '}';
}

} // namespace relaylens::report
