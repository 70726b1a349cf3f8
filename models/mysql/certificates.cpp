#include "models/mysql/certificates.h"

#include "models/base/error.h"
#include "models/platform/io/files.h"
#include "models/platform/io/system_paths.h"

#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>

namespace relaylens::mysql {
namespace {

/// The OpenSSL that we ship looks for a bundle where it was built, not where the distribution keeps it.
std::string system_bundle() {
    if (const char* chosen = std::getenv("SSL_CERT_FILE"))
        return chosen;
    for (const char* file : system_ca_bundles) {
        if (!read_access_error(file))
            return file;
    }
    return system_ca_bundles.back();
}

/// Parsed once, and never freed: a cancelled login may still use it while the program exits.
X509_STORE* system_store() {
    static std::mutex mutex;
    static auto& stores = *new std::map<std::string, X509_STORE*>;
    const auto bundle = system_bundle();
    const std::scoped_lock lock(mutex);
    auto& store = stores[bundle];
    if (!store) {
        store = X509_STORE_new();
        X509_STORE_load_file(store, bundle.c_str());
    }
    return store;
}

} // namespace

std::optional<std::string> find_flaw(X509_STORE_CTX* chain, Authorities authorities,
                                     const std::string& host) {
    // An error left in OpenSSL's queue would fail the handshake that this runs in.
    ERR_set_mark();
    const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                                X509_STORE_CTX_free);
    auto* store = authorities == Authorities::System ? system_store() : X509_STORE_CTX_get0_store(chain);
    bool ready = check && store &&
                 X509_STORE_CTX_init(check.get(), store, X509_STORE_CTX_get0_cert(chain),
                                     X509_STORE_CTX_get0_untrusted(chain)) == 1 &&
                 X509_STORE_CTX_set_default(check.get(), "ssl_server") == 1;
    if (ready && !host.empty()) {
        auto* wanted = X509_STORE_CTX_get0_param(check.get());
        ready = X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str()) == 1 ||
                X509_VERIFY_PARAM_set1_host(wanted, host.data(), host.size()) == 1;
    }
    const bool sound = ready && X509_verify_cert(check.get()) == 1;
    ERR_pop_to_mark();
    if (sound)
        return std::nullopt;
    return X509_verify_cert_error_string(ready ? X509_STORE_CTX_get_error(check.get())
                                               : X509_V_ERR_UNSPECIFIED);
}

std::string fingerprint_of(X509_STORE_CTX* chain) {
    std::array<unsigned char, 32> digest{};
    if (X509_digest(X509_STORE_CTX_get0_cert(chain), EVP_sha256(), digest.data(), nullptr) != 1)
        throw Error("The server's certificate has no fingerprint.");
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string subject_of(X509_STORE_CTX* chain) {
    std::array<char, 256> text{};
    X509_NAME_oneline(X509_get_subject_name(X509_STORE_CTX_get0_cert(chain)), text.data(), text.size());
    return text.data();
}

} // namespace relaylens::mysql
