#include "app/cli/commands.h"
#include "app/cli/log_arguments.h"
#include "models/report/summary/summary_report.h"

namespace relaylens::cli {

Command add_summary(CLI::App& program) {
    auto* parser = program.add_subcommand("summary", "Count what binlogs hold, and verify their checksums");
    const auto format = std::make_shared<std::string>("table");
    parser->add_option("--format", *format)
        ->transform(CLI::IsMember({"table", "json"}, CLI::ignore_case))
        ->capture_default_str();
    const LogArguments arguments(*parser, LogArguments::Follow::Never);
    parser->footer("Examples:\n"
                   "  relaylens summary /var/lib/mysql/bin.index\n"
                   "  relaylens summary mysql://db1 --from 1h --filter schema:shop");
    const auto run = [=](const std::stop_token& stop) {
        const LogRequest request = arguments.request(Values::Unused, stop);
        LogInput input(request, stop);
        auto summary = log::summarize(input.source(), input.definitions(), request.selection, stop);
        try {
            if (!summary.fault)
                input.require_complete();
        } catch (const Error&) {
            summary.fault = std::current_exception();
        }
        if (!summary.fault || summary.events != 0)
            input.print(*format == "json" ? report::summary_json(summary) : report::summary_table(summary));
        if (summary.fault)
            std::rethrow_exception(summary.fault);
        input.note_missing_columns();
        input.note_unfinished(summary.unfinished);
        return exit_done;
    };
    return {parser, run};
}

} // namespace relaylens::cli
