#pragma once

#include "models/platform/io/temporary_folder.h"

#include <string>
#include <vector>

namespace relaylens::test {

/// A spelling of 127.0.0.1 that Relaylens takes for a host name, and so for a server across a network.
constexpr const char* remote_host = "127.1";

struct Certificate {
    std::string file;
    std::string key;
    std::string issuer; ///< The file of its authority.

    /// As the openssl program prints it: "AB:CD:…"
    std::string fingerprint() const;
    /// For a server that presents it, and trusts the clients of its issuer.
    std::vector<std::string> server_options() const;
};

/// Makes certificates with the openssl program.
class Certificates {
public:
    Certificates();

    Certificate authority(const std::string& name) const;
    /// For a server called `host`, or for a client.
    Certificate issue(const Certificate& authority, const std::string& host);

private:
    TemporaryFolder folder_;
    std::string key_;
    int issued_ = 0;
};

} // namespace relaylens::test
