#pragma once

#include "models/base/error.h"

namespace relaylens::mysql {

/// Numbers for the logins that we ourselves call off, beyond those of MySQL and MariaDB.
namespace own_error {
constexpr unsigned password_needed = 100001;
constexpr unsigned tls_refused = 100002;
constexpr unsigned certificate_changed = 100003;
constexpr unsigned ssh_refused = 100004;
constexpr unsigned tls_too_old = 100005;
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
    /// The server is out of reach or the connection is gone. Trying again later may work.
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

struct ConnectionOptions;

/// Words a failure to connect with its cause and remedy.
ServerError explain_connect_failure(unsigned code, const std::string& message,
                                    const ConnectionOptions& options);

} // namespace relaylens::mysql
