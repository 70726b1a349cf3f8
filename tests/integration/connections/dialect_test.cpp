#include "models/mysql/probe/poller.h"

#include "models/history/stored_settings.h"
#include "tests/integration/connections/shared_servers.h"

#include <mysql.h>
#include <poll.h>
#include <sys/socket.h>

#include <thread>

namespace relaylens::test {
namespace {

using demo::Flavour;
using testing::HasSubstr;
using testing::IsEmpty;

/// Forwards connections to a server, but greets with a version of its own, as ProxySQL does.
class Proxy {
public:
    Proxy(std::uint16_t target, const std::string& version)
        : acceptor_([this, target, version](const std::stop_token& stop) {
              const std::stop_callback wake(stop, [this] { ::shutdown(listener_.get(), SHUT_RDWR); });
              std::vector<std::jthread> sessions;
              while (UniqueFd client{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)})
                  sessions.emplace_back(forward, std::move(client), connect_to_loopback(target), version);
          }) {}

    std::uint16_t port() const { return port_.number(); }

private:
    /// Until either end closes.
    static void forward(const UniqueFd& client, const UniqueFd& server, const std::string& version) {
        std::array<pollfd, 2> ends{{{server.get(), POLLIN}, {client.get(), POLLIN}}};
        for (bool greeted = false; ::poll(ends.data(), ends.size(), -1) > 0; greeted = true) {
            const std::size_t from = ends[0].revents != 0 ? 0 : 1;
            std::string bytes(65536, '\0');
            const auto size = ::recv(ends[from].fd, bytes.data(), bytes.size(), 0);
            if (size <= 0)
                return;
            bytes.resize(size);
            if (!greeted) { // A header of 4 bytes, the protocol's number, and the version up to a NUL.
                bytes.replace(5, bytes.find('\0', 5) - 5, version);
                bytes[0] = static_cast<char>(bytes.size() - 4);
            }
            ::send(ends[1 - from].fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        }
    }

    ReservedPort port_;
    UniqueFd listener_ = port_.listen();
    std::jthread acceptor_;
};

class Dialects : public AtHome, public testing::WithParamInterface<Flavour> {
protected:
    void expect_to_be_read(const mysql::ConnectionOptions& login) const {
        const auto status = mysql::Poller(login, {}).poll();
        EXPECT_EQ(status->settings->dialect.name, GetParam() == Flavour::Mariadb ? "mariadb" : "mysql");
        EXPECT_EQ(status->settings->version, server.query_value("SELECT @@version"));
        EXPECT_EQ(status->binlog_end.file, server.binlog_files().back().filename());
        EXPECT_THAT(status->missing_grants, IsEmpty());

        replication::ServerStatus past;
        replication::ServerSettings recorded;
        history::restore(history::settings_of(replication::Server{.status = status}), past, recorded);
        EXPECT_EQ(recorded.dialect.name, status->settings->dialect.name);
        EXPECT_EQ(recorded.dialect.version, status->settings->dialect.version);
    }

    demo::Sandbox sandbox;
    demo::Server& server = sandbox.start({.flavour = GetParam()});
};
RELAYLENS_ON_EACH_FLAVOUR(Dialects);

TEST_P(Dialects, ComeFromTheServersAnswersWhateverItsGreeting) {
    write(".my.cnf", option_file_text(sandbox.accounts().monitor));
    server.query("CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY); INSERT INTO d.t VALUES (7)");
    const auto own_version = mysql_get_server_version(server.connect()->handle());
    for (const std::string greeting : {"5.5.30", "8.0.11", "9.6.0", "5.5.5-10.11.2-MariaDB"}) {
        SCOPED_TRACE(greeting);
        const Proxy proxy(server.port(), greeting);
        auto login = server.monitor_login();
        login.port = proxy.port();
        mysql::Connection connection(login);
        ASSERT_EQ(mysql_get_server_info(connection.handle()), greeting);
        if (GetParam() != Flavour::Mariadb) { // Its own greeting starts with 5.5.5.
            EXPECT_EQ(connection.dialect().version, own_version);
        }
        expect_to_be_read(login);
        const auto events = home.run({"events", "mysql://" + login.address(), "--format=json"});
        EXPECT_THAT(events.output, HasSubstr(R"({"id":7})")) << events.errors;
    }
    if (GetParam() == Flavour::Mariadb) {
        server.restart({"--version=8.0.11"});
        expect_to_be_read(server.monitor_login());
    }
}

} // namespace
} // namespace relaylens::test
