#pragma once

#include "models/base/error.h"

namespace relaylens::mysql {

/// Numbers for what we ourselves call off, beyond those of MySQL and MariaDB.
namespace own_error {
constexpr unsigned password_needed = 100001;
constexpr unsigned tls_refused = 100002;
constexpr unsigned certificate_changed = 100003;
constexpr unsigned ssh_refused = 100004;
constexpr unsigned tls_too_old = 100005;
constexpr unsigned binlog_stalled = 100006;
constexpr unsigned still_stuck = 100007;
constexpr unsigned incomplete_answer = 100008;
} // namespace own_error

/// An error from the server or the client library.
class ServerError : public Error {
public:
    ServerError(unsigned code, const std::string& message) : Error(message), code_(code) {}

    /// MySQL's error number.
    unsigned code() const { return code_; }
    /// The login was turned away, by either side. Trying again unchanged may lock the account or get this
    /// machine blocked.
    bool login_refused() const;
    /// The account lacks a privilege.
    bool access_denied() const;
    /// The server answers, but has no room for this connection or statement.
    bool server_busy() const;
    /// The server is out of reach or busy, or the connection is gone. A new one may work later.
    bool connection_lost() const;

private:
    unsigned code_;
};

/// The server's certificate is not the one that was pinned.
class CertificateChanged : public ServerError {
public:
    CertificateChanged(const std::string& message, std::string fingerprint)
        : ServerError(own_error::certificate_changed, message), fingerprint_(std::move(fingerprint)) {}

    /// Of the new one, for ConnectionOptions::accepted_certificates.
    const std::string& fingerprint() const { return fingerprint_; }

private:
    std::string fingerprint_;
};

ServerError binlog_stalled(std::string_view address);
/// It has the number that the receiver would give, replication::relay_log_write_error.
ServerError relay_log_full(std::string_view address);
/// For a request that is not sent, because the server is still at the same one.
ServerError still_stuck(std::string_view address, std::string_view request);

struct ConnectionOptions;

/// Words a failure to connect with its cause and remedy.
ServerError explain_connect_failure(unsigned code, const std::string& message,
                                    const ConnectionOptions& options);

} // namespace relaylens::mysql
