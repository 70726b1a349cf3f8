#include "app/cli/commands.h"
#include "app/cli/standard_output.h"
#include "app/options/parse_arguments.h"
#include "models/platform/io/stop_signals.h"

#include <fmt/format.h>

#include <span>

namespace relaylens::cli {
namespace {

/// Also for arguments that cannot be parsed as far as the command.
const Command* chosen_command(const std::vector<Command>& commands, std::span<char*> arguments) {
    for (const Command& command : commands) {
        if (command.parser->parsed())
            return &command;
    }
    for (const char* argument : arguments) {
        for (const Command& command : commands) {
            if (command.parser->get_name() == argument)
                return &command;
        }
    }
    return nullptr;
}

int run(int argc, char** argv) {
    options::Program program("relaylens");
    program.get_formatter()->enable_footer_formatting(false); // An example must stay on one line.
    program.require_subcommand(0, 1);
    const auto commands = add_commands(program);
    for (const Command& command : commands)
        options::add_verbose_flag(*command.parser);
    const auto chosen = [&] { return chosen_command(commands, std::span(argv, argc).subspan(1)); };
    const auto end = [&](std::string_view reason, int status) {
        const Command* command = chosen();
        return command && command->end_without_verdict ? command->end_without_verdict(reason) : status;
    };
    const auto fail = [&](std::string_view message, int status) {
        status = end(message, status);
        complain(message);
        return status;
    };

    // After a command, it names a host.
    if (argc == 2 && std::string_view(argv[1]) == "-h") {
        fmt::print("{}", program.help());
        return exit_done;
    }
    try {
        options::parse_arguments(program, argc, argv);
    } catch (const CLI::Success& help) {
        // Among further arguments it may be a slip in a line that a monitoring system runs.
        const int status =
            argc > 3 ? end("Nothing was checked, as an argument asks for help or the version.", exit_done)
                     : exit_done;
        program.exit(help);
        return status;
    } catch (const std::exception& mistake) {
        std::string_view message = mistake.what();
        if (const auto own_name = program.get_name() + ": "; message.starts_with(own_name))
            message.remove_prefix(own_name.size());
        return fail(fmt::format("{}\nSee --help.", message), exit_usage);
    }
    if (!chosen()) {
        fmt::print(stderr, "{}", program.help());
        return exit_usage;
    }

    try {
        return chosen()->run(stop_on_signals());
    } catch (const OutputClosed&) {
        return end("The output was closed.", exit_done);
    } catch (const Cancelled&) {
        return end("It was interrupted.", exit_failed);
    } catch (const UsageError& mistake) {
        return fail(mistake.what(), exit_usage);
    } catch (const std::exception& failure) {
        return fail(failure.what(), exit_failed);
    }
}

} // namespace
} // namespace relaylens::cli

int main(int argc, char** argv) {
    return relaylens::cli::run(argc, argv);
}
