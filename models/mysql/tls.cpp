#include "models/mysql/tls.h"

#include "models/base/text.h"
#include "models/mysql/certificates.h"
#include "models/mysql/known_servers.h"
#include "models/platform/io/files.h"
#include "models/platform/io/system_paths.h"

#include <errmsg.h>
#include <fmt/format.h>
#include <mysql.h>
#include <openssl/ssl.h>

#include <algorithm>

namespace relaylens::mysql {
namespace {

thread_local TlsGuard* supervising_guard = nullptr;

/// A folder of authorities that holds none. With it the library trusts nobody unless the guard does, and
/// does not parse a default bundle for every connection.
constexpr const char* no_authorities = null_device;

ServerError tls_refusal(const std::string& message) {
    return {own_error::tls_refused, message};
}

void require_readable(std::string_view option, const std::string& file) {
    if (const auto refusal = read_access_error(file); refusal && !file.empty())
        throw tls_refusal(
            SystemError(fmt::format("Cannot read the {} file {}", option, file), refusal).what());
}

} // namespace

TlsGuard::TlsGuard(ConnectionOptions options, std::stop_token stop)
    : options_(std::move(options)), stop_(std::move(stop)) {
    auto& mode = options_.ssl_mode;
    if (!mode && options_.ssl_ca.empty() && !options_.is_local()) {
        check_ = Check::SystemOrPin;
        mode = SslMode::VerifyCa;
    } else {
        // An authority in ~/.my.cnf is meant for the network, not for the socket.
        if (!mode)
            mode =
                options_.ssl_ca.empty() || !options_.socket.empty() ? SslMode::Preferred : SslMode::VerifyCa;
        if (mode == SslMode::VerifyCa && options_.ssl_ca.empty())
            throw tls_refusal(
                "The ssl-mode VERIFY_CA needs an authority. Give --ssl-ca, or leave the mode out.");
        if (mode >= SslMode::VerifyCa)
            check_ = mode == SslMode::VerifyCa ? Check::GivenAuthority : Check::AuthorityAndName;
    }
    if (check_ == Check::None)
        options_.ssl_ca.clear();
    if (mode == SslMode::Disabled)
        options_.ssl_cert = options_.ssl_key = "";
    require_readable("ssl-ca", options_.ssl_ca);
    require_readable("ssl-cert", options_.ssl_cert);
    require_readable("ssl-key", options_.ssl_key);
}

/// The library offers no callback for certificates, but OpenSSL announces each context that it makes.
void TlsGuard::watch_new_contexts() {
    static constexpr auto verify = [](X509_STORE_CTX* chain, void* argument) -> int {
        auto& guard = *static_cast<TlsGuard*>(argument);
        try {
            guard.protocol_ = SSL_get_version(
                static_cast<SSL*>(X509_STORE_CTX_get_ex_data(chain, SSL_get_ex_data_X509_STORE_CTX_idx())));
            guard.trust_ = guard.judge(chain);
        } catch (...) {
            guard.refusal_ = std::current_exception();
        }
        X509_STORE_CTX_set_error(chain, guard.refusal_ ? X509_V_ERR_CERT_REJECTED : X509_V_OK);
        return guard.refusal_ ? 0 : 1;
    };
    // In TLS 1.3 a client's certificate is turned down after the handshake, where the library sees only a
    // lost connection.
    static constexpr auto note_alert = [](const SSL*, int event, int alert) {
        if (supervising_guard && event == SSL_CB_READ_ALERT && alert >> 8 == SSL3_AL_FATAL)
            supervising_guard->alert_ = SSL_alert_desc_string_long(alert);
    };
    const auto on_new_context = [](void* context, void*, CRYPTO_EX_DATA*, int, long, void*) {
        if (!supervising_guard)
            return;
        SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), verify, supervising_guard);
        SSL_CTX_set_info_callback(static_cast<SSL_CTX*>(context), note_alert);
        // OpenSSL would ask the terminal for the passphrase of a locked key, from whichever thread.
        SSL_CTX_set_default_passwd_cb(static_cast<SSL_CTX*>(context),
                                      [](char*, int, int, void*) { return -1; });
    };
    [[maybe_unused]] static const int once =
        SSL_CTX_get_ex_new_index(0, nullptr, on_new_context, nullptr, nullptr);
}

bool TlsGuard::supervise(MYSQL* handle, const std::function<bool()>& connect) {
    watch_new_contexts();
    // The guard checks the name itself, since the library would check the address that it dials.
    const unsigned mode =
        SSL_MODE_DISABLED + std::to_underlying(std::min(*options_.ssl_mode, SslMode::VerifyCa));
    mysql_options(handle, MYSQL_OPT_SSL_CAPATH, no_authorities);
    for (const auto& [option, file] : {std::pair{MYSQL_OPT_SSL_CA, options_.ssl_ca},
                                       {MYSQL_OPT_SSL_CERT, options_.ssl_cert},
                                       {MYSQL_OPT_SSL_KEY, options_.ssl_key}}) {
        if (!file.empty())
            mysql_options(handle, option, file.c_str());
    }
    mysql_options(handle, MYSQL_OPT_SSL_MODE, &mode);
    // Without TLS, the first login to a caching_sha2_password account needs the server's RSA key.
    const bool ask_for_key = true;
    mysql_options(handle, MYSQL_OPT_GET_SERVER_PUBLIC_KEY, &ask_for_key);

    supervising_guard = this;
    const bool connected = connect();
    supervising_guard = nullptr;
    return connected;
}

std::string TlsGuard::judge(X509_STORE_CTX* chain) const {
    if (stop_.stop_requested())
        throw Cancelled();
    if (check_ == Check::None)
        return "not verified";
    if (check_ == Check::SystemOrPin)
        return judge_by_system_or_pin(chain);

    const bool by_system = options_.ssl_ca.empty();
    const bool with_name = check_ == Check::AuthorityAndName;
    if (const auto flaw = find_flaw(chain, by_system ? Authorities::System : Authorities::Given,
                                    with_name ? options_.host : ""))
        throw tls_refusal(fmt::format(
            "The certificate of {} fails the check against {}: {}. No password was sent. It is issued to {}. "
            "Give the right --ssl-ca and host name, or leave out --ssl-mode and --ssl-ca to pin it on first "
            "use.",
            options_.route(), by_system ? "the system's authorities" : options_.ssl_ca, *flaw,
            subject_of(chain)));
    return with_name ? "and host name verified" : "verified";
}

std::string TlsGuard::judge_by_system_or_pin(X509_STORE_CTX* chain) const {
    const auto route = options_.route();
    const auto fingerprint = fingerprint_of(chain);
    const bool vouched_for = !find_flaw(chain, Authorities::System, options_.host);
    // A server that an authority vouched for is recorded too, or an impostor would pass as a first use.
    const auto offered = vouched_for ? std::string(system_authority) : fingerprint;
    std::optional<std::string> before;
    std::string trusted = offered;
    try {
        before = known_trust(route);
        if (before != offered)
            trusted =
                record_trust(route, offered,
                             vouched_for || std::ranges::contains(options_.accepted_certificates, offered));
    } catch (const Error& failure) {
        throw tls_refusal(fmt::format("Cannot check the certificate of {}. {}", route, failure.what()));
    }
    if (trusted != offered)
        throw CertificateChanged(
            fmt::format(
                "The certificate of {0} has changed, so no password was sent. It was {1}, and is now "
                "{2}, issued to {3}. Someone may be posing as the server. If it was replaced on purpose, "
                "accept it with --accept-certificate {2} or in the server's dialog, or name its "
                "authority with --ssl-ca.",
                route, trusted == system_authority ? "signed by an authority of the system's" : trusted,
                fingerprint, subject_of(chain)),
            fingerprint);
    return vouched_for ? "and host name verified" : before == offered ? "pinned" : "pinned just now";
}

void TlsGuard::throw_if_cause(MYSQL* handle) const {
    if (refusal_)
        std::rethrow_exception(refusal_);
    const std::string_view reason = mysql_error(handle);
    // The alert goes unread if the server hangs up before our next write.
    const bool hung_up = !options_.ssl_cert.empty() && !protocol_.empty() &&
                         reason.contains("sending authentication information");
    if (hung_up || alert_.contains("certificate") || alert_ == "unknown CA")
        throw tls_refusal(fmt::format("{} does not accept the client's certificate. It must be in date, "
                                      "and signed by an authority in the server's ssl_ca.",
                                      options_.route()));
    if (mysql_errno(handle) != CR_SSL_CONNECTION_ERROR)
        return;
    const bool too_old = reason.contains("unsupported protocol") || reason.contains("alert protocol version");
    if (too_old || reason.contains("server doesn't support"))
        throw ServerError(
            too_old ? own_error::tls_too_old : own_error::tls_refused,
            fmt::format(
                "{} offers no TLS{}, so no password was sent. Set up TLS on the server, reach it on its own "
                "machine with --ssh, or allow an unencrypted connection with --ssl-mode=DISABLED (TLS in the "
                "server's dialog).",
                options_.route(), too_old ? " of version 1.2 or later" : ""));
    for (const auto* file_trouble : {"Unable to get", "does not match", "set_default_verify_paths"}) {
        if (reason.contains(file_trouble))
            throw tls_refusal(
                fmt::format("The TLS files for {} cannot be used ({}). The ssl-ca, ssl-cert and "
                            "ssl-key must be PEM files, and the key must be the certificate's "
                            "and have no passphrase.",
                            options_.route(), reason));
    }
    // A handshake also fails when the link drops, so this one is worth another try.
    throw ServerError(CR_SSL_CONNECTION_ERROR,
                      fmt::format("The TLS handshake with {} failed ({}). The server must speak TLS 1.2 or "
                                  "later, and trust the client's certificate if there is one.",
                                  options_.route(), reason));
}

std::string TlsGuard::describe(MYSQL* handle) const {
    if (!mysql_get_ssl_cipher(handle))
        return !options_.socket.empty() ? "socket" : options_.is_local() ? "loopback, no TLS" : "no TLS";
    return fmt::format("TLS {}, certificate {}", protocol_.substr(protocol_.find('v') + 1), trust_);
}

} // namespace relaylens::mysql
