#include "app/options/host_arguments.h"

#include "app/options/parse_arguments.h"
#include "models/base/ip_address.h"
#include "models/base/text.h"
#include "models/monitor/server_address.h"

namespace relaylens::options {

HostArguments::HostArguments(CLI::App& command, const std::string& group, const std::string& host_help) {
    command.add_option("-h,--host", values_->host, host_help)
        ->check(refuse_empty)
        ->type_name("HOST")
        ->group(group);
    const auto take_port = [values = values_](const std::string& typed) {
        values->port = parse_number<std::uint16_t>(typed).value_or(0);
        // It is not quoted: -P is easily typed for -p.
        if (values->port == 0)
            throw UsageError("--port must be a number from 1 to 65535.");
    };
    command.add_option_function<std::string>("-P,--port", take_port, "The port, where the server names none")
        ->type_name("PORT")
        ->group(group);
}

std::optional<std::string> HostArguments::server() const {
    return values_->host.empty() ? std::nullopt : std::optional(with_port(values_->host));
}

std::string HostArguments::with_port(const std::string& server) const {
    if (!has_port())
        return server;
    const auto address = monitor::parse_server_address(server);
    if (address.port || !address.socket.empty())
        return server;
    return server.substr(0, server.rfind(address.text)) + host_and_port(address.host, values_->port);
}

} // namespace relaylens::options
