#include "app/demo/replication.h"
#include "models/findings/catalogue.h"
#include "models/mysql/binlog_files.h"
#include "models/mysql/probe/poller.h"
#include "models/report/words/words.h"
#include "tests/integration/connections/shared_servers.h"
#include "tests/support/monitoring/semisync.h"
#include "tests/support/monitoring/snapshot_waiter.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

#include <fstream>
#include <future>

namespace relaylens::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Stall : public AtHome, public testing::WithParamInterface<demo::Flavour> {
protected:
    ~Stall() override { stop_.request_stop(); }

    static constexpr auto no_namespace = "This system allows no user namespace";

    /// A tmpfs in a namespace of its own needs no privilege, and goes with the process that holds it.
    bool mount_small_disk() {
        std::filesystem::create_directory(home / "disk");
        holder_.emplace(
            Launch{.program = "unshare",
                   .arguments = {"--map-root-user", "--mount", "sh", "-c",
                                 "mount -t tmpfs -o size=1m tmpfs disk && echo ready && exec sleep 1d"},
                   .working_folder = home.path()});
        EXPECT_TRUE(wait_until([&] { return !holder_->running() || holder_->output().contains("ready"); }));
        return holder_->running();
    }
    std::string small_disk() const { return fmt::format("/proc/{}/cwd/disk", holder_->id()); }

    /// The other calls are about the server that was started last.
    demo::Server& start_empty(std::vector<std::string> options) {
        server_ = &sandbox_.start({.flavour = GetParam(), .options = std::move(options)});
        return *server_;
    }

    demo::Server& start(std::vector<std::string> options = {}) {
        start_empty(std::move(options));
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
    std::optional<ChildProcess> holder_;
    std::stop_source stop_;
    demo::Sandbox sandbox_{stop_.get_token()};
    demo::Server* server_ = nullptr;
    std::vector<std::future<void>> waiting_;
};
RELAYLENS_ON_EACH_FLAVOUR(Stall);

TEST_P(Stall, AFullDiskIsReportedAndCostsOneThreadHoweverOftenWeAsk) {
    if (!mount_small_disk())
        GTEST_SKIP() << no_namespace;
    auto& server = start({"--log-bin=" + small_disk() + "/bin", "--log-bin-index=bin.index"});
    server.query("INSERT INTO d.t VALUES ('early')");
    const auto closed_log = home / "disk-copy";
    server.query("FLUSH BINARY LOGS");
    std::filesystem::copy_file(small_disk() + "/bin.000001", closed_log);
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
    EXPECT_THAT(home.run({"check", server.address(), "--for=cdc"}),
                testing::FieldsAre(2, HasSubstr("commits-stalled"), testing::_));
    EXPECT_THAT(home.run({"events", closed_log, "--schema-from", server.address(), "--trust-schema",
                          "--format=json"}),
                testing::FieldsAre(0, HasSubstr(R"("b":)"), ""));
    EXPECT_EQ(our_stuck_threads(), 1);
}

TEST_P(Stall, AFullRelayLogDiskIsReportedAndHoldsUpNoOtherClient) {
    if (is_mysql_8_or_later(GetParam()))
        GTEST_SKIP() << "Its replica status does not wait for the disk";
    if (!mount_small_disk())
        GTEST_SKIP() << no_namespace;
    const auto& source = start();
    auto& replica = start_empty({"--relay-log=" + small_disk() + "/relay", "--relay-log-index=relay.index"});
    demo::replicate(replica, source);
    mysql::Poller open(replica.monitor_login(), {});
    ASSERT_EQ(open.poll()->channels.size(), 1U);
    source.query("INSERT INTO d.t VALUES (REPEAT('x', 2000000))");
    const bool mariadb = GetParam() == demo::Flavour::Mariadb;
    ASSERT_TRUE(wait_until([&] {
        return space(std::filesystem::path(small_disk())).available == 0 &&
               (!mariadb || threads_where("state LIKE '%free space'") == 1);
    }));

    for (int run = 0; run < 2; ++run)
        EXPECT_THAT(check(), testing::FieldsAre(2, HasSubstr("relay-log-full"), testing::_));
    if (mariadb) {
        EXPECT_THAT([&] { open.poll(); }, fails_with("cannot write its relay log"));
    }
    // MySQL 5.7 shows it only once a status waits.
    ASSERT_EQ(threads_where("user = 'monitor' AND info LIKE 'SHOW %SLAVE% STATUS%'"), mariadb ? 0 : 1);
    EXPECT_FALSE(replica.query("SHOW GLOBAL STATUS").rows.empty());
}

TEST_P(Stall, AFullTmpdirKeepsNoPollFromAnswering) {
    if (GetParam() != demo::Flavour::Mariadb)
        GTEST_SKIP() << "Only MariaDB needs the disk for information_schema.processlist";
    if (!mount_small_disk())
        GTEST_SKIP() << no_namespace;
    const auto& server = start({"--tmpdir=" + small_disk()});
    std::ofstream(small_disk() + "/filling") << std::string(2 << 20, 'x');
    ASSERT_THROW(threads_where("info IS NOT NULL"), mysql::ServerError);
    EXPECT_THAT(check(), testing::FieldsAre(0, testing::StartsWith("OK"), ""));
    EXPECT_THAT(home.run({"events", server.url()}), testing::FieldsAre(0, HasSubstr("CREATE TABLE"), ""));
}

TEST_P(Stall, AFullTmpdirHidesNoHolderOfALock) {
    if (GetParam() != demo::Flavour::Mariadb)
        GTEST_SKIP() << "Only MariaDB needs the disk for information_schema.processlist";
    if (!mount_small_disk())
        GTEST_SKIP() << no_namespace;
    const auto& source = start();
    const auto& replica = start_empty({"--tmpdir=" + small_disk()});
    replicate(replica, source);
    source.query("CREATE TABLE d.k (id INT PRIMARY KEY); INSERT INTO d.k VALUES (1)");
    wait_until_caught_up(replica, source);
    const auto holder = replica.connect();
    const auto id = holder->query_value("BEGIN; SELECT CONNECTION_ID() FROM d.k FOR UPDATE");
    std::ofstream(small_disk() + "/filling") << std::string(2 << 20, 'x');
    ASSERT_THROW(threads_where("info IS NOT NULL"), mysql::ServerError);
    source.query("DELETE FROM d.k");
    EXPECT_TRUE(wait_until([&] {
        return home.run({"status", source.address(), replica.address(), "--format=json"})
            .output.contains("KILL " + id);
    }));
}

// A server takes up to a minute to notice free space. A wait for a semi-sync replica can hold the same lock,
// and ends at once.
TEST_P(Stall, PollsGoOnThroughItAndTheFindingEndsWithIt) {
    auto& server = start();
    SnapshotWaiter watch({&server});
    watch.until_findings({});
    enable_semisync_source(server, std::chrono::hours(1));
    const bool mariadb = GetParam() == demo::Flavour::Mariadb;
    if (mariadb)
        server.query("SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC");
    run_until_stuck("INSERT INTO d.t VALUES (1)");
    run_until_stuck(mariadb ? "INSERT INTO d.t VALUES (2)" : "FLUSH BINARY LOGS");
    const auto is_stalled = [](const replication::Snapshot& snapshot) {
        return std::ranges::contains(snapshot.findings, replication::code_named("commits-stalled"),
                                     &replication::Finding::code);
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
    auto login = server.login(server.create_account("repeater@corp"));
    login.read_timeout = std::chrono::seconds(2);
    const std::string sql = "SELECT GET_LOCK('held', 1000) " + std::string(100, 'a');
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
    SnapshotWaiter watch({});
    watch.monitor().add({server.name(), server.address(), login});
    const auto finding = watch.until_only("server-unreachable", server);
    EXPECT_THAT(report::words_of(finding).summary, HasSubstr("is up"));
    EXPECT_THAT(report::words_of(finding).evidence, testing::Contains(HasSubstr("MAX_USER_CONNECTIONS")));
    other.reset();
    watch.until_findings({});
}

} // namespace
} // namespace relaylens::test
