#pragma once

#include "models/base/time.h"

#include <cstdint>
#include <optional>
#include <string>

namespace relaylens::mysql {

enum class SslMode { Disabled, Preferred, Required, VerifyCa, VerifyIdentity };

/// Everything needed to log in to one server.
struct ConnectionOptions {
    std::string host = "127.0.0.1";
    std::uint16_t port = 3306;
    std::string socket; ///< If set, used in place of host and port.
    std::string user;
    std::string password;

    std::optional<SslMode> ssl_mode;
    std::string ssl_ca;
    std::string ssl_cert;
    std::string ssl_key;

    std::chrono::seconds connect_timeout{5};
    /// How long the server may stay silent after a request; zero waits for ever. A timeout ends the
    /// connection.
    std::chrono::seconds read_timeout{5};

    /// "db1:3306", "[::1]:3306" or the socket's path.
    std::string address() const;
    bool operator==(const ConnectionOptions&) const = default;
};

} // namespace relaylens::mysql
