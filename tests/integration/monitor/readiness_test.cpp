#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/readiness/advice.h"
#include "models/monitor/cdc_grants.h"
#include "models/report/status/checklist_report.h"
#include "tests/support/certificates.h"
#include "tests/support/flavours.h"
#include "tests/support/home.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <future>
#include <set>
#include <thread>

// These tests change the servers only by what Relaylens prints, once they have staged a fault.
namespace relaylens::test {
namespace {

using demo::Flavour;
using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::StartsWith;

/// Inserts rows, several to a transaction, for as long as it exists.
class Inserter {
public:
    explicit Inserter(const demo::Server& server)
        : thread_([connection = server.connect()](const std::stop_token& stop) {
              EXPECT_NO_THROW(while (sleep_for(std::chrono::milliseconds(5), stop)) {
                  connection->query(
                      "BEGIN; INSERT INTO shop.t VALUES (); INSERT INTO shop.t VALUES (); COMMIT");
              });
          }) {}

private:
    std::jthread thread_;
};

/// Starts and restarts are slow, so the other versions are left to the long proofs.
#define LONG_PROOF_EXCEPT_ON(...)                                                                            \
    if (!std::ranges::contains(std::array{__VA_ARGS__}, GetParam()) &&                                       \
        !std::getenv("RELAYLENS_LONG_PROOFS"))                                                               \
    GTEST_SKIP() << "./dev bench readiness runs it on this version"

class Readiness : public testing::TestWithParam<Flavour> {
protected:
    using MakeChecklist = std::function<readiness::Checklist(const replication::Snapshot&)>;

    static bool is_mariadb() { return GetParam() == Flavour::Mariadb; }

    void start(std::vector<demo::ServerSpec> specs) {
        for (auto& spec : specs)
            spec.flavour = GetParam();
        servers = sandbox.start_all(specs);
    }
    demo::Server& db(std::size_t number) const { return *servers.at(number - 1); }

    /// Each server replicates by position from the one before it.
    void start_chain_by_position(std::size_t length) {
        start(std::vector<demo::ServerSpec>(length, {.gtids = false}));
        db(1).query("CREATE DATABASE shop; CREATE TABLE shop.t (id INT AUTO_INCREMENT PRIMARY KEY)");
        for (std::size_t number = 2; number <= length; ++number) {
            replicate(db(number), db(number - 1), {.by_position = true});
            wait_until_caught_up(db(number), db(number - 1));
        }
    }

    /// A new monitor each time, as with each run of the command.
    json printed(const MakeChecklist& make) const {
        return json::parse(
            report::checklist_json(make(*SnapshotWaiter(servers, std::chrono::milliseconds(40)).settled())));
    }
    json printed_for_account(const std::string& typed, const demo::Account& login) const {
        SnapshotWaiter watch(servers, std::chrono::milliseconds(40));
        const auto snapshot = watch.settled();
        auto definitions = monitor::answering_definitions(
            *snapshot, [&](auto key) { return watch.monitor().definition(key); });
        for (auto& [key, definition] : definitions) {
            definition.connection.user = login.user;
            definition.connection.password = login.password;
        }
        const auto grants = monitor::read_cdc_grants(definitions, readiness::AccountName::parse(typed), {});
        const auto lines = json::parse(report::checklist_json(cdc_checklist(*snapshot, grants)))["checks"];
        json of_grants = json::array();
        std::ranges::copy_if(lines, std::back_inserter(of_grants),
                             [](const json& line) { return line["code"] == "cdc-grants"; });
        return of_grants;
    }

    demo::Server& server_of(const json& line) const {
        return **std::ranges::find(servers, line["server"].get<std::string>(), &demo::Server::address);
    }

    /// Runs the SQL, and notes the lines for my.cnf as options of the next start.
    void carry_out(const json& line) {
        SCOPED_TRACE(line.dump());
        auto& server = server_of(line);
        if (line["repair_sql"].is_string()) {
            EXPECT_NO_THROW(server.query(line["repair_sql"].get<std::string>()));
        }
        if (line["my_cnf"].is_null())
            return;
        const auto text = line["my_cnf"].get<std::string>();
        for (const auto option : split(text, '\n') | std::views::drop(1)) {
            auto& argument = my_cnf[&server].emplace_back("--" + std::string(option));
            std::erase_if(argument, [](char character) { return character == ' ' || character == '\''; });
        }
    }

    /// Of a pair, with the options that have been noted.
    void restart(const std::set<demo::Server*>& some) {
        // A source that shuts down gives the thread that serves a replica eight seconds to end.
        stop_replica(db(2), "IO_THREAD");
        const auto dumps =
            db(1).query("SELECT id FROM information_schema.processlist WHERE user = 'replication'");
        for (const auto& row : dumps.rows) {
            try {
                db(1).query("KILL " + *row.at(0));
            } catch (const mysql::ServerError& error) {
                EXPECT_THAT(error.what(), HasSubstr("Unknown thread"));
            }
        }
        std::vector<std::future<void>> restarts;
        restarts.reserve(some.size());
        for (auto* server : some)
            restarts.push_back(std::async(std::launch::async, &demo::Server::restart, server,
                                          std::exchange(my_cnf[server], {})));
        for (auto& done : restarts)
            done.get();
        start_replica(db(2), "IO_THREAD");
    }

    /// Mends what the checklist can mend, until nothing more is offered. Returns the codes that it met.
    std::set<std::string> mend(const MakeChecklist& make) {
        std::set<std::string> met;
        for (int round = 0; round < 6; ++round) {
            bool mended = false;
            std::set<demo::Server*> to_restart;
            const auto lines = printed(make)["checks"];
            for (const auto& line : lines | std::views::reverse) {
                if (line["result"] == "pass")
                    continue;
                met.insert(line["code"]);
                mended |= line["repair_sql"].is_string() || line["my_cnf"].is_string();
                carry_out(line);
                if (line["needs_restart"])
                    to_restart.insert(&server_of(line));
            }
            if (!mended)
                break;
            if (!to_restart.empty())
                restart(to_restart);
        }
        return met;
    }

    std::vector<std::string> unmet(const MakeChecklist& make) const {
        std::vector<std::string> lines;
        const auto checklist = printed(make);
        for (const auto& line : checklist["checks"]) {
            if (line["result"] != "pass")
                lines.push_back(line["code"].get<std::string>() + " on " + server_of(line).name());
        }
        return lines;
    }

    /// Takes the next step, and checks again, until there is none. Returns the titles of those it took.
    std::vector<std::string> follow(const std::string& route_name) {
        std::vector<std::string> taken;
        for (int round = 0; round < 100; ++round) {
            const auto routes = printed(readiness::gtid_checklist)["routes"];
            const auto route = std::ranges::find(
                routes, route_name, [](const json& one) { return one["name"].get<std::string>(); });
            if (route == routes.end())
                break;
            const auto& steps = (*route)["steps"];
            const auto next =
                std::ranges::find_if(steps, [](const json& step) { return step["state"] == "next"; });
            if (next == steps.end())
                throw Error("No step is the next in " + route->dump());
            taken.push_back((*next)["title"]);
            for (const auto& action : (*next)["actions"]) {
                carry_out(action);
                if (action["needs_restart"])
                    restart({&server_of(action)});
            }
        }
        return taken;
    }

    void expect_auto_positioned_copies() {
        db(1).query("INSERT INTO shop.t VALUES ()");
        const auto* rows = "SELECT CONCAT(COUNT(*), ' ', SUM(id)) FROM shop.t";
        for (std::size_t number = 2; number <= servers.size(); ++number) {
            wait_until_caught_up(db(number), db(number - 1));
            EXPECT_EQ(db(number).query_value(rows), db(1).query_value(rows));
            EXPECT_EQ(replica_status(db(number), is_mariadb() ? "Using_Gtid" : "Auto_Position"),
                      is_mariadb() ? "Slave_Pos" : "1");
        }
        EXPECT_THAT(unmet(readiness::gtid_checklist), IsEmpty());
    }

    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers;
    std::map<demo::Server*, std::vector<std::string>> my_cnf;
};

TEST_P(Readiness, PrintedRepairsClearTheAdviceAndTheCdcChecklistForGood) {
    LONG_PROOF_EXCEPT_ON(Flavour::Mysql84, Flavour::Mariadb);
    const bool has_days = GetParam() != Flavour::Mysql84 && GetParam() != Flavour::Mysql96;
    std::vector<std::string> of_source{"--binlog-format=STATEMENT",
                                       "--binlog-row-image=MINIMAL",
                                       "--binlog-checksum=NONE",
                                       "--binlog-ignore-db=scratch",
                                       "--loose-binlog-row-value-options=PARTIAL_JSON",
                                       has_days ? "--expire-logs-days=1"
                                                : "--binlog-expire-logs-seconds=3600"};
    start({{.options = of_source},
           {.options = {"--log-slave-updates=OFF", "--binlog-format=MIXED", "--slave-skip-errors=1062",
                        "--slave-exec-mode=IDEMPOTENT",
                        GetParam() == Flavour::Mysql96 ? "--replica-parallel-workers=1"
                                                       : "--slave-parallel-workers=0"},
            .log_bin = false}});
    replicate(db(2), db(1), {.by_position = true});
    db(1).query("CREATE DATABASE shop; SET GLOBAL read_only = ON");
    wait_until_caught_up(db(2), db(1));
    Certificates certificates;
    const auto certificate = certificates.issue(certificates.authority("ours"), "127.0.0.1");
    for (const auto* server : servers) {
        const auto overwrite = std::filesystem::copy_options::overwrite_existing;
        std::filesystem::copy_file(certificate.file, server->data_folder() / "server-cert.pem", overwrite);
        std::filesystem::copy_file(certificate.key, server->data_folder() / "server-key.pem", overwrite);
    }

    const auto advice = [](const auto& snapshot) {
        return readiness::Checklist{readiness::advice_lines(snapshot)};
    };
    const auto cdc = [](const auto& snapshot) { return readiness::cdc_checklist(snapshot); };
    EXPECT_THAT(unmet(cdc),
                IsSupersetOf({"binlog-format on db1", "binlog-row-image on db1", "binlog-retention on db1",
                              "log-bin on db2", "log-replica-updates on db2"}));
    const auto met = mend([&](const auto& snapshot) {
        auto checklist = advice(snapshot);
        std::ranges::copy_if(cdc(snapshot).lines, std::back_inserter(checklist.lines),
                             [](const auto& line) { return line.code.name == "tls"; });
        return checklist;
    });
    EXPECT_THAT(met, IsSupersetOf({"writable-replica", "read-only-source", "log-bin", "log-replica-updates",
                                   "binlog-format", "binlog-row-image", "binlog-retention", "binlog-checksum",
                                   "auto-position", "replication-filters", "errors-skipped", "not-durable",
                                   "single-threaded-applier"}));
    EXPECT_EQ(met.contains("binlog-row-metadata"), GetParam() != Flavour::Mysql57);
    EXPECT_EQ(met.contains("binlog-row-value-options"), is_mysql_8_or_later(GetParam()));

    stop_replica(db(2));
    db(2).query("SET GLOBAL binlog_format = MIXED");
    db(2).query(demo::in_dialect(GetParam(), "CHANGE REPLICATION SOURCE TO SOURCE_SSL = 0"));
    start_replica(db(2));
    EXPECT_THAT(mend(advice), IsSupersetOf({"binlog-format-mismatch", "replication-unencrypted"}));

    restart({&db(1), &db(2)});
    EXPECT_THAT(unmet(advice), ElementsAre("replication-filters on db1"));
    EXPECT_THAT(unmet(cdc), ElementsAre("replication-filters on db1"));
    db(1).query("CREATE TABLE shop.t (id INT PRIMARY KEY); INSERT INTO shop.t VALUES (1)");
    wait_until_caught_up(db(2), db(1));
    EXPECT_EQ(replica_status(db(2), "Source_SSL_Allowed"), "Yes");
}

TEST_P(Readiness, TheOnlineRouteReachesAutoPositioningUnderWrites) {
    LONG_PROOF_EXCEPT_ON(Flavour::Mysql57, Flavour::Mysql84, Flavour::Mariadb);
    start_chain_by_position(GetParam() == Flavour::Mysql84 ? 3 : 2);
    {
        const Inserter writes(db(1));
        const auto taken = follow("online");
        ASSERT_FALSE(taken.empty());
        EXPECT_THAT(taken.front(), HasSubstr(is_mariadb() ? "by GTID" : "WARN"));
    }
    expect_auto_positioned_copies();
}

TEST_P(Readiness, TheOfflineRouteReachesAutoPositioning) {
    if (is_mariadb())
        GTEST_SKIP() << "MariaDB has no such route";
    LONG_PROOF_EXCEPT_ON(Flavour::Mysql84);
    start_chain_by_position(2);
    // It starts behind, so that a route that did not wait for it would lose the row.
    stop_replica(db(2));
    db(2).query(demo::in_dialect(GetParam(), "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 2"));
    start_replica(db(2));
    db(1).query("INSERT INTO shop.t VALUES ()");
    const auto taken = follow("offline");
    EXPECT_THAT(taken, Contains(StartsWith("Restart every server")));
    stop_replica(db(2));
    db(2).query(demo::in_dialect(GetParam(), "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 0"));
    start_replica(db(2));
    EXPECT_EQ(db(1).query_value("SELECT @@read_only"), "0");
    expect_auto_positioned_copies();
}

TEST_P(Readiness, GrantsAreReadThroughRolesAndHostPatternsAndMendedWithoutHarm) {
    LONG_PROOF_EXCEPT_ON(Flavour::Mysql57, Flavour::Mysql84, Flavour::Mariadb);
    start({{}, {}});
    replicate(db(2), db(1));
    const auto& monitor = sandbox.accounts().monitor;
    const auto results = [&](const std::string& typed, const demo::Account& login) {
        std::string words;
        for (const auto& line : printed_for_account(typed, login))
            words += (words.empty() ? "" : " ") + line["result"].get<std::string>();
        return words;
    };
    db(1).query("CREATE USER `o'cdc;--`@'10.%', narrow@'%'; ALTER USER `o'cdc;--`@'10.%' ACCOUNT LOCK;"
                "GRANT RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO narrow@'%';"
                "GRANT SELECT ON shop.* TO narrow@'%'");
    wait_until_caught_up(db(2), db(1));
    db(2).query(is_mariadb() ? "SET GLOBAL read_only = ON" : "SET GLOBAL super_read_only = ON");

    EXPECT_EQ(results("narrow", monitor), "warn warn");
    EXPECT_EQ(results("x' OR '1'='1", monitor), "fail fail");
    EXPECT_EQ(printed_for_account("o'cdc;--@192.0.2.1", monitor)[0]["found"], "no such account");
    const auto lines = printed_for_account(" \"o'cdc;--\"@10.1.2.3 ", monitor);
    EXPECT_THAT(lines[0]["found"].get<std::string>(), StartsWith("is locked and lacks SELECT, RELOAD"));
    carry_out(lines[1]);
    EXPECT_EQ(results("o'cdc;--", monitor), "fail pass");
    carry_out(lines[0]);
    EXPECT_EQ(results("'o''cdc;--'@'10.%'", monitor), "pass pass");
    db(1).query("ALTER USER `o'cdc;--`@'10.%' PASSWORD EXPIRE");
    wait_until_caught_up(db(2), db(1));
    EXPECT_EQ(results("o'cdc;--", monitor), "fail fail");
    SnapshotWaiter(servers).until_findings({});

    const auto& unprivileged = sandbox.accounts().replication;
    EXPECT_EQ(results("narrow", unprivileged), "unknown unknown");
    EXPECT_EQ(results(unprivileged.user, unprivileged), "fail fail");

    if (GetParam() == Flavour::Mysql57)
        return;
    db(1).query("CREATE ROLE inner_role, outer_role; GRANT SELECT ON *.* TO inner_role;"
                "GRANT inner_role TO outer_role; GRANT outer_role TO narrow@'%'");
    EXPECT_THAT(results("narrow", monitor), StartsWith("warn"));
    db(1).query(fmt::format("SET DEFAULT ROLE outer_role {} narrow@'%'", is_mariadb() ? "FOR" : "TO"));
    EXPECT_THAT(results("narrow", monitor), StartsWith("pass"));
}

TEST_P(Readiness, ALoneServerGetsAnIdGtidsAndAReplicationAccountAtOnce) {
    if (is_mariadb())
        GTEST_SKIP() << "MariaDB always has an id and GTIDs";
    LONG_PROOF_EXCEPT_ON(Flavour::Mysql57);
    start({{.gtids = false}});
    db(1).query("SET GLOBAL server_id = 0");
    const auto routes = printed(readiness::gtid_checklist)["routes"];
    carry_out(routes[1]["steps"][0]["actions"][0]);
    EXPECT_THAT(db(1).query_value("SHOW GRANTS FOR 'replica'@'%'"), HasSubstr("REPLICATION SLAVE"));
    const auto cdc = [](const auto& snapshot) {
        auto checklist = readiness::cdc_checklist(snapshot);
        std::erase_if(checklist.lines, [](const auto& line) { return line.code.name == "tls"; });
        return checklist;
    };
    EXPECT_THAT(mend(cdc), ElementsAre("gtid-mode", "server-id"));
    EXPECT_THAT(unmet(cdc), IsEmpty());
    EXPECT_EQ(db(1).query_value("SELECT @@gtid_mode = 'ON' AND @@server_id > 0"), "1");
}

RELAYLENS_ON_EACH_FLAVOUR(Readiness);

TEST(ReadinessCommand, RanksReplicasBeforeAndAfterTheirSourceDies) {
    const Home home;
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({{}, {}, {}});
    auto& source = *servers[0];
    const auto& behind = *servers[1];
    const auto& best = *servers[2];
    const auto check = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {source.address(), behind.address(), best.address(),
                                           "--defaults-file=" + source.monitor_option_file().string()});
        arguments.insert(arguments.begin(), "check");
        return home.run(std::move(arguments));
    };
    const auto failover_line = [](const json& checks, const std::string& code, const demo::Server& server) {
        const auto found = std::ranges::find_if(checks["checks"], [&](const json& line) {
            return line["code"] == code && line["server"] == server.address();
        });
        return found == checks["checks"].end() ? json() : *found;
    };
    replicate(behind, source);
    replicate(best, source);
    EXPECT_EQ(check({"--for=failover"}).status, 0);
    EXPECT_EQ(check({"--for=GTID"}).status, 0);
    EXPECT_EQ(check({"--for=advice"}).status, 1);
    const auto cdc = check({"--for=cdc", "--cdc-user=monitor@%"});
    EXPECT_EQ(cdc.status, 2);
    EXPECT_THAT(cdc.output, HasSubstr("GRANT RELOAD, SHOW DATABASES ON *.* TO 'monitor'@'%';"));
    EXPECT_EQ(check({"--for=cdc", "--cdc-user='open"}).status, 3);
    EXPECT_EQ(check({"--cdc-user=monitor"}).status, 3);

    stop_replica(behind, "IO_THREAD");
    source.query("CREATE DATABASE one; CREATE DATABASE two");
    wait_until_caught_up(best, source);
    auto checks = json::parse(check({"--for=failover", "--format=json"}).output);
    EXPECT_EQ(failover_line(checks, "failover-loss", behind)["found"], "2 transactions");
    EXPECT_EQ(failover_line(checks, "failover-siblings", behind)["result"], "fail");
    EXPECT_EQ(failover_line(checks, "failover-candidate", best)["result"], "pass");

    behind.query("CREATE DATABASE errant");
    source.kill();
    checks = json::parse(check({"--for=failover", "--format=json"}).output);
    EXPECT_EQ(failover_line(checks, "failover-loss", behind)["found"], "at least 2 transactions");
    EXPECT_EQ(failover_line(checks, "failover-loss", best)["result"], "unknown");
    EXPECT_EQ(failover_line(checks, "errant-transactions", behind)["found"],
              behind.query_value("SELECT @@server_uuid") + ":1");
    ASSERT_EQ(failover_line(checks, "failover-candidate", best)["result"], "pass");

    // The sibling that was said to be able to follow does.
    best.query(failover_line(checks, "errant-transactions", behind)["repair_sql"].get<std::string>());
    best.query("STOP REPLICA; RESET REPLICA ALL");
    stop_replica(behind);
    replicate(behind, best);
    wait_until_caught_up(behind, best);
    EXPECT_EQ(behind.query_value("SELECT @@gtid_executed"), best.query_value("SELECT @@gtid_executed"));
}

} // namespace
} // namespace relaylens::test
