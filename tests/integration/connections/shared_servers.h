#pragma once

#include "app/demo/sandbox.h"
#include "models/platform/io/sockets.h"
#include "tests/support/at_home.h"
#include "tests/support/certificates.h"
#include "tests/support/flavours.h"

namespace relaylens::test {

/// What the tests of this program share, since it is slow to make.
struct Shared {
    Certificates certificates;
    Certificate authority = certificates.authority("authority");
    Certificate stranger = certificates.authority("stranger");
    /// From `authority`, for `remote_host`.
    Certificate server_certificate = certificates.issue(authority, remote_host);
    demo::Sandbox sandbox;
    std::map<demo::Flavour, demo::Server*> servers;

    /// It presents `server_certificate`, and keeps its general log in a table.
    demo::Server& server(demo::Flavour flavour = demo::Flavour::Mysql84);
};

Shared& shared();

/// How often `user` has tried to log in, by the general log.
int logins_of(const demo::Server& server, const std::string& user);

/// What connecting throws. Fails the test if it connects. The login may be tried again.
mysql::ServerError failure_of(const mysql::ConnectionOptions& options);

inline std::string transport_of(const mysql::ConnectionOptions& options) {
    return mysql::Connection(options).transport();
}

class OnEachFlavour : public AtHome, public testing::WithParamInterface<demo::Flavour> {
protected:
    demo::Server& server = shared().server(GetParam());
};

/// A login that was refused for good, with each of `texts` in its message.
template <typename... Texts>
auto is_refusal(const Texts&... texts) {
    return testing::AllOf(testing::Property(&mysql::ServerError::login_refused, true),
                          testing::Property(&mysql::ServerError::what, testing::HasSubstr(texts))...);
}

/// A failure that is worth another try.
template <typename... Texts>
auto is_outage(const Texts&... texts) {
    return testing::AllOf(testing::Property(&mysql::ServerError::connection_lost, true),
                          testing::Property(&mysql::ServerError::what, testing::HasSubstr(texts))...);
}

} // namespace relaylens::test

namespace relaylens::mysql {

inline std::ostream& operator<<(std::ostream& out, const ServerError& error) {
    return out << error.code() << ": " << error.what();
}

} // namespace relaylens::mysql
