#include "models/base/text.h"
#include "models/base/text_table.h"
#include "models/base/utf8.h"
#include "models/report/status/checklist_report.h"
#include "models/report/status/terminal_text.h"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

namespace relaylens::report {
namespace {

using readiness::Step;
using replication::Check;
using replication::CheckResult;

/// A longer value would widen every row. The summary or the JSON has all of it.
constexpr std::size_t widest_value = 48;

std::string table_cell(const std::string& value) {
    if (value.size() <= widest_value)
        return value;
    return beginning_of(value, std::min(value.rfind(' ', widest_value), widest_value));
}

std::string repair_text(const Check& line, std::size_t depth) {
    auto text = indented(line.repair.sql(), depth);
    if (const auto lines = option_file_of(line.repair.steps); !lines.empty())
        text +=
            indented(needs_restart(line.repair.steps) ? "# In my.cnf, then restart:" : "# Also in my.cnf:",
                     depth) +
            indented(lines, depth);
    return text;
}

std::string lines_text(std::span<const Check> lines, bool colour) {
    TextTable table({{"RESULT"}, {"CHECK"}, {"SERVER"}, {"FOUND"}, {"WANTED"}});
    for (const auto& line : lines)
        table.add({std::string(name_of(line.result)), std::string(line.code.name),
                   line.channel.empty() ? line.name : line.name + " (" + line.channel + ')',
                   table_cell(line.found), table_cell(line.wanted)});
    const auto rows = table.lines();
    auto text = rows.front() + '\n';
    std::set<std::string_view> reasons; // each is given once
    for (std::size_t index = 0; const auto& line : lines) {
        text += paint(rows[++index], line.result, colour) + '\n';
        if (line.result != CheckResult::Pass)
            text += indented(printable(line.summary)) +
                    (reasons.insert(line.why).second ? indented(line.why) : "") + repair_text(line, 2);
        else if (line.code == replication::code::failover_candidate)
            text += indented(printable(line.summary));
    }
    return text;
}

std::string route_text(const readiness::Route& route, bool colour) {
    auto text =
        fmt::format("\nThe {} route for {} and its replicas:\n", route.name, printable(route.topology));
    for (int number = 0; const auto& step : route.steps) {
        text += paint(fmt::format("{}. {} ({})", ++number, step.title, name_of(step.state)),
                      step.state == Step::State::Next ? CheckResult::Warn : CheckResult::Pass, colour) +
                '\n';
        if (step.state != Step::State::Done)
            text += indented(step.why);
        for (const auto actions : grouped_actions(step))
            text += indented(printable(fmt::format(
                        "On {}:", fmt::join(actions | std::views::transform(&Check::name), ", ")))) +
                    repair_text(actions.front(), 2);
    }
    return text;
}

} // namespace

std::string checklist_table(const readiness::Checklist& checklist, bool colour) {
    // The routes show the next step in its place.
    auto lines = checklist.lines;
    std::erase_if(lines, [](const Check& line) { return line.code == replication::code::gtid_next_step; });
    auto text = verdict_line(checklist.lines, colour);
    if (!lines.empty())
        text += lines_text(lines, colour);
    for (const auto& route : checklist.routes)
        text += route_text(route, colour);
    return text;
}

} // namespace relaylens::report
