#include "models/mysql/known_servers.h"
#include "tests/integration/connections/shared_servers.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

using enum mysql::SslMode;
using mysql::ConnectionOptions;
using testing::EndsWith;
using testing::HasSubstr;

ConnectionOptions from_afar(const demo::Server& server, const demo::Account& account) {
    auto login = server.login(account);
    login.host = remote_host;
    return login;
}

ConnectionOptions with(ConnectionOptions login, std::optional<mysql::SslMode> mode,
                       const std::string& authority = {}) {
    login.ssl_mode = mode;
    login.ssl_ca = authority;
    return login;
}

class Tls : public OnEachFlavour {
protected:
    void SetUp() override {
        if (GetParam() == demo::Flavour::Mysql57)
            GTEST_SKIP() << "This build of 5.7 stops at TLS 1.1, which OldTls tests.";
    }
};
RELAYLENS_ON_EACH_FLAVOUR(Tls);

TEST_P(Tls, EachModeGetsWhatItSays) {
    const auto login = from_afar(server, server.create_account("modes"));
    const auto& authority = shared().authority.file;
    // First, so that it has to manage the account's first login, which the server has not cached.
    EXPECT_EQ(transport_of(with(login, Disabled)), "no TLS");
    for (const auto& [options, trust] : {std::pair{with(login, Preferred), "not verified"},
                                         {with(login, Required, shared().stranger.file), "not verified"},
                                         {with(login, VerifyCa, authority), "verified"},
                                         {with(login, VerifyIdentity, authority), "and host name verified"},
                                         {with(login, {}, authority), "verified"},
                                         {server.monitor_login(), "not verified"},
                                         {login, "pinned just now"},
                                         {login, "pinned"}}) {
        mysql::Connection connection(options);
        const auto version = *connection.query("SHOW STATUS LIKE 'Ssl_version'").rows.at(0).at(1);
        EXPECT_EQ(connection.transport(), fmt::format("TLS {}, certificate {}", version.substr(4), trust));
    }
}

TEST_P(Tls, AFailedCheckSendsNoLogin) {
    const auto account = server.create_account("wary");
    const auto login = from_afar(server, account);
    EXPECT_THAT(failure_of(with(login, {}, shared().stranger.file)),
                is_refusal("stranger.pem", "No password was sent"));
    EXPECT_THAT(failure_of(with(login, VerifyCa, shared().stranger.file)), is_refusal("stranger.pem"));
    EXPECT_THAT(failure_of(with(login, VerifyIdentity)), is_refusal("the system's authorities"));
    EXPECT_THAT(failure_of(with(server.login(account), VerifyIdentity, shared().authority.file)),
                is_refusal("mismatch", "CN=127.1"));
    EXPECT_THAT(failure_of(with(login, VerifyCa)), is_refusal("--ssl-ca"));
    EXPECT_THAT(failure_of(with(login, {}, home / "none.pem")), is_refusal("none.pem: No such file"));
    EXPECT_THAT(failure_of(with(login, {}, write("junk.pem", "junk"))), is_refusal("PEM"));
    EXPECT_EQ(logins_of(server, account.user), 0);
    transport_of(login);
    EXPECT_EQ(logins_of(server, account.user), 1);
}

TEST_P(Tls, AClientCertificateIsPresented) {
    auto login = from_afar(server, server.create_account("carded"));
    server.query("SET sql_log_bin = 0; ALTER USER carded REQUIRE SUBJECT '/CN=ann'");
    EXPECT_THAT(failure_of(login), is_refusal("refused the login"));
    const auto card = shared().certificates.issue(shared().authority, "ann");
    login.ssl_cert = card.file;
    login.ssl_key = shared().stranger.key;
    EXPECT_THAT(failure_of(login), is_refusal("the key must be the certificate's"));
    login.ssl_key = card.key;
    auto foreign = login;
    foreign.ssl_cert = shared().certificates.issue(shared().stranger, "ann").file;
    for (int race = 0; race < 20; ++race) // Our next write and the server's alert come in either order.
        EXPECT_THAT(failure_of(foreign), is_refusal("client's certificate"));
    for (const auto mode : {Preferred, Required, VerifyCa, VerifyIdentity})
        EXPECT_THAT(transport_of(with(login, mode, shared().authority.file)), HasSubstr("TLS 1."));
    EXPECT_THAT(transport_of(login), EndsWith("pinned"));
}

using OldTls = AtHome;

TEST_F(OldTls, CountsAsNone) {
    if (!std::ranges::contains(flavours_under_test(), demo::Flavour::Mysql57))
        GTEST_SKIP() << "This needs 5.7.";
    const auto& server = shared().server(demo::Flavour::Mysql57);
    ASSERT_EQ(server.query_value("SELECT CONCAT(@@have_ssl, @@tls_version)"), "YESTLSv1,TLSv1.1");
    const auto login = from_afar(server, server.accounts().monitor);
    EXPECT_THAT(failure_of(login), is_refusal("offers no TLS of version 1.2", "--ssl-mode=DISABLED"));
    EXPECT_THAT(failure_of(with(login, Required)), is_refusal("version 1.2"));
    EXPECT_EQ(transport_of(with(login, Preferred)), "no TLS");
    EXPECT_EQ(transport_of(server.monitor_login()), "loopback, no TLS");
}

class Trust : public AtHome {
protected:
    ~Trust() override { ::unsetenv("SSL_CERT_FILE"); }

    void present(const Certificate& certificate) const {
        server.query(fmt::format("SET GLOBAL ssl_cert = '{}', ssl_ca = '{}'; ALTER INSTANCE RELOAD TLS",
                                 certificate.file, certificate.issuer));
    }

    static demo::Server& changing_server() {
        static auto& started = [] -> auto& {
            auto options = shared().server_certificate.server_options();
            options.append_range(std::array{"--general-log", "--log-output=TABLE"});
            return shared().sandbox.start({.options = options});
        }();
        return started;
    }

    demo::Server& server = changing_server();
    Certificate known = shared().server_certificate;
    Certificate other = shared().certificates.issue(shared().stranger, remote_host);
};

TEST_F(Trust, AServerWithoutTlsIsRefusedUnlessItIsLocalOrAllowed) {
    auto& plain =
        shared().sandbox.start({.options = {"--general-log", "--log-output=TABLE", "--tls-version="}});
    const auto login = from_afar(plain, plain.accounts().monitor);
    EXPECT_THAT(failure_of(login), is_refusal("offers no TLS", "--ssh", "--ssl-mode=DISABLED"));
    EXPECT_THAT(failure_of(with(login, Required)), is_refusal("offers no TLS"));
    EXPECT_EQ(logins_of(plain, login.user), 0);
    EXPECT_EQ(transport_of(with(login, Preferred)), "no TLS");
    EXPECT_EQ(transport_of(plain.monitor_login()), "loopback, no TLS");
    plain.kill();
}

TEST_F(Trust, AChangedCertificateGetsNoLoginUntilItIsAccepted) {
    present(known);
    auto login = from_afar(server, server.create_account("pinning"));
    transport_of(login);
    present(other);
    const auto fingerprint = mysql::parse_fingerprint(other.fingerprint());
    EXPECT_EQ(mysql::parse_fingerprint("sha256 Fingerprint=" + fingerprint), fingerprint);
    EXPECT_THAT(failure_of(login), is_refusal("has changed", mysql::parse_fingerprint(known.fingerprint()),
                                              "--accept-certificate " + fingerprint, "--ssl-ca"));
    login.accepted_certificates = {std::string(64, '0')};
    EXPECT_THAT(failure_of(login), is_refusal("has changed"));
    EXPECT_EQ(logins_of(server, login.user), 1);

    const auto run = [&](std::vector<std::string> more) {
        more.insert(more.begin(),
                    {"status", "--defaults-file", server.monitor_option_file(), login.address()});
        return home.run(more);
    };
    EXPECT_EQ(run({}).status, 1);
    EXPECT_EQ(run({"--accept-certificate", other.fingerprint()}).status, 0);
    EXPECT_THAT(transport_of(login), EndsWith("pinned"));
    present(known);
    EXPECT_THAT(failure_of(login), is_refusal("has changed"));
}

TEST_F(Trust, OnceTheSystemVouchesForAServerNoOtherCertificatePassesAsAFirstUse) {
    ::setenv("SSL_CERT_FILE", shared().authority.file.c_str(), 1);
    const auto login = from_afar(server, server.accounts().monitor);
    present(known);
    EXPECT_THAT(transport_of(login), EndsWith("host name verified"));
    EXPECT_THAT(transport_of(with(login, VerifyIdentity)), EndsWith("host name verified"));
    present(shared().certificates.issue(shared().authority, remote_host));
    EXPECT_THAT(transport_of(login), EndsWith("host name verified"));
    for (const auto& impostor : {other, shared().certificates.issue(shared().authority, "elsewhere")}) {
        present(impostor);
        EXPECT_THAT(failure_of(login), is_refusal("has changed", "an authority of the system's"));
    }
}

TEST_F(Trust, ThePinFileMayBeEditedButNotDamaged) {
    present(known);
    const auto login = from_afar(server, server.accounts().monitor);
    write(mysql::known_servers_file(),
          "\r\nSHA256:" + known.fingerprint() + "\t" + login.address() + " \r\n");
    EXPECT_THAT(transport_of(login), EndsWith("pinned"));
    write(mysql::known_servers_file(), "\nabc " + login.address());
    EXPECT_THAT(failure_of(login), is_refusal("known_servers, line 2"));
}

} // namespace
} // namespace relaylens::test
