#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/platform/io/files.h"
#include "tests/support/home.h"
#include "tests/support/wait_until.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <unistd.h>

#include <csignal>

namespace relaylens::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Commands : public testing::Test {
protected:
    Commands() { replicate(replica, source); }

    ProcessResult run(std::vector<std::string> arguments) const {
        arguments.push_back("--defaults-file=" + source.monitor_option_file().string());
        return home.run(std::move(arguments));
    }
    ProcessResult on_both(const std::string& command, const std::string& format) const {
        return run({command, source.address(), replica.url(), "--format", format});
    }

    Home home;
    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers = sandbox.start_all({{}, {.log_bin = false}});
    demo::Server& source = *servers[0];
    demo::Server& replica = *servers[1];
};

TEST_F(Commands, ShowAHealthyPairAndThenAStoppedApplier) {
    source.query("CREATE DATABASE one");
    wait_until_caught_up(replica, source);
    auto status = json::parse(on_both("status", "json").output);
    EXPECT_EQ(status["servers"][0]["gtid_executed"], source.query_value("SELECT @@gtid_executed"));
    EXPECT_EQ(status["servers"][0]["server_uuid"], source.query_value("SELECT @@server_uuid"));
    EXPECT_EQ(status["servers"][1]["address"], replica.address());
    EXPECT_EQ(status["servers"][1]["log_bin"], false);
    EXPECT_EQ(status["servers"][1]["channels"][0]["source"], source.address());
    EXPECT_EQ(status["servers"][1]["channels"][0]["kind"], "channel");
    EXPECT_EQ(status["servers"][1]["channels"][0]["lag_seconds"], 0);
    ASSERT_FALSE(status["findings"].empty());
    for (const auto& finding : status["findings"])
        EXPECT_EQ(finding["severity"], "advice");
    EXPECT_THAT(on_both("status", "table").output, HasSubstr("\nadvice log-bin: log_bin is OFF on"));
    EXPECT_THAT(on_both("status", "prometheus").output, Not(HasSubstr("\nrelaylens_finding")));
    EXPECT_EQ(on_both("check", "table").status, 0);
    EXPECT_THAT(on_both("status", "prometheus").output,
                HasSubstr("\nrelaylens_lag_seconds{server=\"" + replica.address() + "\",channel=\"\"} 0\n"));

    // On its own a replica cannot tell its lag, and says so.
    EXPECT_EQ(run({"check", replica.address()}).status, 3);
    EXPECT_THAT(run({"status", replica.address(), "--format=prometheus"}).output,
                Not(HasSubstr("\nrelaylens_lag_seconds")));

    stop_replica(replica, "SQL_THREAD");
    const auto before = wall_now();
    source.query("CREATE DATABASE two");
    const auto after = wall_now();
    status = json::parse(on_both("status", "json").output);
    const auto channel = status["servers"][1]["channels"][0];
    const auto time = parse_time(status["time"].get<std::string>(), wall_now());
    EXPECT_GE(channel["lag_max_seconds"], to_seconds(time - after) - 0.01);
    EXPECT_LE(channel["lag_min_seconds"], to_seconds(time - before) + 0.01);
    EXPECT_EQ(channel["applier"], "stopped");
    EXPECT_EQ(channel["seconds_behind_source"], nullptr);
    EXPECT_EQ(channel["transactions_behind"], 1);
    EXPECT_EQ(status["findings"][0]["code"], "applier-stopped");

    const auto check = on_both("check", "table");
    EXPECT_EQ(check.status, 2);
    EXPECT_THAT(check.output, StartsWith("CRITICAL: The applier of"));
    EXPECT_EQ(json::parse(on_both("check", "json").output)["checks"][0]["repair_sql"],
              "START REPLICA SQL_THREAD;");
}

TEST_F(Commands, CheckSaysUnknownWheneverItHasNoVerdict) {
    const auto port = std::to_string(source.port());
    const auto unknown = testing::FieldsAre(3, StartsWith("UNKNOWN: "), testing::_);
    EXPECT_THAT(run({"check", "-h", "127.0.0.1", "-P", port}), testing::FieldsAre(0, StartsWith("OK: "), ""));
    for (const char* slip :
         {"--help", "-?", "--bogus", "--for=nothing", "--lag-warning=soon", "-h", "-ps3cret"})
        EXPECT_THAT(run({"check", source.address(), slip}), unknown) << slip;
    EXPECT_THAT(run({"--version", "check", source.address()}), unknown);
    EXPECT_THAT(home.run({"check", source.address(), "--defaults-file=missing"}), unknown);
    EXPECT_THAT(json::parse(run({"check", "--format=json", "--bogus"}).output)["status"].get<std::string>(),
                StartsWith("UNKNOWN: "));
    EXPECT_THAT(home.run({"check", "-?"}), testing::FieldsAre(0, HasSubstr("--host"), ""));

    // It cannot come to a verdict while it waits for its password.
    for (const int signal : {SIGTERM, SIGALRM, SIGABRT}) {
        std::array<int, 2> ends{};
        ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
        const UniqueFd reader(ends[0]), writer(ends[1]);
        write_all(writer.get(), "half", "a pipe");
        auto launch = home.relaylens({"check", source.address(), "--password"});
        launch.input_fd = reader.get();
        const ChildProcess check(launch);
        ASSERT_TRUE(wait_until([&] {
            pollfd unread{reader.get(), POLLIN};
            return ::poll(&unread, 1, 0) == 0;
        }));
        check.send_signal(signal);
        EXPECT_EQ(check.wait(), 3);
        EXPECT_THAT(check.output(), StartsWith("UNKNOWN: "));
    }
}

TEST_F(Commands, WhyNamesTheRowAndItsFirstRepairWorks) {
    source.query("CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY)");
    wait_until_caught_up(replica, source);
    replica.query("INSERT INTO d.t VALUES (2); SET GLOBAL super_read_only = ON");
    source.query("INSERT INTO d.t VALUES (1), (2), (3)");
    ASSERT_TRUE(wait_until([&] { return replica_status(replica, "Last_SQL_Errno") == "1062"; }));
    EXPECT_THAT(run({"status", replica.address()}).output,
                testing::AllOf(HasSubstr("see relaylens why"), HasSubstr("--discover")));
    const auto alone = run({"why", replica.address()});
    EXPECT_EQ(alone.status, 1);
    EXPECT_THAT(alone.output, HasSubstr("not connected"));

    const auto why = run({"why", source.address(), replica.address()});
    EXPECT_EQ(why.status, 0);
    EXPECT_THAT(why.output, HasSubstr("INSERT d.t  id = 2  <- already on " + replica.address()));
    const auto sql = why.output.find("-- Deletes");
    replica.query(why.output.substr(sql, why.output.find("\n\n", sql) - sql));
    wait_until_caught_up(replica, source);
    EXPECT_EQ(replica.query_value("SELECT COUNT(*) FROM d.t"), "3");
    EXPECT_THAT(run({"why", source.address(), replica.address()}).output, StartsWith("No replica"));
}

TEST_F(Commands, QuoteNoPasswordHashUnlessAskedForTheEvents) {
    replica.query("CREATE USER ann");
    source.query("CREATE USER ann IDENTIFIED BY 'secret'");
    ASSERT_TRUE(wait_until([&] { return replica_status(replica, "Last_SQL_Errno") == "1396"; }));
    const auto log = source.binlog_files().back().string();
    EXPECT_THAT(home.run({"events", log}).output, HasSubstr("IDENTIFIED WITH"));
    for (const auto& result : {home.run({"summary", log}), on_both("status", "json"),
                               run({"why", source.address(), replica.address()})})
        EXPECT_THAT(result.output,
                    testing::AllOf(HasSubstr("IDENTIFIED …"), Not(HasSubstr("IDENTIFIED WITH"))));
}

TEST_F(Commands, GoOnPastServersThatFail) {
    std::filesystem::create_directories(home / ".config/relaylens");
    replace_file(
        home / ".config/relaylens/settings.json",
        json{{"version", 1},
             {"servers", {{{"name", "east"}, {"address", source.address()}, {"password_from", "keyring"}}}}}
            .dump());
    auto from_cron = home.relaylens({"status", "east", "--defaults-file", source.monitor_option_file()});
    from_cron.own_session = true;
    EXPECT_EQ(run_process(from_cron).status, 0);

    const ReservedPort closed;
    const auto nobody = "127.0.0.1:" + std::to_string(closed.number());
    const auto result =
        run({"status", nobody, "stranger@" + replica.address(), source.address(), "--format=json"});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.errors, HasSubstr("nothing listens there"));
    EXPECT_THAT(result.errors, HasSubstr("user name and password"));
    const auto status = json::parse(result.output);
    EXPECT_EQ(status["servers"][0]["reachable"], false);
    EXPECT_EQ(status["servers"][0]["log_bin"], nullptr);
    EXPECT_EQ(status["servers"][2]["reachable"], true);

    EXPECT_EQ(run({"status", nobody}).status, 1);
    EXPECT_EQ(run({"check", nobody}).status, 3);
    EXPECT_EQ(run({"check", nobody, source.address()}).status, 1);
    EXPECT_EQ(run({"status", source.address(), "--interval=soon"}).status, 2);
    EXPECT_EQ(run({"check", source.address(), "--format=xml"}).status, 3);

    const auto watched =
        run({"status", "--watch", "--interval=50ms", "--duration=2s", "--format=json", source.address()})
            .output;
    const auto lines = split(watched, '\n');
    ASSERT_GT(lines.size(), 1U);
    EXPECT_LT(json::parse(lines.front())["time"], json::parse(lines.back())["time"]);
}

} // namespace
} // namespace relaylens::test
