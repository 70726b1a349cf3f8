#include "app/demo/replication.h"
#include "models/base/text.h"
#include "models/mysql/probe/access_check.h"
#include "tests/integration/connections/shared_servers.h"
#include "tests/support/monitoring/semisync.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// A semi-sync source and its replica, which log all that they are sent.
class Harmless : public AtHome, public testing::WithParamInterface<demo::Flavour> {
protected:
    Harmless() {
        enable_semisync_source(source, std::chrono::minutes(1));
        enable_semisync_replica(replica);
        demo::replicate(replica, source);
        source.query("CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY)");
        // With every privilege, only the program's own restraint keeps it from writing.
        for (const auto* server : servers) {
            server->query("SET sql_log_bin = 0; GRANT ALL ON *.* TO monitor");
            server->query("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON");
        }
        write(".my.cnf", option_file_text(sandbox.accounts().monitor));
    }

    std::string semisync_clients() const {
        return *source.query("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%_clients'").rows.at(0).at(1);
    }
    std::vector<mysql::Row> listed_replicas() const {
        return source.query(is_mysql_8_or_later(GetParam()) ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS").rows;
    }
    std::vector<mysql::Row> dump_threads_of(const std::string& user) const {
        return source
            .query("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%' AND user "
                   "= '" +
                   user + "'")
            .rows;
    }

    /// Returns the kinds of command that it was sent.
    static std::set<std::string> expect_only_reads(const demo::Server& server) {
        std::set<std::string> commands;
        for (const auto& row : server
                                   .query("SELECT command_type, argument FROM mysql.general_log WHERE "
                                          "user_host LIKE '%[monitor]%'")
                                   .rows) {
            const auto& command = *commands.insert(*row[0]).first;
            EXPECT_THAT(command,
                        testing::AnyOf("Connect", "Quit", "Query", "Binlog Dump", "Binlog Dump GTID"));
            if (command != "Query")
                continue;
            const auto batch = lowercase(*row[1]); // MariaDB logs a batch as one entry.
            for (const auto statement : split(batch, ';')) {
                const std::string sql(statement);
                EXPECT_THAT(
                    sql,
                    ContainsRegex(
                        "^(select |show |set (names |time_zone |session |@[a-z])|rollback |unlock tables$)"));
                EXPECT_THAT(sql, Not(ContainsRegex("data_locks|sys\\.")));
                EXPECT_THAT(
                    sql,
                    Not(ContainsRegex(
                        " into | for (update|share)|_lock\\(|^set .*(global|persist|@@|semi_sync|_uuid)")));
            }
        }
        return commands;
    }

    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers =
        sandbox.start_all({{.flavour = GetParam()}, {.flavour = GetParam()}});
    demo::Server& source = *servers[0];
    demo::Server& replica = *servers[1];
};
RELAYLENS_ON_EACH_FLAVOUR(Harmless);

TEST_P(Harmless, SendsOnlyReadsAndItsStreamsPassUnnoticed) {
    const auto replicas = listed_replicas();
    const auto replica_threads = dump_threads_of("replication");
    ASSERT_EQ(replicas.size(), 1U);
    ASSERT_EQ(replica_threads.size(), 1U);
    ASSERT_EQ(semisync_clients(), "1");
    {
        const auto follow = home.relaylens({"events", source.url(), "--follow", "--format=json"});
        const std::array streams{ChildProcess(follow), ChildProcess(follow)};
        ASSERT_TRUE(wait_until([&] { return dump_threads_of("monitor").size() >= 2; }))
            << streams[0].errors();
        int id = 0;
        ASSERT_TRUE(wait_until([&] {
            source.query(fmt::format("INSERT INTO d.t VALUES ({})", ++id));
            return std::ranges::all_of(streams,
                                       [](const auto& stream) { return stream.output().contains("insert"); });
        }));
        demo::wait_until_caught_up(replica, source);
        EXPECT_EQ(semisync_clients(), "1");
        EXPECT_EQ(listed_replicas(), replicas);
        EXPECT_TRUE(streams[0].running() && streams[1].running());
    }
    {
        // A replica that is blocked makes the monitor read its lock tables and the definition of a table.
        const auto blocker = replica.connect();
        blocker->query("BEGIN; SELECT * FROM d.t FOR UPDATE");
        source.query("DELETE FROM d.t");
        EXPECT_TRUE(wait_until([&] {
            return home.run({"status", source.address(), replica.address()}).output.contains("lock-wait");
        }));
    }
    // A replica that is behind makes the monitor date its oldest missing transaction with a dump.
    demo::stop_replica(replica, "SQL_THREAD");
    source.query("INSERT INTO d.t VALUES (0)");
    EXPECT_THAT(home.run({"status", source.address(), replica.address()}).output, HasSubstr("stopped"));
    EXPECT_THAT(home.run({"check", source.address(), replica.address()}).output, HasSubstr("stopped"));
    EXPECT_EQ(home.run({"events", source.url()}).status, 0);
    EXPECT_THAT(home.run({"events", source.url(), "--format=sql"}).output, HasSubstr("INSERT INTO"));
    EXPECT_EQ(home.run({"record", source.address(), replica.address(), "--duration=1s"}).status, 0);
    EXPECT_EQ(home.run({"summary", source.url()}).status, 0);
    EXPECT_EQ(mysql::check_access(source.monitor_login(), {}).missing_grants(), "");

    EXPECT_EQ(dump_threads_of("replication"), replica_threads);
    EXPECT_EQ(listed_replicas(), replicas);
    EXPECT_EQ(replica_status(replica, "Last_IO_Errno"), "0");
    EXPECT_THAT(expect_only_reads(source), testing::IsSupersetOf({"Query", "Binlog Dump"}));
    EXPECT_THAT(expect_only_reads(replica), testing::Contains("Query"));
}

} // namespace
} // namespace relaylens::test
