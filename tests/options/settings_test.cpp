#include "models/monitor/settings.h"
#include "tests/support/at_home.h"

#include <thread>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using test::fails_with;
using SettingsFile = test::AtHome;

/// Users have files like this one. It must load for ever.
constexpr std::string_view first_format = R"({
  "version": 1,
  "servers": [
    {"name": "east", "address": "db1:3307", "socket": "/s", "user": "ann", "defaults_file": "/d", "login_path": "l",
     "ssl_ca": "/ca", "ssl_cert": "/cert", "ssl_key": "/key", "ssh": "me@gate", "ssl_mode": "VERIFY_CA",
     "password_from": "keyring"},
    {"address": "[::1]", "password_from": "ask"},
    {"address": "db3", "password_from": "option-files"}
  ],
  "discover": ["10.0.0.0/8"],
  "corrected_addresses": {"10.0.0.9:3306": "nat:4409"},
  "muted_findings": {"db3": ["replica-writable"]},
  "lag_warning_seconds": 0.5,
  "lag_critical_seconds": 30
})";

TEST_F(SettingsFile, TheFirstFormatLoadsAndSurvivesASave) {
    const Settings expected{.servers = {{"east", "db1:3307", "/s", "ann", PasswordSource::Keyring, "/d", "l",
                                         mysql::SslMode::VerifyCa, "/ca", "/cert", "/key", "me@gate"},
                                        {.address = "[::1]", .password_source = PasswordSource::Ask},
                                        {.address = "db3"}},
                            .discovery = {{AddressPattern("10.0.0.0/8")}, {{"10.0.0.9:3306", "nat:4409"}}},
                            .muted = {{"db3", "replica-writable"}},
                            .thresholds = {500ms, 30s}};
    const auto file = write(".config/relaylens/settings.json", first_format);
    EXPECT_EQ(load_settings(), expected);
    change_settings([](Settings&) {});
    EXPECT_NE(read_file(file), first_format);
    EXPECT_EQ(load_settings(), expected);
    EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms(0600));
}

TEST_F(SettingsFile, ReadsAFileEditedByHand) {
    const auto file =
        write("s.json", "\xEF\xBB\xBF{\"version\": 1,\r\n\"servers\": [{\"address\": \" mysql://ann@db1 \", "
                        "\"name\": null, \"ssl_mode\": \"verify-ca\", \"password_from\": \"Ask\"}]}\r\n");
    EXPECT_THAT(load_settings(file).servers,
                testing::ElementsAre(ServerChoices{.address = "db1",
                                                   .user = "ann",
                                                   .password_source = PasswordSource::Ask,
                                                   .ssl_mode = mysql::SslMode::VerifyCa}));
    EXPECT_EQ(load_settings(write("s.json", " \n")), Settings());
    EXPECT_EQ(load_settings(home / "none.json"), Settings());
}

TEST_F(SettingsFile, ADamagedFileIsExplainedAndLeftAlone) {
    const std::pair<std::string, const char*> cases[]{
        {"{\n\"version\": 1,\n}", "Line 3"},
        {R"({"version": 2})", "newer"},
        {R"({"servers": []})", "\"version\" is missing"},
        {R"({"version": 1, "servers": [], "servers": []})", "twice"},
        {R"({"version": 1, "sevrers": []})", "sevrers"},
        {R"({"version": 1, "servers": [{"address": 3}]})", "Server 1: address must be of type string"},
        {R"({"version": 1, "servers": [{"address": "a", "password": "s3cret"}]})", "Passwords do not belong"},
        {R"({"version": 1, "servers": [{"address": "u:s3cret@a"}]})", "Server 1"},
        {R"({"version": 1, "servers": [{"address": "a"}, {"address": "b", "name": "A"}]})",
         "Server 2: Another"},
        {R"({"version": 1, "lag_warning_seconds": 1e300})", "must be a number from"},
        {R"({"version": 1, "lag_warning_seconds": 90})", "above"},
        {std::string(100000, '['), "nested"},
    };
    for (const auto& [content, message] : cases) {
        const auto file = write("s.json", content);
        EXPECT_THAT([&] { change_settings([](Settings&) {}, file); }, fails_with(message));
        EXPECT_EQ(read_file(file), content);
    }
}

TEST_F(SettingsFile, WritersAtOnceLoseNothing) {
    std::vector<std::jthread> writers;
    writers.reserve(8);
    for (int i = 0; i < 8; ++i)
        writers.emplace_back([i] {
            change_settings([&](Settings& settings) {
                settings.servers.push_back({.address = "db" + std::to_string(i)});
            });
        });
    writers.clear();
    EXPECT_EQ(load_settings().servers.size(), 8U);
}

} // namespace
} // namespace relaylens::monitor
