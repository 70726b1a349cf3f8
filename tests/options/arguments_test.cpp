#include "app/options/connection_arguments.h"
#include "app/options/parse_arguments.h"
#include "models/monitor/settings.h"
#include "tests/support/at_home.h"

#include <fmt/format.h>

namespace relaylens::options {
namespace {

using test::fails_with;
using Words = std::vector<const char*>;

class Arguments : public test::AtHome {
protected:
    /// `typed` is the answer to --password. Without it the arguments are read as the command line reads them.
    static std::vector<monitor::ServerDefinition> parse(Words words, const char* typed = nullptr) {
        Program program("relaylens");
        std::vector<std::string> names;
        program.add_option("SERVER", names);
        const ConnectionArguments arguments(program);
        words.insert(words.begin(), "relaylens");
        parse_arguments(program, static_cast<int>(words.size()), words.data());
        return typed ? arguments.named_servers(names, [&](const auto&) { return typed; })
                     : arguments.servers(names, {});
    }

    static std::string logins(const Words& words, const char* typed = nullptr) {
        std::string text;
        for (const auto& [name, address, login] : parse(words, typed))
            text += fmt::format("{}{}:{}@{}", text.empty() ? "" : ", ", login.user, login.password,
                                login.route());
        return text;
    }
};

TEST_F(Arguments, TheMoreSpecificChoiceWins) {
    ::setenv("MYSQL_PWD", "env", 1);
    EXPECT_EQ(logins({"-u", "ann", "db1"}), "ann:env@db1:3306");
    write(".my.cnf", "[client]\nuser=cnf\npassword=p\nport=3307\nsocket=/s\n");
    const auto other = write("other.cnf", "[client]\nuser=other\nhost=db9\n");
    EXPECT_EQ(logins({"db1", "db1", "db2:1"}), "cnf:p@db1:3307, cnf:p@db2:1");
    EXPECT_EQ(logins({"--user=ann", "db1", "bob@[::1]"}), "ann:p@db1:3307, bob:p@[::1]:3307");
    EXPECT_EQ(logins({"localhost", "localhost:1"}), "cnf:p@/s, cnf:p@localhost:1");
    EXPECT_EQ(logins({"--socket", "/t"}), "cnf:p@/t");
    EXPECT_EQ(logins({"--ssh", "ssh://me@gate:22", "localhost"}), "cnf:p@localhost:3307 via me@gate:22");
    EXPECT_EQ(logins({"--defaults-file", other.c_str()}), "other:env@db9:3306");
    EXPECT_EQ(parse({"--ssl-ca=~/ca.pem", "db1"}).at(0).connection.ssl_ca, home / "ca.pem");
    EXPECT_EQ(logins({"-p", "db1", "db2"}, "typed"), "cnf:typed@db1:3307, cnf:typed@db2:3307");
}

TEST_F(Arguments, HostAndPortAreThoseOfTheMysqlClient) {
    write(".my.cnf", "[client]\nuser=u\npassword=p\nhost=db9\nport=3307\nsocket=/s\n");
    monitor::change_settings([](monitor::Settings& settings) { settings.servers = {{.address = "db1"}}; });
    EXPECT_EQ(logins({"-h", "db2"}), "u:p@db2:3307");
    EXPECT_EQ(logins({"-hdb1", "-P1"}), "u:p@db1:1");
    EXPECT_EQ(logins({"--host=::1", "--port=1"}), "u:p@[::1]:1");
    EXPECT_EQ(logins({"-P", "1"}), "u:p@db9:1");
    EXPECT_EQ(logins({"-h", "localhost"}), "u:p@/s");
    EXPECT_EQ(logins({"-h", "localhost", "-P", "1"}), "u:p@localhost:1");
    EXPECT_EQ(logins({"-P", "1", "mysql://ann@db2/", "db3:2"}), "ann:p@db2:1, u:p@db3:2");
    EXPECT_THAT([] { parse({"-h", "db1", "-Ps3cret"}); }, fails_with<UsageError>("1 to 65535"));
    EXPECT_THROW(parse({"-h", ""}), CLI::ParseError);
    EXPECT_THROW(parse({"-h", "db1", "-h", "db2"}), CLI::ParseError);
}

TEST_F(Arguments, SavedServersAreFoundByNameAndAreTheDefault) {
    EXPECT_THAT([] { parse({}); }, fails_with<UsageError>("none is saved"));
    monitor::change_settings([](monitor::Settings& settings) {
        settings.servers = {{.name = "East", .address = "db1", .user = "ann"},
                            {.address = "db2", .user = "bob"}};
    });
    EXPECT_EQ(logins({}), "ann:@db1:3306, bob:@db2:3306");
    EXPECT_EQ(logins({"mysql://east", "-u", "cat"}), "cat:@db1:3306");

    write(".config/relaylens/settings.json", "{");
    EXPECT_EQ(logins({"ann@db1"}), "ann:@db1:3306");
    EXPECT_THAT([] { parse({"east"}); }, fails_with("settings.json"));
}

TEST_F(Arguments, APasswordIsRefusedAndNeverQuoted) {
    for (const auto& words : {Words{"-ps3cret", "db1"},
                              {"--password=s3cret", "db1"},
                              {"--pass=s3cret"},
                              {"ann:s3cret@db1"},
                              {"--nonsense", "mysql://ann:s3cret@db1"},
                              {"--ssh=me:s3cret@gate", "db1"},
                              {"--password", "s3cret", "db1"}})
        EXPECT_THAT([&] { parse(words, "s3cret"); }, fails_with<UsageError>("--login-path")) << words[0];
}

TEST_F(Arguments, WrongUsageIsNamed) {
    for (const auto& [option, message] : {std::pair{"--ssl-mode=on", "VERIFY_IDENTITY"},
                                          {"--socket=/s", "localhost"},
                                          {"--accept-certificate=yes", "64 hexadecimal"},
                                          {"--ssh=-v", "bastion"},
                                          {"--ssh=-v@gate", "bastion"},
                                          {"--ssh=a b@gate", "bastion"},
                                          {"--ssh=$USER@gate", "bastion"},
                                          {"--ssh=gate;x", "bastion"}})
        EXPECT_THAT([&] { parse({option, "db1"}); }, fails_with<UsageError>(message)) << option;
}

TEST_F(Arguments, AMistypedFileIsNotTakenForAServer) {
    for (const char* file : {"-", "bin.000042", "bin.000042.gz", "bin.index", "logs/bin", "."})
        EXPECT_FALSE(is_server_argument(file)) << file;
    for (const char* server :
         {"db1", "10.0.0.1", "ann@db1:3306", "mysql://bin.000042", "ann@/run/mysql.sock"})
        EXPECT_TRUE(is_server_argument(server)) << server;
}

} // namespace
} // namespace relaylens::options
