#include "models/base/text.h"
#include "models/monitor/secrets.h"
#include "models/mysql/probe/access_check.h"
#include "tests/integration/connections/shared_servers.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <semaphore>

namespace {

std::binary_semaphore lookup_began(0);
std::binary_semaphore lookup_may_end(0);

} // namespace

/// Stands in for the resolver for names under .invalid, so that no test asks the network.
extern "C" [[gnu::visibility("default")]] int getaddrinfo(const char* name, const char* service,
                                                          const addrinfo* req, addrinfo** pai) {
    const std::string_view host = name ? name : "";
    if (host == "slow.invalid") {
        lookup_began.release();
        lookup_may_end.acquire();
    }
    if (host.ends_with(".invalid"))
        return EAI_NONAME;
    return reinterpret_cast<decltype(&getaddrinfo)>(::dlsym(RTLD_NEXT, "getaddrinfo"))(name, service, req,
                                                                                       pai);
}

namespace relaylens::test {
namespace {

using mysql::Connection;
using testing::HasSubstr;
using Login = OnEachFlavour;
RELAYLENS_ON_EACH_FLAVOUR(Login);

TEST_P(Login, WorksOverTcpAndTheSocket) {
    auto login = server.monitor_login();
    EXPECT_EQ(Connection(login).query_value("SELECT USER()"), "monitor@127.0.0.1");
    login.socket = server.socket();
    Connection connection(login);
    EXPECT_EQ(connection.query_value("SELECT USER()"), "monitor@localhost");
    EXPECT_EQ(connection.transport(), "socket");
}

TEST_P(Login, AWrongPasswordIsNamedButNotQuoted) {
    const auto failure = failure_of(server.login({"monitor", "s3cret"}));
    EXPECT_THAT(failure, is_refusal(server.address(), "Check the user name and password"));
    EXPECT_THAT(failure.what(), testing::Not(HasSubstr("s3cret")));
    EXPECT_THAT(failure_of(server.login({"monitor", ""})), is_refusal("no password was given", "--password"));
}

TEST_P(Login, AMissingPasswordIsNotTriedAsAnEmptyOne) {
    const auto account = server.create_account("patient");
    auto login = server.login({account.user, ""});
    login.stored_password = {"patient@" + server.address(), monitor::find_password};
    EXPECT_THAT(failure_of(login), is_refusal("No password is at hand for patient@"));
    monitor::keep_password_in_memory(login.stored_password->key, account.password);
    const Connection connection(login);
    EXPECT_EQ(logins_of(server, account.user), 1);
}

TEST_P(Login, TheServerGetsNoLocalFile) {
    const auto file = write("private.txt", "1\n");
    server.query("SET sql_log_bin = 0; CREATE DATABASE loads; CREATE TABLE loads.t (n INT)");
    EXPECT_THROW(server.query("LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE loads.t"),
                 mysql::ServerError);
    EXPECT_EQ(server.query_value("SELECT COUNT(*) FROM loads.t"), "0");
}

TEST_P(Login, EachPrintedGrantAllowsWhatItIsPrintedFor) {
    const auto first = mysql::check_access(server.login(server.create_account("bare")), {});
    ASSERT_GE(first.checks.size(), 5U);
    for (std::size_t i = 0; i < first.checks.size(); ++i) {
        const auto login = server.login(server.create_account(fmt::format("bare{}", i)));
        const auto [purpose, grant] = mysql::check_access(login, {}).checks.at(i);
        ASSERT_NE(grant, "") << purpose;
        server.query("SET sql_log_bin = 0;" + grant);
        EXPECT_EQ(mysql::check_access(login, {}).checks.at(i).missing_grant, "") << purpose;
    }
    const auto login = server.login(server.create_account("whole"));
    server.query("SET sql_log_bin = 0;" + mysql::check_access(login, {}).missing_grants());
    EXPECT_EQ(mysql::check_access(login, {}).missing_grants(), "");
}

using Dialling = AtHome;

TEST_F(Dialling, WorksOverIpv6) {
    auto login = shared().server().monitor_login();
    login.host = "::1";
    EXPECT_EQ(Connection(login).query_value("SELECT USER()"), "monitor@::1");
}

TEST_F(Dialling, EachFailureNamesItsCause) {
    const ReservedPort port;
    const auto address = host_and_port(loopback_host, port.number());
    EXPECT_THAT(failure_of({.port = port.number()}),
                is_outage("Connection refused at " + address, "Check the port"));
    EXPECT_THAT(failure_of({.socket = home / "none"}), is_outage("No server listens on the socket"));
    EXPECT_THAT(failure_of({.host = "db.invalid"}), is_outage("The host name db.invalid is unknown"));
    const auto silent = port.listen();
    const std::chrono::seconds brief(1);
    EXPECT_THAT(failure_of({.port = port.number(), .connect_timeout = brief, .read_timeout = brief}),
                is_outage("did not answer"));
}

/// Nothing here would end by itself within the test's time limit.
void expect_cancelled(mysql::ConnectionOptions options, const std::function<void()>& wait_until_blocked) {
    options.connect_timeout = options.read_timeout = std::chrono::hours(1);
    const std::jthread dialler(
        [&](const std::stop_token& stop) { EXPECT_THROW(Connection(options, stop), Cancelled); });
    wait_until_blocked();
}

TEST_F(Dialling, IsCancelledInANameLookup) {
    expect_cancelled({.host = "slow.invalid"}, [] { lookup_began.acquire(); });
    lookup_may_end.release();
}

TEST_F(Dialling, IsCancelledBeforeTheGreeting) {
    const ReservedPort port;
    const auto listener = port.listen();
    UniqueFd accepted;
    expect_cancelled({.port = port.number()},
                     [&] { accepted = UniqueFd(::accept(listener.get(), nullptr, nullptr)); });
}

} // namespace
} // namespace relaylens::test
