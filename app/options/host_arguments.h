#pragma once

#include <CLI/CLI.hpp>

#include <memory>
#include <optional>

namespace relaylens::options {

/// -h HOST and -P PORT, as the mysql client has them. Copies share their values.
class HostArguments {
public:
    HostArguments(CLI::App& command, const std::string& group, const std::string& host_help);

    /// The SERVER that -h names, with the port of -P.
    std::optional<std::string> server() const;
    bool has_port() const { return values_->port != 0; }
    /// `server` with the port of -P, unless it has its own or is a socket. Throws UsageError.
    std::string with_port(const std::string& server) const;

private:
    struct Values {
        std::string host;
        std::uint16_t port = 0;
    };

    std::shared_ptr<Values> values_ = std::make_shared<Values>();
};

} // namespace relaylens::options
