#include "app/cli/commands.h"
#include "app/cli/progress_line.h"
#include "app/options/host_arguments.h"
#include "models/base/error.h"
#include "models/base/text.h"
#include "models/history/recorder.h"
#include "models/report/lag/report_file.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

struct ReportChoices {
    std::string history;
    std::string from;
    std::string to = "now";
    std::string output;
    std::vector<std::string> replicas;
    std::string objective = "10s";
    std::string resolution = "sample";
    bool utc = false;
};

int write_report(const ReportChoices& choices, const std::stop_token& stop) {
    using history::Resolution;
    const auto format = report::format_of(choices.output);
    if (!format)
        throw UsageError(
            "The name of the --output file must end in .csv, .json or .html; the window also makes PDF");
    const WallTime now = wall_now();
    const WallTime to = parse_time(choices.to, now);
    report::LagReportRequest request{
        .range = {choices.from.empty() ? to - std::chrono::hours(24) : parse_time(choices.from, now), to},
        .objective = parse_duration(choices.objective),
        .rows = choices.resolution == "sample"   ? Resolution::Sample
                : choices.resolution == "minute" ? Resolution::Minute
                                                 : Resolution::Hour,
        .zone = choices.utc ? Zone::Utc : Zone::Local};
    report::check(request);

    const auto file =
        choices.history.empty() ? history::default_file() : std::filesystem::path(choices.history);
    report::refuse_to_replace_history(choices.output, file);
    if (choices.history.empty() && !exists(file))
        throw Error("Nothing has been recorded yet. `relaylens record` and the window write " +
                    file.string() + "; name another history with --history.");
    const history::Reader history(file);
    request.series = report::series_named(history, choices.replicas);
    ProgressLine line;
    const auto progress = [&](double share) {
        line.update([&] { return fmt::format("Reading the history: {:.0f}%", 100 * share); });
    };
    line.print(printable(report::write_report(choices.output, *format, history, request, stop, progress)) +
               '\n');
    return exit_done;
}

} // namespace

Command add_report(CLI::App& program) {
    auto* parser = program.add_subcommand("report", "Write a lag report from the history");
    const auto choices = std::make_shared<ReportChoices>();
    parser->add_option("--output,-o", choices->output, "A .csv, .json or .html file")
        ->type_name("FILE")
        ->required();
    parser->add_option("--history", choices->history, "By default, the one that the window and `record` keep")
        ->type_name("FILE");
    parser
        ->add_option("--from", choices->from,
                     "A time, or an age such as 7d; by default, 24 hours before --to")
        ->type_name("TIME");
    parser->add_option("--to", choices->to)->type_name("TIME")->capture_default_str();
    parser->add_option("--replica", choices->replicas, "Only this one, by name or address; may be repeated")
        ->type_name("NAME");
    const options::HostArguments host(*parser, "OPTIONS", "The same as --replica");
    parser->add_option("--objective", choices->objective, "The most lag that counts as good")
        ->type_name("TIME")
        ->capture_default_str();
    parser->add_option("--resolution", choices->resolution, "What a row of CSV or JSON stands for")
        ->transform(CLI::IsMember({"sample", "minute", "hour"}, CLI::ignore_case))
        ->capture_default_str();
    parser->add_flag("--utc", choices->utc,
                     "Show UTC rather than local time in HTML; CSV and JSON always do");
    parser->footer(
        "Examples:\n  relaylens report --output lag.csv\n"
        "  relaylens report --from 30d --objective 5s --output month.html\n"
        "  relaylens report --from '2027-01-01 22:00' --to 2027-01-02 --replica db3 -o night.json");
    return {parser, [=](const std::stop_token& stop) {
                if (host.server() || host.has_port())
                    choices->replicas.push_back(host.server().value_or(host.with_port("localhost")));
                return write_report(*choices, stop);
            }};
}

} // namespace relaylens::cli
