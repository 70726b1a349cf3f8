#include "app/cli/commands.h"
#include "app/cli/log_arguments.h"
#include "app/cli/script_output.h"
#include "app/cli/standard_output.h"
#include "models/report/changes/json_changes.h"
#include "models/report/changes/text_changes.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

const std::map<std::string, recovery::Conflicts> conflict_choices{
    {"refuse", recovery::Conflicts::Refuse},
    {"keep", recovery::Conflicts::Keep},
    {"overwrite", recovery::Conflicts::Overwrite}};

struct EventsChoices {
    std::string format = "text";
    std::string conflicts = "refuse";
    bool ignore_side_effects = false;
};

std::unique_ptr<log::ChangeWriter> make_writer(const EventsChoices& choices) {
    return choices.format == "json" ? report::json_change_writer()
                                    : report::text_change_writer(output_takes_colour());
}

int print_events(const LogArguments& arguments, const EventsChoices& choices, const std::stop_token& stop) {
    const bool undo = choices.format == "undo-sql";
    const bool is_script = undo || choices.format == "sql";
    auto request = arguments.request(is_script ? Values::Replayed : Values::Shown, stop);
    if (undo && request.follow)
        throw UsageError("undo-sql starts with the newest change, so it cannot --follow");
    request.reads_twice = undo;
    LogInput input(request, stop);
    try {
        if (is_script)
            print_script(input, request,
                         {.undo = undo,
                          .conflicts = conflict_choices.at(choices.conflicts),
                          .ignore_side_effects = choices.ignore_side_effects,
                          .stop = stop});
        else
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
    const auto choices = std::make_shared<EventsChoices>();
    parser->add_option("--format", choices->format)
        ->transform(CLI::IsMember({"text", "json", "sql", "undo-sql"}, CLI::ignore_case))
        ->capture_default_str();
    parser
        ->add_option(
            "--conflicts", choices->conflicts,
            "What SQL does with rows that have changed since: refuse, keep those changes, or overwrite them")
        ->transform(CLI::IsMember(conflict_choices, CLI::ignore_case))
        ->capture_default_str();
    parser->add_flag("--ignore-side-effects", choices->ignore_side_effects,
                     "Print SQL although it may not be exact, as when a trigger would fire");
    const LogArguments arguments(*parser, LogArguments::Follow::OnRequest);
    parser->footer("Examples:\n"
                   "  relaylens events /var/lib/mysql/bin.000042 --schema-from db1\n"
                   "  relaylens events mysql://db1 --from 2h --filter 'table:shop.orders type:delete'\n"
                   "  relaylens events mysql://db1 --follow --format json\n"
                   "  relaylens events mysql://db1 --from 10m --filter table:shop.orders --format undo-sql");
    return {parser, [=](const std::stop_token& stop) { return print_events(arguments, *choices, stop); }};
}

} // namespace relaylens::cli
