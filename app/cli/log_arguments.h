#pragma once

#include "app/cli/log_input.h"
#include "app/options/connection_arguments.h"

namespace relaylens::cli {

/// The arguments of a command that reads logs: SOURCE..., what to select of it, and the connection options.
/// Copies share their values, so a command can capture one before parsing and use it afterwards.
class LogArguments {
public:
    enum class Follow { Never, OnRequest };

    LogArguments(CLI::App& command, Follow follow);

    /// Asks for passwords on the terminal. Throws UsageError.
    LogRequest request(Values values, const std::stop_token& stop) const;

private:
    struct Typed;

    std::shared_ptr<Typed> typed_;
    options::ConnectionArguments connection_;
};

} // namespace relaylens::cli
