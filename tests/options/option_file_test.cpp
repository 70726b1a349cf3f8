#include "app/demo/installation.h"
#include "models/base/text.h"
#include "models/mysql/client_defaults.h"
#include "tests/support/at_home.h"

namespace relaylens::mysql {
namespace {

using test::fails_with;

class OptionFiles : public test::AtHome {
protected:
    ProcessResult run_tool(std::string_view name, std::vector<std::string> arguments,
                           std::string input = {}) {
        const auto mysql = demo::Installation::find(demo::Flavour::Mysql84);
        auto launch = mysql.launch(mysql.tool(name), std::move(arguments));
        launch.environment.erase("MYSQL_TEST_LOGIN_FILE");
        launch.input = std::move(input);
        launch.own_session = true; // With no terminal, it reads a password from its input.
        return run_process(launch);
    }
};

TEST_F(OptionFiles, ValuesAreWhatMysqlReads) {
    for (const std::string value : {"plain", "  spaced out  ", "a#comment", "a # comment", R"("a#b" # c)",
                                    R"('a"b')", R"("a\"#b")", "a=b", R"(a\tb\sc\\d)", R"(C:\dir\x)", "a;b",
                                    R"("unclosed)", R"("")", "", R"(ends\)", "pässwörd", "it's#x"}) {
        const auto file = write("one.cnf", "[client]\npassword = " + value + "\n");
        const auto printed = run_tool("my_print_defaults", {"--defaults-file=" + file, "--show", "client"});
        EXPECT_EQ("--password=" + read_client_defaults(file, "").password + '\n', printed.output) << value;
    }
}

TEST_F(OptionFiles, ReadsAFileHoweverItWasSaved) {
    for (const char* content :
         {"[client]\nuser=ann\nssl-ca=/ca\n", "\xEF\xBB\xBF[client]\r\nuser=ann\r\nssl-ca=/ca",
          "[client]\ruser=ann\rssl-ca=/ca\r",
          "# mine\n\n [ Client ] # too\n\tUSER = 'ann' \n; no\nloose_ssl_ca=/ca\n[mysqld]\nuser=mysql\n",
          "[client]\nuser=bob\nssl-ca=/ca\nno-auto-rehash\n[relaylens]\nuser=ann\n"}) {
        write(".my.cnf", content);
        const auto defaults = read_client_defaults("", "");
        EXPECT_EQ(defaults.user, "ann") << content;
        EXPECT_EQ(defaults.ssl_ca, "/ca") << content;
    }
}

TEST_F(OptionFiles, FollowsIncludesInOrder) {
    write("conf.d/2.cnf", "[client]\nport=2\n");
    write("conf.d/1.cnf", "[client]\nport=1\nhost=db1\n");
    write("conf.d/3.bak", "[client]\nport=3\n");
    write(".my.cnf", "[client]\n!includedir " + (home / "conf.d").string() + "\nuser=ann\n");
    const auto defaults = read_client_defaults("", "");
    EXPECT_EQ(std::tuple(defaults.host, defaults.port, defaults.user), std::tuple("db1", 2, "ann"));
}

TEST_F(OptionFiles, AMistakeIsNamedWithItsLineButNotQuoted) {
    const std::pair<std::string, const char*> cases[]{
        {"password=s3cret\n", "line 1: an option stands before any group"},
        {"\n[client s3cret\n", "line 2: the group's name"},
        {"[client]\n\nport=s3cret\n", "line 3: the port"},
        {"[client]\nssl-mode=maybe\n", "line 2: \"maybe\" is no ssl-mode"},
        {std::string("\xFF\xFE[\0c\0", 6), "UTF-8"},
        {"!include " + (home / ".my.cnf").string(), "include itself"},
    };
    for (const auto& [content, message] : cases) {
        write(".my.cnf", content);
        EXPECT_THAT([] { read_client_defaults("", ""); }, fails_with(message));
    }
    EXPECT_THAT([] { read_client_defaults("~/none.cnf", ""); }, fails_with<UsageError>("does not exist"));
    std::filesystem::permissions(write(".my.cnf", "[client]\n"), std::filesystem::perms::all);
    EXPECT_THAT([] { read_client_defaults("", ""); }, fails_with("chmod 600"));
}

TEST_F(OptionFiles, ReadsLoginPathsOfMysqlConfigEditor) {
    const std::string password = R"(a #"b\c'ü)";
    ASSERT_EQ(run_tool("mysql_config_editor",
                       {"set", "--login-path=Prod", "--host=db1", "--port=3307", "--user=ann", "--password"},
                       password + '\n')
                  .status,
              0);
    ASSERT_EQ(run_tool("mysql_config_editor", {"set", "--login-path=test", "--user=bob"}).status, 0);
    write(".my.cnf", "[client]\nuser=cat\npassword=other\n");

    const auto prod = read_client_defaults("", "prod");
    EXPECT_EQ(std::tuple(prod.host, prod.port, prod.user), std::tuple("db1", 3307, "ann"));
    EXPECT_EQ(prod.password, password);
    EXPECT_EQ(read_client_defaults("", "test").password, "other");
    EXPECT_EQ(read_client_defaults("", "").user, "cat");
    EXPECT_THAT([] { read_client_defaults("", "stage"); }, fails_with<UsageError>("It has: prod, test."));

    const auto whole = read_file(home / ".mylogin.cnf");
    write(".mylogin.cnf", whole.substr(0, whole.size() - 3));
    EXPECT_THAT([] { read_client_defaults("", "prod"); }, fails_with("damaged"));
}

} // namespace
} // namespace relaylens::mysql
