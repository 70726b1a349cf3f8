#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <stop_token>

namespace relaylens::cli {

constexpr int exit_done = 0;
constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

/// A subcommand whose options have been declared.
struct Command {
    CLI::App* parser = nullptr;
    /// Runs after parsing and returns the exit status. Ctrl-C and SIGTERM trigger the token.
    /// What it throws is printed, and ends the program with one of the two statuses below.
    std::function<int(const std::stop_token&)> run;
    int failure_status = exit_failed;
    int usage_status = exit_usage;
};

} // namespace relaylens::cli
