#include "app/cli/commands.h"
#include "app/cli/monitor_arguments.h"
#include "app/cli/standard_output.h"
#include "models/platform/io/standard_streams.h"
#include "models/report/status/status_report.h"
#include "models/topology/graph.h"

#include <algorithm>

namespace relaylens::cli {
namespace {

struct StatusChoices {
    bool watch = false;
    std::string format = "table";
};

std::string render(const replication::Snapshot& snapshot, const std::string& format) {
    if (format == "json")
        return report::status_json(snapshot);
    return format == "table" ? report::status_table(snapshot, output_takes_colour())
                             : report::status_metrics(snapshot);
}

bool watch(const MonitorArguments& servers, const PaceArguments& pace, const std::string& format,
           const std::stop_token& stop) {
    const auto duration = pace.duration();
    monitor::Monitor monitor(pace.interval());
    servers.start(monitor, stop);
    return follow(monitor, duration, stop, [&](const monitor::SnapshotPtr& snapshot) {
        if (format == "table" && is_terminal(StandardStream::Output))
            print_screen(render(*snapshot, format));
        else
            print(render(*snapshot, format) + (format == "json" ? "" : "\n"));
    });
}

bool show_once(const MonitorArguments& servers, const std::string& format, const std::stop_token& stop) {
    const auto snapshot = servers.poll_until_settled(stop);
    print(render(*snapshot, format));
    const bool reached_any = std::ranges::any_of(snapshot->servers, replication::is_answering);
    // The table gives the reasons itself.
    if (format != "table" || !is_terminal(StandardStream::Output))
        report_problems(*snapshot);
    return reached_any;
}

} // namespace

Command add_status(CLI::App& program) {
    auto* parser = program.add_subcommand("status", "Show the topology, its lag and its problems");
    const MonitorArguments servers(*parser);
    const auto choices = std::make_shared<StatusChoices>();
    parser->add_flag("--watch", choices->watch, "Keep polling; --duration implies it");
    const PaceArguments pace(*parser);
    parser->add_option("--format", choices->format)
        ->transform(CLI::IsMember({"table", "json", "prometheus"}, CLI::ignore_case))
        ->capture_default_str();
    parser->footer("Examples:\n  relaylens status monitor@db1 monitor@db2 --password\n"
                   "  relaylens status db1 --discover '*.db.example.com' --watch");
    return {parser, [=](const std::stop_token& stop) {
                pace.interval(); // a mistake in it is reported even where it has no effect
                const bool reached_any = choices->watch || pace.duration()
                                             ? watch(servers, pace, choices->format, stop)
                                             : show_once(servers, choices->format, stop);
                return reached_any ? exit_done : exit_failed;
            }};
}

} // namespace relaylens::cli
