#include "app/demo/replication.h"
#include "tests/integration/connections/shared_servers.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>
#include <sys/socket.h>

namespace relaylens::test {
namespace {

using testing::HasSubstr;

class Credentials : public AtHome {
protected:
    demo::Account use_account(const std::string& user) const {
        const auto account =
            server.create_account(user, "SELECT, PROCESS, REPLICATION CLIENT, REPLICATION SLAVE");
        write(".my.cnf", option_file_text(account));
        return account;
    }

    demo::Server& server = shared().server();
};

TEST_F(Credentials, APasswordIsWrittenNowhere) {
    const auto account = use_account("discreet");
    std::filesystem::remove(home / ".my.cnf");
    const auto address = fmt::format("mysql://discreet@{}:{}", remote_host, server.port());
    std::string seen;
    for (const auto& password : {account.password, account.password + "-mistyped"}) {
        for (std::vector<std::string> command : {std::vector<std::string>{"status", "--format=json"},
                                                 {"status", "--format=prometheus"},
                                                 {"check"},
                                                 {"events"},
                                                 {"record", "--duration=1s"}}) {
            command.append_range(std::array<std::string, 2>{address, "--password"});
            const auto result = home.run(command, password + '\n');
            EXPECT_EQ((result.output + result.errors).contains("refused the login"),
                      password != account.password)
                << command[0] << result.errors;
            seen += result.output + result.errors;
        }
    }

    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(home.path())) {
        if (entry.is_regular_file()) {
            names.insert(entry.path().filename());
            seen += read_file(entry);
        }
    }
    EXPECT_THAT(names, testing::IsSupersetOf(std::vector<testing::Matcher<std::string>>{
                           "known_servers", testing::StartsWith("history")}));
    for (const auto& row :
         server.query("SELECT argument FROM mysql.general_log WHERE user_host LIKE '%[discreet]%'").rows)
        seen += *row[0];
    EXPECT_FALSE(seen.contains(account.password));
}

TEST_F(Credentials, ARefusedLoginIsTriedOnce) {
    const auto account = use_account("mistaken");
    write(".my.cnf", demo::option_file_text({account.user, "wrong"}));
    const ReservedPort failing;
    const auto listener = failing.listen();
    const ChildProcess watch(home.relaylens({"status", "--watch", "--interval=10ms", server.address(),
                                             fmt::format("127.0.0.1:{}", failing.number())}));
    ASSERT_TRUE(wait_until([&] { return watch.errors().contains("refused the login"); })) << watch.errors();
    // A server that hangs up is tried again, and so tells when a retry would have been due.
    for (int attempt = 0; attempt < 3; ++attempt)
        const UniqueFd hung_up(::accept(listener.get(), nullptr, nullptr));
    EXPECT_EQ(logins_of(server, account.user), 1);
}

TEST_F(Credentials, AStreamEndsAtItsFirstRefusedLogin) {
    const auto account = use_account("rotated");
    const ChildProcess stream(home.relaylens({"events", "--follow", server.url()}));
    std::string thread;
    ASSERT_TRUE(wait_until([&] {
        thread = server.query_value("SELECT id FROM information_schema.processlist WHERE user = 'rotated' "
                                    "AND command LIKE 'Binlog Dump%'");
        return !thread.empty();
    }));
    const int before = logins_of(server, account.user);
    server.query("SET sql_log_bin = 0; ALTER USER rotated IDENTIFIED BY 'new'; KILL " + thread);
    EXPECT_EQ(stream.wait(), 1);
    EXPECT_THAT(stream.errors(), HasSubstr("refused the login"));
    EXPECT_EQ(logins_of(server, account.user), before + 1);
}

TEST_F(Credentials, DiscoveryLogsInOnlyWhereAPatternAllows) {
    const auto& claimed = server;
    demo::Sandbox sandbox;
    const auto pair = sandbox.start_all({{.options = {"--server-id=101"}},
                                         {.options = {"--server-id=102", "--report-host=127.0.0.1",
                                                      fmt::format("--report-port={}", claimed.port())}}});
    demo::replicate(*pair[1], *pair[0]);
    pair[0]->query("SET sql_log_bin = 0; RENAME USER monitor TO explorer");
    write(".my.cnf", demo::option_file_text({"explorer", sandbox.accounts().monitor.password}));

    const auto status = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"status", pair[0]->address()});
        const auto result = home.run(arguments);
        EXPECT_THAT(result.output, HasSubstr(claimed.address()));
        return logins_of(claimed, "explorer");
    };
    EXPECT_EQ(status({}), 0);
    EXPECT_EQ(status({"--discover", fmt::format("127.0.0.2,localhost,{}", pair[1]->address())}), 0);
    EXPECT_EQ(status({"--discover", "127.0.0.0/8"}), 1);
}

} // namespace
} // namespace relaylens::test
