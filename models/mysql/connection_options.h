#pragma once

#include "models/base/time.h"

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace relaylens::mysql {

enum class SslMode { Disabled, Preferred, Required, VerifyCa, VerifyIdentity };

/// "VERIFY_CA"
std::string_view ssl_mode_name(SslMode mode);
/// Throws UsageError.
SslMode parse_ssl_mode(std::string_view name);

/// A password that is fetched only when connecting, because a keyring can take long to answer.
struct StoredPassword {
    std::string key;
    std::optional<std::string> (*look_up)(const std::string& key, const std::stop_token& stop) = nullptr;

    bool operator==(const StoredPassword&) const = default;
};

/// Everything needed to log in to one server.
struct ConnectionOptions {
    std::string host = "127.0.0.1";
    std::uint16_t port = 3306;
    std::string socket; ///< If set, used in place of host and port.
    std::string user;
    std::string password;
    std::optional<StoredPassword> stored_password; ///< If set, used in place of `password`.
    /// A bastion, as [user@]host[:port]. Host, port and socket are then as the bastion sees them.
    std::string ssh;

    /// If empty, TLS is verified unless the server is on a socket or on loopback.
    std::optional<SslMode> ssl_mode;
    std::string ssl_ca;
    std::string ssl_cert;
    std::string ssl_key;
    /// Fingerprints that may take the place of a pinned certificate.
    std::vector<std::string> accepted_certificates;

    std::chrono::seconds connect_timeout{5};
    /// How long the server may stay silent after a request; zero waits for ever. A timeout ends the
    /// connection.
    std::chrono::seconds read_timeout{5};
    /// When the server is to give up a statement, if sooner than that.
    std::optional<std::chrono::seconds> statement_timeout;
    /// For the sandbox's root, who changes its servers: the session stays as the server makes it, and
    /// nothing is held back from it.
    bool unguarded = false;

    /// "db1:3306", "[::1]:3306" or the socket's path.
    std::string address() const;
    /// The address, followed by " via bastion" if there is one.
    std::string route() const;
    /// Whether the last hop stays on one machine, ours or the bastion: a socket, localhost or a loopback
    /// address. Any other name may resolve to anywhere.
    bool is_local() const;
    bool operator==(const ConnectionOptions&) const = default;
};

/// For a server in trouble: statements give up after a second or two, whatever they wait for.
ConnectionOptions with_statement_timeout(ConnectionOptions options);
/// With time enough for the server to scan a whole file in silence, as it may when it seeks a GTID.
ConnectionOptions with_dump_timeout(ConnectionOptions options);

} // namespace relaylens::mysql
