#include "models/monitor/discovery.h"
#include "models/monitor/server_address.h"
#include "tests/support/at_home.h"

namespace relaylens::monitor {
namespace {

using test::fails_with;

TEST(ServerAddress, ReadsEverySpelling) {
    const std::pair<const char*, ServerAddress> cases[]{
        {"db1", {.host = "db1", .text = "db1"}},
        {" db1:3307\r\n", {.host = "db1", .port = 3307, .text = "db1:3307"}},
        {"MySQL://ann@db1:3307/", {"ann", "db1", 3307, "", "db1:3307"}},
        {"ann@corp.example@db1", {.user = "ann@corp.example", .host = "db1", .text = "db1"}},
        {"mysql://ann%40corp@db1", {.user = "ann@corp", .host = "db1", .text = "db1"}},
        {"::1", {.host = "::1", .text = "::1"}},
        {"[::1]", {.host = "::1", .text = "[::1]"}},
        {"ann@[fe80::1%eth0]:3307", {"ann", "fe80::1%eth0", 3307, "", "[fe80::1%eth0]:3307"}},
        {"ann@/run/my@1.sock", {.user = "ann", .socket = "/run/my@1.sock", .text = "/run/my@1.sock"}},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(parse_server_address(text), expected) << text;
}

TEST(ServerAddress, NamesTheMistakeAndNeverQuotesAPassword) {
    for (const auto& [text, cause] : {std::pair{"", "host is missing"},
                                      {"ann@", "host is missing"},
                                      {"db1:0", "port"},
                                      {"db1:65536", "port"},
                                      {"ann:s3cret", "port"},
                                      {"ann:s3cret@db1", "password"},
                                      {"mysql://ann:s3cret/x@db1", "password"},
                                      {"mysql://db1?password=s3cret", "password"},
                                      {"h=db1,u=ann,p=s3cret", "password"},
                                      {"postgres://db1", "scheme"},
                                      {"db1/shop", "database"},
                                      {"1::2::3", "IPv6"},
                                      {"-db1", "neither"},
                                      {"db 1", "neither"}})
        EXPECT_THAT([&] { parse_server_address(text); }, fails_with<UsageError>(cause)) << text;
}

TEST(AddressPattern, AllowsOnlyWhatItNames) {
    const std::tuple<const char*, const char*, int, bool> cases[]{
        {"*.db.example.com", "A.DB.example.com", 3306, true},
        {"*.db.example.com", "a.db.example.com.example.net", 3306, false},
        {"db*", "db12", 3306, true},
        {"db*", "db.example.net", 3306, false},
        {"db-??:33*", "db-01", 3307, true},
        {"db-??:33*", "db-01", 4406, false},
        {"10.0.*", "10.0.3.4", 3306, true},
        {"10.0.*", "10.0.example.net", 3306, false},
        {"10.0.0.0/23", "10.0.1.255", 3306, true},
        {"10.0.0.0/23", "10.0.2.0", 3306, false},
        {"[fd00::/8]:3306", "fd12::1", 3306, true},
        {"[fd00::/8]:3306", "fe80::1", 3306, false},
        {"*", "", 3306, false},
        {"*", "/tmp/mysql.sock", 3306, false},
        {"*", "ann@db1", 3306, false},
    };
    for (const auto& [pattern, host, port, allowed] : cases)
        EXPECT_EQ(AddressPattern(pattern).matches(host, static_cast<std::uint16_t>(port)), allowed)
            << pattern << ' ' << host;
    for (const char* pattern : {"", "10.0.0.0/33", "db1/8", "db1:x", "db[12]"})
        EXPECT_THROW(AddressPattern{pattern}, UsageError) << pattern;
}

TEST(Discovery, LendsTheWitnessesLoginOnlyToAllowedOrCorrectedAddresses) {
    const ServerDefinition witness{
        "main", "db1", {.host = "db1", .user = "ann", .password = "p", .ssh = "gate"}};
    const DiscoveryRules rules{{AddressPattern("db?")}, {{"10.0.0.9:3306", "nat:4409"}}};
    EXPECT_FALSE(discover_server(witness, "other", 3306, rules));

    auto expected = witness.connection;
    expected.host = "db2";
    EXPECT_EQ(discover_server(witness, "db2", 3306, rules), ServerDefinition("", "db2:3306", expected));
    EXPECT_EQ(discover_server(witness, "10.0.0.9", 3306, rules)->connection.route(), "nat:4409 via gate");
    EXPECT_THAT([&] { define_seen_server(witness, "", 3306, rules); }, fails_with<UsageError>("Correct it"));
}

} // namespace
} // namespace relaylens::monitor
