#pragma once

#include "models/mysql/connection_options.h"
#include "models/mysql/server_error.h"

#include <exception>
#include <functional>

struct MYSQL;
struct x509_store_ctx_st;

namespace relaylens::mysql {

/// Sets up TLS for one login, and judges the server's certificate in the handshake, before any password
/// is sent. The client library can neither pin a certificate nor check a name through a tunnel.
class TlsGuard {
public:
    /// Throws ServerError if the options cannot work.
    TlsGuard(ConnectionOptions options, std::stop_token stop);

    /// Calls mysql_real_connect through `connect`, on this thread, and returns its verdict.
    bool supervise(MYSQL* handle, const std::function<bool()>& connect);
    /// After a failed login: throws if TLS was the cause.
    void throw_if_cause(MYSQL* handle) const;
    bool allows_plain_text() const { return options_.ssl_mode <= SslMode::Preferred; }
    /// After a login: "TLS 1.3, certificate pinned" or "not encrypted".
    std::string describe(MYSQL* handle) const;

private:
    enum class Check { None, GivenAuthority, AuthorityAndName, SystemOrPin };

    static void watch_new_contexts();
    /// Returns how the certificate was trusted, or throws.
    std::string judge(x509_store_ctx_st* chain) const;
    std::string judge_by_system_or_pin(x509_store_ctx_st* chain) const;

    ConnectionOptions options_;
    std::stop_token stop_;
    Check check_ = Check::None;
    std::string protocol_;
    std::string trust_;
    std::string alert_; ///< What the server gave as its reason for ending the handshake.
    std::exception_ptr refusal_;
};

} // namespace relaylens::mysql
