#include "models/mysql/binlog_files.h"
#include "tests/integration/connections/shared_servers.h"
#include "tests/support/monitoring/semisync.h"
#include "tests/support/monitoring/watch.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

#include <future>

namespace relaylens::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Stall : public AtHome, public testing::WithParamInterface<demo::Flavour> {
protected:
    ~Stall() override { stop_.request_stop(); }

    demo::Server& start(std::vector<std::string> options = {}) {
        server_ = &sandbox_.start({.flavour = GetParam(), .options = std::move(options)});
        server_->query("CREATE DATABASE d; CREATE TABLE d.t (b LONGBLOB)");
        write(".my.cnf", option_file_text(sandbox_.accounts().monitor));
        return *server_;
    }

    int threads_where(const std::string& condition) const {
        return std::stoi(
            server_->query_value("SELECT COUNT(*) FROM information_schema.processlist WHERE " + condition));
    }
    int our_stuck_threads() const {
        return threads_where("user = 'monitor' AND command <> 'Sleep' AND time > 1");
    }

    /// Returns once the statement has been waiting for a while.
    void run_until_stuck(const std::string& sql) {
        waiting_.push_back(std::async(std::launch::async, [this, sql] { server_->query(sql); }));
        ASSERT_TRUE(wait_until([&] {
            return threads_where("user = 'root' AND command = 'Query' AND time > 1") == std::ssize(waiting_);
        }));
    }

    ProcessResult check() const { return home.run({"check", server_->address()}); }

private:
    std::stop_source stop_;
    demo::Sandbox sandbox_{stop_.get_token()};
    demo::Server* server_ = nullptr;
    std::vector<std::future<void>> waiting_;
};
RELAYLENS_ON_EACH_FLAVOUR(Stall);

TEST_P(Stall, AFullDiskIsReportedAndCostsOneThreadHoweverOftenWeAsk) {
    // A tmpfs in a namespace of its own needs no privilege, and goes with the process that holds it.
    std::filesystem::create_directory(home / "disk");
    const ChildProcess holder(
        {.program = "unshare",
         .arguments = {"--map-root-user", "--mount", "sh", "-c",
                       "mount -t tmpfs -o size=1m tmpfs disk && echo ready && exec sleep 1d"},
         .working_folder = home.path()});
    ASSERT_TRUE(wait_until([&] { return !holder.running() || holder.output().contains("ready"); }));
    if (!holder.running())
        GTEST_SKIP() << "This system allows no user namespace: " << holder.errors();
    const auto& server =
        start({fmt::format("--log-bin=/proc/{}/cwd/disk/bin", holder.id()), "--log-bin-index=bin.index"});
    run_until_stuck("INSERT INTO d.t VALUES (REPEAT('x', 2000000))");

    for (int run = 0; run < 3; ++run) {
        const auto result = check();
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.output,
                    testing::AllOf(HasSubstr("commits-stalled"), Not(HasSubstr("unreachable"))));
        for (const auto* from : {"--from=1h", "--from=bin.000001:4"})
            EXPECT_THAT(home.run({"events", server.url(), from}).errors,
                        HasSubstr("cannot write its binlog"));
    }
    EXPECT_THAT(home.run({"status", server.address()}).output, HasSubstr("cannot write its binlog"));
    EXPECT_EQ(our_stuck_threads(), 1);
}

// A server takes up to a minute to notice free space. A wait for a semi-sync replica can hold the same lock,
// and ends at once.
TEST_P(Stall, PollsGoOnThroughItAndTheFindingEndsWithIt) {
    auto& server = start();
    Watch watch({&server});
    watch.until_findings({});
    enable_semisync_source(server, std::chrono::hours(1));
    const bool mariadb = GetParam() == demo::Flavour::Mariadb;
    if (mariadb)
        server.query("SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC");
    run_until_stuck("INSERT INTO d.t VALUES (1)");
    run_until_stuck(mariadb ? "INSERT INTO d.t VALUES (2)" : "FLUSH BINARY LOGS");
    const auto is_stalled = [](const replication::Snapshot& snapshot) {
        return std::ranges::contains(snapshot.findings, "commits-stalled", &replication::Finding::code);
    };
    EXPECT_EQ(watch.until(is_stalled)->findings.front().severity, replication::Severity::Critical);

    for (int reconnect = 0; reconnect < 3; ++reconnect) {
        const auto asked = instant_now();
        watch.monitor().replace(watch.next()->servers.front().key, server.definition());
        watch.until([&](const replication::Snapshot& snapshot) {
            const auto& status = snapshot.servers.front().status;
            return is_stalled(snapshot) && status && status->sent > asked;
        });
        mysql::Connection connection(server.monitor_login());
        EXPECT_THAT([&] { mysql::list_binlogs(connection); }, fails_with("cannot write its binlog"));
    }
    EXPECT_EQ(our_stuck_threads(), 1);

    server.query(fmt::format("SET GLOBAL rpl_semi_sync_{}_enabled = OFF",
                             is_mysql_8_or_later(GetParam()) ? "source" : "master"));
    EXPECT_EQ(watch.until_findings({})->servers.front().status->binlog_end,
              mysql::binlog_end(*server.connect()));
    EXPECT_EQ(check().status, 0);
}

using Limits = OnEachFlavour;
RELAYLENS_ON_EACH_FLAVOUR(Limits);

TEST_P(Limits, AStatementThatIsStillRunningIsNotSentAgain) {
    auto login = server.login(server.create_account("repeater"));
    login.read_timeout = std::chrono::seconds(2);
    const std::string sql = "SELECT GET_LOCK('held', 1000)";
    const auto holder = server.connect();
    holder->query(sql);
    auto earlier = login;
    earlier.read_timeout = {};
    const auto waiting = std::async(std::launch::async, [&] { mysql::Connection(earlier).query(sql); });
    EXPECT_TRUE(wait_until([&] { return !mysql::Connection(login).stuck_threads().statements.empty(); }));
    mysql::Connection connection(login);
    EXPECT_THAT([&] { connection.query("SELECT 1;" + sql); }, fails_with("is sent no other"));
    EXPECT_EQ(connection.query_value("SELECT 1"), "1");
    holder->query("DO RELEASE_LOCK('held')");
    waiting.wait();
    EXPECT_EQ(connection.query_value(sql), "1");
}

TEST_P(Limits, AnAccountAtItsLimitIsNeitherRefusedNorDown) {
    const auto login = server.login(server.create_account("crowded", "ALL"));
    server.query("SET sql_log_bin = 0; ALTER USER crowded WITH MAX_USER_CONNECTIONS 1");
    std::optional<mysql::Connection> other(login);
    Watch watch({});
    watch.monitor().add({server.name(), server.address(), login});
    const auto finding = watch.until_only("server-unreachable", server);
    EXPECT_THAT(finding.summary, HasSubstr("is up"));
    EXPECT_THAT(finding.evidence, testing::Contains(HasSubstr("MAX_USER_CONNECTIONS")));
    other.reset();
    watch.until_findings({});
}

} // namespace
} // namespace relaylens::test
