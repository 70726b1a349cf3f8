#include "tests/integration/stream/stream_fixture.h"

#include "models/mysql/binlog_files.h"

#include <nlohmann/json.hpp>

namespace relaylens::test {
namespace {

const std::vector<demo::Server*>& shared_servers(demo::Flavour flavour) {
    static demo::Sandbox sandbox;
    static std::map<demo::Flavour, std::vector<demo::Server*>> servers;
    auto& pair = servers[flavour];
    if (pair.empty())
        pair = sandbox.start_all({{.flavour = flavour, .options = {"--max-allowed-packet=64M"}},
                                  {.flavour = flavour, .gtids = false}});
    return pair;
}

} // namespace

std::vector<demo::Flavour> one_flavour_per_family() {
    using enum demo::Flavour;
    auto flavours = flavours_under_test();
    if (std::ranges::contains(flavours, Mysql84))
        std::erase_if(flavours, [](auto flavour) { return flavour == Mysql80 || flavour == Mysql96; });
    return flavours;
}

void StreamFixture::SetUp() {
    static int count = 0;
    schema = fmt::format("s{}", ++count);
    server().query(fmt::format("CREATE DATABASE {} CHARACTER SET utf8mb4", schema));
    server().rotate_binlog();
    start = {server().binlog_files().back().filename(), mysql::first_event_offset};
}

demo::Server& StreamFixture::server() const {
    return *shared_servers(GetParam()).at(0);
}

demo::Server& StreamFixture::other_server() const {
    return *shared_servers(GetParam()).at(1);
}

replication::LogPosition StreamFixture::run(const std::string& sql) const {
    const auto connection = server().connect();
    auto end = mysql::binlog_end(*connection);
    connection->query(fmt::format("USE {}; {}", schema, sql));
    return end;
}

std::string StreamFixture::last_gtid() const {
    if (mariadb())
        return server().query_value("SELECT @@gtid_binlog_pos");
    const auto executed = gtid::GtidSet::parse(server().query_value("SELECT @@global.gtid_executed"));
    const auto& untagged = executed.entries().front();
    return gtid::Gtid{untagged.origin, untagged.intervals.back().last}.text();
}

Launch StreamFixture::events_launch(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"events", "--defaults-file", server().monitor_option_file()});
    return home.relaylens(std::move(arguments));
}

ProcessResult StreamFixture::events(std::vector<std::string> arguments) const {
    return run_process(events_launch(std::move(arguments)));
}

std::vector<std::string> StreamFixture::changes_in(const std::string& json_lines) {
    std::vector<std::string> changes;
    for (const auto line : split(std::string_view(json_lines).substr(0, json_lines.rfind('\n') + 1), '\n')) {
        const auto change = nlohmann::ordered_json::parse(line);
        changes.push_back(change.contains("sql")
                              ? change["sql"].get<std::string>()
                              : change[change.contains("after") ? "after" : "before"].dump());
    }
    return changes;
}

std::vector<std::string> StreamFixture::changes(std::vector<std::string> arguments) const {
    arguments.emplace_back("--format=json");
    const auto result = events(std::move(arguments));
    EXPECT_EQ(result.status, 0) << result.errors;
    return changes_in(result.output);
}

} // namespace relaylens::test
