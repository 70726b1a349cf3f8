#pragma once

#include "app/cli/command.h"

#include <vector>

namespace relaylens::cli {

/// In the order of the help text.
inline std::vector<Command> add_commands([[maybe_unused]] CLI::App& program) {
    return {};
}

} // namespace relaylens::cli
