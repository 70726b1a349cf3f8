#pragma once

#include <array>

namespace relaylens {

constexpr const char* null_device = "/dev/null";

/// Where distributions install it, which is on few users' PATH.
constexpr const char* packaged_mysqld = "/usr/sbin/mysqld";

/// Where distributions keep the certificates that they trust.
constexpr std::array system_ca_bundles{"/etc/ssl/certs/ca-certificates.crt",
                                       "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                       "/etc/ssl/cert.pem"};

} // namespace relaylens
