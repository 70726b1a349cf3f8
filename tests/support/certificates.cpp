#include "tests/support/certificates.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/child_process.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

std::string openssl(std::vector<std::string> arguments) {
    const auto result = run_process({.program = "openssl", .arguments = std::move(arguments)});
    if (result.status != 0)
        throw Error("openssl failed: " + result.errors);
    return result.output;
}

} // namespace

std::string Certificate::fingerprint() const {
    const auto line = openssl({"x509", "-in", file, "-noout", "-fingerprint", "-sha256"});
    return std::string(trimmed(line.substr(line.find('=') + 1)));
}

std::vector<std::string> Certificate::server_options() const {
    return {"--ssl-cert=" + file, "--ssl-key=" + key, "--ssl-ca=" + issuer};
}

// RSA, which every server can use, is slow to generate, so all but the authorities share a key.
Certificates::Certificates() : key_(folder_ / "key.pem") {
    openssl({"genrsa", "-traditional", "-out", key_, "2048"});
}

Certificate Certificates::authority(const std::string& name) const {
    Certificate made{folder_ / (name + ".pem"), folder_ / (name + "-key.pem")};
    openssl({"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=" + name, "-keyout", made.key,
             "-out", made.file});
    return made;
}

Certificate Certificates::issue(const Certificate& authority, const std::string& host) {
    Certificate made{folder_ / fmt::format("{}.pem", ++issued_), key_, authority.file};
    openssl({"req", "-x509", "-key", key_, "-subj", "/CN=" + host, "-CA", authority.file, "-CAkey",
             authority.key, "-addext", "basicConstraints=CA:FALSE", "-addext", "subjectAltName=DNS:" + host,
             "-out", made.file});
    return made;
}

} // namespace relaylens::test
