#pragma once

#include <CLI/CLI.hpp>

namespace relaylens::options {

/// Parses as `program.parse` does, but throws UsageError if an argument holds a password. That error
/// takes the place of any other, because CLI11's messages quote the arguments.
void parse_arguments(CLI::App& program, int argc, const char* const* argv);

} // namespace relaylens::options
