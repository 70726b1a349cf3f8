#include "app/options/parse_arguments.h"

#include "models/base/diagnostic_log.h"
#include "models/base/text.h"
#include "models/monitor/server_address.h"

#include <filesystem>
#include <span>

namespace relaylens::options {
namespace {

/// A filter such as `row.email:ann@example.org` looks like user:password@host.
constexpr std::string_view free_text_option = "--filter";

bool is_password_argument(std::string_view argument) {
    if (argument.starts_with("--")) {
        const auto equals = argument.find('=');
        if (equals == argument.npos)
            return false;
        const auto name = lowercase(argument.substr(0, equals));
        return name.contains("pass") || name.contains("pwd") ||
               (name != free_text_option && is_password_argument(argument.substr(equals + 1)));
    }
    if (argument.starts_with("-p"))
        return argument.size() > 2;
    std::error_code ignored;
    return monitor::holds_password(argument) && !std::filesystem::exists(argument, ignored);
}

void refuse_passwords(std::span<const char* const> arguments) {
    for (std::size_t i = 1; i < arguments.size(); ++i) {
        if (arguments[i - 1] != free_text_option && is_password_argument(arguments[i]))
            throw monitor::password_refusal();
    }
}

} // namespace

Program::Program(const std::string& name)
    : App("Relaylens monitors MySQL replication and decodes binlogs.", name) {
    set_help_flag("-?,--help", "Print this help message and exit");
    set_version_flag("--version", name + " " RELAYLENS_VERSION);
}

void add_verbose_flag(CLI::App& command) {
    command.add_flag_callback("--verbose", write_diagnostics_to_stderr,
                              "Log connections, statements and the inputs of figures to standard error");
}

std::string refuse_empty(const std::string& value) {
    return value.empty() ? "the value is empty" : "";
}

void parse_arguments(CLI::App& program, int argc, const char* const* argv) {
    // Parsing comes first so that the caller knows the command, which decides the exit status.
    try {
        program.parse(argc, argv);
    } catch (const std::exception&) {
        refuse_passwords(std::span(argv, argc));
        throw;
    }
    refuse_passwords(std::span(argv, argc));
}

} // namespace relaylens::options
