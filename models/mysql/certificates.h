#pragma once

#include <optional>
#include <string>

struct x509_store_ctx_st;

// Questions about the chain of certificates that a server presents in a handshake.
namespace relaylens::mysql {

enum class Authorities {
    Given,  ///< Those that the connection was set up with.
    System, ///< The distribution's bundle, or SSL_CERT_FILE.
};

/// Why the chain does not lead to one of `authorities`, or does not name `host` if that is given.
std::optional<std::string> find_flaw(x509_store_ctx_st* chain, Authorities authorities,
                                     const std::string& host);

/// The SHA-256 of the server's own certificate, in lower-case hexadecimal.
std::string fingerprint_of(x509_store_ctx_st* chain);
/// "/CN=db1.example.com"
std::string subject_of(x509_store_ctx_st* chain);

} // namespace relaylens::mysql
