#include "models/base/shell_quoting.h"
#include "tests/integration/connections/shared_servers.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>
#include <mysql.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace relaylens::test {
namespace {

namespace fs = std::filesystem;
using mysql::Connection;
using testing::HasSubstr;

constexpr const char* sshd_program = "/usr/sbin/sshd";

/// A real sshd on loopback, which the ssh on PATH knows as "gate".
class Ssh : public AtHome {
protected:
    void SetUp() override {
        const auto ssh = find_on_path("ssh");
        if (!ssh || !fs::exists(sshd_program) || (::geteuid() == 0 && !fs::exists("/run/sshd")))
            GTEST_SKIP() << "This needs OpenSSH's client and server, and as root the folder /run/sshd.";
        for (const char* key : {"host_key", "user_key"})
            run_process(
                {.program = "ssh-keygen", .arguments = {"-t", "ed25519", "-N", "", "-f", home / key}});
        const auto config =
            write("sshd_config", fmt::format("ListenAddress 127.0.0.1:{0}\nHostKey {1}/host_key\n"
                                             "AuthorizedKeysFile {1}/user_key.pub\nPidFile none\n"
                                             "StrictModes no\nPasswordAuthentication no\n",
                                             port.number(), home.path().string()));
        sshd.emplace(Launch{.program = sshd_program, .arguments = {"-D", "-e", "-f", config}});
        ASSERT_TRUE(wait_until([&] { return sshd->errors().contains("listening"); })) << sshd->errors();

        // ssh finds its configuration by the account, not by HOME, so a script gives it this one.
        write("known_hosts",
              fmt::format("[127.0.0.1]:{} {}", port.number(), read_file(home / "host_key.pub")));
        write("ssh_config",
              fmt::format("Host gate\nHostName 127.0.0.1\nPort {0}\nHost *\nIdentityFile {1}/user_key\n"
                          "UserKnownHostsFile {1}/known_hosts\nControlMaster auto\nControlPersist 10m\n",
                          port.number(), home.path().string()));
        fs::permissions(
            write("bin/ssh", fmt::format("#!/bin/sh\nexec {} -F {} \"$@\"\n", shell_word(ssh->string()),
                                         shell_word((home / "ssh_config").string()))),
            fs::perms::owner_all);
        ::setenv("PATH", ((home / "bin").string() + ':' + path_before).c_str(), 1);
        login.ssh = "gate";
    }
    ~Ssh() override { ::setenv("PATH", path_before.c_str(), 1); }

    /// The ssh processes that this test has caused.
    std::vector<pid_t> running_ssh() const {
        std::vector<pid_t> found;
        for (const auto& process : fs::directory_iterator("/proc")) {
            std::string command;
            std::getline(std::ifstream(process.path() / "cmdline"), command);
            if (command.contains((home / "ssh_config").string()))
                found.push_back(std::stoi(process.path().filename()));
        }
        return found;
    }

    demo::Server& server = shared().server();
    mysql::ConnectionOptions login = server.monitor_login();
    std::string path_before = std::getenv("PATH");
    ReservedPort port;
    std::optional<ChildProcess> sshd;
};

TEST_F(Ssh, ConnectionsShareOneLoginThatEndsWithTheLast) {
    {
        std::vector<std::future<std::unique_ptr<Connection>>> dialling(20);
        for (auto& next : dialling)
            next = std::async(std::launch::async, [&] { return std::make_unique<Connection>(login); });
        std::vector<std::unique_ptr<Connection>> connections;
        std::ranges::transform(dialling, std::back_inserter(connections),
                               [](auto& next) { return next.get(); });
        for (const auto& connection : connections)
            EXPECT_EQ(connection->query_value("SELECT @@port"), std::to_string(server.port()));
        EXPECT_THAT(connections[0]->transport(), HasSubstr("through SSH to gate"));
        EXPECT_EQ(running_ssh().size(), 1U);
        const auto log = sshd->errors();
        EXPECT_EQ(log.find("Accepted publickey"), log.rfind("Accepted publickey")) << log;
    }
    EXPECT_THAT(running_ssh(), testing::IsEmpty());
}

TEST_F(Ssh, TheEntranceClosesAfterTheLogin) {
    Connection connection(login);
    const auto entrance = static_cast<std::uint16_t>(connection.handle()->port);
    EXPECT_NE(entrance, server.port());
    EXPECT_FALSE(connect_to_loopback(entrance));
    EXPECT_EQ(connection.query_value("SELECT 1"), "1");
}

TEST_F(Ssh, ReachesSocketsIpv6AndServersWithoutTls) {
    login = server.login(server.create_account("tunnelled"));
    login.ssh = fmt::format("127.0.0.1:{}", port.number());
    login.ssl_mode = mysql::SslMode::Disabled;
    login.host = "::1";
    EXPECT_EQ(Connection(login).query_value("SELECT USER()"), "tunnelled@::1");
    login.socket = home / "an 'odd'; *name";
    fs::create_symlink(server.socket(), login.socket);
    EXPECT_EQ(Connection(login).query_value("SELECT USER()"), "tunnelled@localhost");
    login.socket = "/tmp/a:1";
    EXPECT_THAT(failure_of(login), is_refusal("as syntax"));
}

TEST_F(Ssh, TheCertificateIsCheckedForTheServerNotTheTunnel) {
    login.host = remote_host;
    EXPECT_THAT(transport_of(login), HasSubstr("pinned just now"));
    EXPECT_THAT(transport_of(login), HasSubstr("pinned,"));
    login.ssl_mode = mysql::SslMode::VerifyIdentity;
    login.ssl_ca = shared().authority.file;
    EXPECT_THAT(transport_of(login), HasSubstr("host name verified"));
}

TEST_F(Ssh, EachFailureNamesItsCause) {
    const ReservedPort closed;
    login.port = closed.number();
    EXPECT_THAT(failure_of(login),
                is_outage("The bastion gate cannot connect to " + login.address(), "refused"));
    login.ssh = fmt::format("gate:{}", closed.number());
    EXPECT_THAT(failure_of(login), is_outage("cannot be reached", "Connection refused"));
    login.ssh = "gate";
    fs::remove(home / "user_key");
    EXPECT_THAT(failure_of(login), is_refusal("refused the login", "ssh-add"));
    write("known_hosts", "");
    login.ssh = fmt::format("ann@gate:{}", port.number());
    EXPECT_THAT(failure_of(login), is_refusal(fmt::format("Run `ssh -p {} ann@gate`", port.number())));
    login.ssh = "gate";
    EXPECT_THAT(failure_of(login), is_refusal("host key of the bastion gate"));
}

TEST_F(Ssh, ALostLoginIsAnOutageAndIsMadeAnew) {
    Connection connection(login);
    ::kill(running_ssh().at(0), SIGKILL);

    EXPECT_THAT([&] { connection.query("SELECT SLEEP(4)"); },
                testing::Throws<mysql::ServerError>(is_outage("Lost")));
    EXPECT_TRUE(wait_until([&] {
        try {
            return Connection(login).query_value("SELECT 1") == "1";
        } catch (const mysql::ServerError& failure) {
            EXPECT_THAT(failure, is_outage("gate"));
            return false;
        }
    }));
}

TEST_F(Ssh, ASilentBastionIsLeftOnCancelling) {
    const ReservedPort silent;
    const auto listener = silent.listen();
    login.ssh = fmt::format("gate:{}", silent.number());
    std::jthread dialler(
        [&](const std::stop_token& stop) { EXPECT_THROW(Connection(login, stop), Cancelled); });
    const UniqueFd accepted(::accept(listener.get(), nullptr, nullptr));
    dialler = {};
    EXPECT_THAT(running_ssh(), testing::IsEmpty());
}

TEST_F(Ssh, NothingIsLeftWhenRelaylensIsKilled) {
    auto launch = home.relaylens({"status", "--watch", "--format=json", "--ssh=gate", "--defaults-file",
                                  server.monitor_option_file(), server.address()});
    launch.environment["MYSQL_PWD"] = login.password;
    create_private_folder(home / "tmp");
    launch.environment["TMPDIR"] = home / "tmp";
    const ChildProcess relaylens(launch);
    ASSERT_TRUE(wait_until([&] { return relaylens.output().contains("gtid_executed"); }))
        << relaylens.errors();
    ASSERT_EQ(running_ssh().size(), 1U);
    for (const char* part : {"cmdline", "environ"})
        EXPECT_FALSE(read_file(fmt::format("/proc/{}/{}", running_ssh()[0], part)).contains(login.password));
    relaylens.send_signal(SIGKILL);
    EXPECT_TRUE(wait_until([&] { return running_ssh().empty() && fs::is_empty(home / "tmp"); }));
}

} // namespace
} // namespace relaylens::test
