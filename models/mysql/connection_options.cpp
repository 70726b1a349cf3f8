#include "models/mysql/connection_options.h"

#include "models/base/error.h"
#include "models/base/ip_address.h"
#include "models/base/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace relaylens::mysql {
namespace {

constexpr std::array<std::string_view, 5> ssl_mode_names{"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA",
                                                         "VERIFY_IDENTITY"};

} // namespace

std::string_view ssl_mode_name(SslMode mode) {
    return ssl_mode_names.at(static_cast<std::size_t>(mode));
}

SslMode parse_ssl_mode(std::string_view name) {
    std::string spelled(trimmed(name));
    std::ranges::replace(spelled, '-', '_');
    const auto found = std::ranges::find_if(ssl_mode_names,
                                            [&](auto known) { return equals_ignoring_case(known, spelled); });
    if (found == ssl_mode_names.end())
        throw UsageError(
            fmt::format("\"{}\" is no ssl-mode. Choose one of {}.", name, fmt::join(ssl_mode_names, ", ")));
    return static_cast<SslMode>(found - ssl_mode_names.begin());
}

std::string ConnectionOptions::address() const {
    return socket.empty() ? host_and_port(host, port) : socket;
}

std::string ConnectionOptions::route() const {
    return ssh.empty() ? address() : address() + " via " + ssh;
}

bool ConnectionOptions::is_local() const {
    const auto ip = IpAddress::parse(host);
    return !socket.empty() || equals_ignoring_case(host, "localhost") || (ip && ip->is_loopback());
}

ConnectionOptions with_statement_timeout(ConnectionOptions options) {
    options.statement_timeout = std::chrono::seconds(2);
    return options;
}

ConnectionOptions with_dump_timeout(ConnectionOptions options) {
    options.read_timeout = std::max(options.read_timeout, std::chrono::seconds(60));
    return options;
}

} // namespace relaylens::mysql
