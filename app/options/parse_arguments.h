#pragma once

#include <CLI/CLI.hpp>

namespace relaylens::options {

/// A parser with --version, and with --help or -?, since -h is the host.
class Program : public CLI::App {
public:
    explicit Program(const std::string& name);
};

/// Adds --verbose, which turns the diagnostic log on while the arguments are parsed.
void add_verbose_flag(CLI::App& command);

/// A check for an option's value: an unset shell variable must not pass for the option's absence.
std::string refuse_empty(const std::string& value);

/// Parses as `program.parse` does, but throws UsageError if an argument holds a password. That error
/// takes the place of any other, because CLI11's messages quote the arguments.
void parse_arguments(CLI::App& program, int argc, const char* const* argv);

} // namespace relaylens::options
