#pragma once

#include "models/base/error.h"

#include <cstdint>
#include <optional>
#include <string>

namespace relaylens::monitor {

/// The parts of `[mysql://][user@]host[:port]` or `[user@]/path/to/socket`.
struct ServerAddress {
    std::string user;
    std::string host; ///< Without brackets. Empty for a socket.
    std::optional<std::uint16_t> port;
    std::string socket;
    std::string text; ///< As given, without user or scheme.

    bool operator==(const ServerAddress&) const = default;
};

/// Throws UsageError, which never quotes a password.
ServerAddress parse_server_address(std::string_view text);

bool has_scheme(std::string_view text);
std::string_view without_scheme(std::string_view text);

/// Whether `text` is made only of what host names and IP addresses are made of.
bool is_host(std::string_view text);

/// Whether `text` has the form user:password@host, or is a URL with a password parameter.
bool holds_password(std::string_view text);
/// Says why an argument must hold no password, and what to do instead.
UsageError password_refusal();

} // namespace relaylens::monitor
