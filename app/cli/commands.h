#pragma once

#include "app/cli/command.h"

#include <vector>

namespace relaylens::cli {

Command add_status(CLI::App& program);
Command add_why(CLI::App& program);
Command add_check(CLI::App& program);
Command add_events(CLI::App& program);
Command add_summary(CLI::App& program);
Command add_demo(CLI::App& program);
Command add_record(CLI::App& program);
Command add_report(CLI::App& program);

/// In the order of the help text.
inline std::vector<Command> add_commands(CLI::App& program) {
    return {
        add_status(program), add_why(program),    add_check(program),   add_record(program),
        add_report(program), add_events(program), add_summary(program), add_demo(program),
    };
}

} // namespace relaylens::cli
