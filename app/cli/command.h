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
    /// What it throws is printed, and ends the program with one of the statuses above.
    std::function<int(const std::stop_token&)> run;
    /// For a command whose output and status a program takes for a verdict. It is called with the reason
    /// whenever the command ends without one, and returns the exit status.
    std::function<int(std::string_view)> end_without_verdict;
};

} // namespace relaylens::cli
