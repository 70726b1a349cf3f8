#include "app/cli/commands.h"
#include "app/cli/monitor_arguments.h"
#include "app/cli/standard_output.h"
#include "models/base/text.h"
#include "models/history/recorder.h"
#include "models/history/retention.h"
#include "models/report/lag/report_file.h"
#include "models/report/status/status_report.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

using history::RecorderState;

struct RecordChoices {
    std::string history;
    std::string prometheus_file;
    std::string keep_samples;
    std::string keep_minutes;
    std::string keep_hours;
};

/// Says when a trouble begins, changes or ends, rather than at every poll.
class Trouble {
public:
    explicit Trouble(std::string all_clear) : all_clear_(std::move(all_clear)) {}

    void update(const std::string& problem) {
        if (std::exchange(problem_, problem) != problem)
            complain(problem.empty() ? all_clear_ : problem);
    }
    bool stands() const { return !problem_.empty(); }

private:
    std::string all_clear_;
    std::string problem_;
};

/// The collector usually runs as another user.
void write_metrics(const std::string& file, const replication::Snapshot& snapshot, bool recording) {
    replace_file(
        file,
        report::status_metrics(snapshot) +
            fmt::format("# HELP relaylens_history_recording Whether polls are being saved.\n"
                        "# TYPE relaylens_history_recording gauge\nrelaylens_history_recording {:d}\n",
                        recording),
        Readers::Everyone);
}

int record(const MonitorArguments& servers, const PaceArguments& pace, const RecordChoices& choices,
           const std::stop_token& stop) {
    const auto interval = pace.interval();
    const auto duration = pace.duration();
    const auto file =
        choices.history.empty() ? history::default_file() : std::filesystem::path(choices.history);
    const bool feeds_prometheus = !choices.prometheus_file.empty();
    if (feeds_prometheus)
        report::refuse_to_replace_history(choices.prometheus_file, file);

    history::Recorder recorder(file, {history::parse_retention(choices.keep_samples),
                                      history::parse_retention(choices.keep_minutes),
                                      history::parse_retention(choices.keep_hours)});
    if (const auto status = recorder.flush(); status.state != RecorderState::Recording && !feeds_prometheus)
        throw Error(status.problem);

    Trouble with_history("Recording again to " + file.string());
    Trouble with_metrics("Writing again to " + choices.prometheus_file);
    bool reached_any = false;
    {
        monitor::Monitor monitor(interval,
                                 [&](const monitor::SnapshotPtr& snapshot) { recorder.record(*snapshot); });
        servers.start(monitor, stop);
        if (recorder.status().state == RecorderState::Recording)
            complain(fmt::format("Recording to {} every {}", file.string(), format_duration(interval)));
        reached_any = follow(monitor, duration, stop, [&](const monitor::SnapshotPtr& snapshot) {
            const auto status = recorder.status();
            with_history.update(status.problem);
            if (!feeds_prometheus)
                return;
            try {
                write_metrics(choices.prometheus_file, *snapshot, status.state != RecorderState::Failing);
                with_metrics.update({});
            } catch (const std::exception& failure) {
                with_metrics.update(failure.what());
            }
        });
    }
    const auto status = recorder.flush();
    with_history.update(status.problem);
    print(printable(fmt::format("Recorded {} to {}.", format_count(status.saved, "poll"), file.string())) +
          '\n');
    return reached_any && !with_history.stands() && !with_metrics.stands() ? exit_done : exit_failed;
}

} // namespace

Command add_record(CLI::App& program) {
    auto* parser = program.add_subcommand("record", "Record history without a window");
    const MonitorArguments servers(*parser);
    const PaceArguments pace(*parser);
    const auto choices = std::make_shared<RecordChoices>();
    parser->add_option("--history", choices->history, "By default, the one that the window shows")
        ->type_name("FILE");
    parser
        ->add_option("--prometheus-file", choices->prometheus_file,
                     "Rewritten at each poll, for node_exporter's textfile collector")
        ->type_name("FILE");
    parser
        ->add_option("--keep-samples", choices->keep_samples,
                     "How long to keep each poll (48h; the file remembers a change)")
        ->type_name("TIME");
    parser->add_option("--keep-minutes", choices->keep_minutes, "How long to keep summaries of minutes (35d)")
        ->type_name("TIME");
    parser->add_option("--keep-hours", choices->keep_hours, "How long to keep summaries of hours (400d)")
        ->type_name("TIME");
    parser->footer(
        "Examples:\n  relaylens record monitor@db1 monitor@db2 --password --duration 10m\n"
        "  relaylens record --history site.db --prometheus-file /var/lib/node_exporter/relaylens.prom");
    return {parser, [=](const std::stop_token& stop) { return record(servers, pace, *choices, stop); }};
}

} // namespace relaylens::cli
