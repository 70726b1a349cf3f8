#pragma once

#include "app/options/host_arguments.h"
#include "models/monitor/discovery.h"
#include "models/monitor/server_choices.h"

#include <CLI/CLI.hpp>

#include <functional>
#include <memory>

namespace relaylens::options {

/// The connection options of a command, and the servers that they and SERVER arguments stand for.
/// Copies share their values, so a command can capture one before parsing and use it afterwards.
class ConnectionArguments {
public:
    enum class Discover { No, Yes };
    /// Gets a description such as "ann@db1:3306", and returns the password. Throws Cancelled.
    using AskPassword = std::function<std::string(const std::string& account)>;

    /// Declares the options on `command`, and --discover if wanted.
    explicit ConnectionArguments(CLI::App& command, Discover discover = Discover::No);

    const HostArguments& host() const { return host_; }

    /// The server of --host, then one for each name; with neither, the saved servers. Asks for passwords on
    /// the terminal. Throws UsageError, also if that gives no server.
    std::vector<monitor::ServerDefinition> servers(const std::vector<std::string>& names,
                                                   const std::stop_token& stop) const;
    monitor::ServerDefinition server(const std::string& name, const std::stop_token& stop) const;

    /// For the window: the servers named by `names`, or by --host, --port, --socket, --login-path or
    /// --defaults-file alone. May be empty. `ask` is called at most once, for --password.
    std::vector<monitor::ServerDefinition> named_servers(const std::vector<std::string>& names,
                                                         const AskPassword& ask) const;

    /// The patterns of --discover.
    std::vector<monitor::AddressPattern> allowed_patterns() const;

private:
    struct Values;
    std::vector<monitor::ServerDefinition> define(const std::vector<monitor::ServerChoices>& servers,
                                                  const AskPassword& ask) const;
    std::vector<monitor::ServerChoices> choose(std::vector<std::string> names) const;

    std::shared_ptr<Values> values_;
    HostArguments host_;
};

/// Whether a SOURCE is a server, which is so if it begins with mysql://.
bool is_server_source(std::string_view source);

/// For an argument that may be a SOURCE or a SERVER: false for "-", a file, a folder and whatever is
/// spelled like one, so that a mistyped file name is never dialled.
bool is_server_argument(std::string_view argument);

} // namespace relaylens::options
