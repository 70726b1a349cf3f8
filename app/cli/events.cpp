#include "app/cli/commands.h"
#include "app/cli/log_arguments.h"
#include "app/cli/standard_output.h"
#include "models/report/changes/json_changes.h"
#include "models/report/changes/text_changes.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

struct Choices {
    std::string format = "text";
};

std::unique_ptr<capture::ChangeWriter> make_writer(const Choices& choices) {
    return choices.format == "json" ? report::json_change_writer()
                                    : report::text_change_writer(output_takes_colour());
}

int print_events(const LogArguments& arguments, const Choices& choices, const std::stop_token& stop) {
    const auto request = arguments.request(Values::Shown, stop);
    LogInput input(request, stop);
    try {
        input.note_unfinished(input.write_changes(*make_writer(choices)));
    } catch (const Cancelled&) {
        // Ctrl-C is how following ends.
        if (!request.follow)
            throw;
    }
    return exit_done;
}

} // namespace

Command add_events(CLI::App& program) {
    auto* parser = program.add_subcommand("events", "Print the changes in binlogs, from files or a server");
    const auto choices = std::make_shared<Choices>();
    parser->add_option("--format", choices->format)
        ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case))
        ->capture_default_str();
    const LogArguments arguments(*parser, LogArguments::Follow::OnRequest);
    parser->footer("Examples:\n"
                   "  relaylens events /var/lib/mysql/bin.000042 --schema-from db1\n"
                   "  relaylens events mysql://db1 --from 2h --filter 'table:shop.orders type:delete'\n"
                   "  relaylens events mysql://db1 --follow --format json");
    return {parser, [=](const std::stop_token& stop) { return print_events(arguments, *choices, stop); }};
}

} // namespace relaylens::cli
