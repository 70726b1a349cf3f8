#include "models/findings/catalogue.h"
#include "models/mysql/refused_logins.h"
#include "models/report/words/words.h"
#include "models/schema/catalog.h"
#include "tests/integration/connections/shared_servers.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>

#include <future>

namespace relaylens::test {
namespace {

using mysql::Connection;
using testing::ElementsAre;
using testing::HasSubstr;

using Session = OnEachFlavour;
RELAYLENS_ON_EACH_FLAVOUR(Session);

TEST_P(Session, ARefusedLoginIsTriedOnceUntilTheUserActs) {
    const auto login = server.login({server.create_account("forgetful").user, "wrong"});
    const auto try_side_by_side = [&] {
        std::array<std::future<void>, 4> tries;
        for (auto& each : tries)
            each = std::async(std::launch::async, [&] { Connection{mysql::with_dump_timeout(login)}; });
        for (auto& each : tries)
            EXPECT_THAT([&] { each.get(); }, fails_with("refused the login"));
    };
    try_side_by_side();
    try_side_by_side();
    EXPECT_EQ(logins_of(server, login.user), 1);
    server.query("SET sql_log_bin = 0; ALTER USER forgetful IDENTIFIED BY 'wrong'");
    mysql::forget_refusal(login);
    EXPECT_EQ(Connection(login).query_value("SELECT 1"), "1");
}

TEST_P(Session, AnAnswerThatCameWithAWarningIsNoAnswer) {
    Connection connection(server.monitor_login());
    const std::string cut_short = "SELECT CAST('abc' AS CHAR(1))";
    for (const auto& sql : {cut_short, cut_short + ";SELECT 1"})
        EXPECT_THAT([&] { connection.query(sql); }, fails_with("may be incomplete"));
    EXPECT_EQ(connection.query_value("SELECT COUNT(*) > 0 FROM information_schema.processlist"), "1");
}

TEST_P(Session, CannotWriteWhateverTheAccountMay) {
    Connection connection(server.login(server.create_account("mighty", "ALL")));
    EXPECT_THAT([&] { connection.query("CREATE DATABASE mine"); }, fails_with("READ ONLY"));
}

TEST_P(Session, AFaultOfTheMonitorIsAFindingAndPollsGoOn) {
    std::atomic<bool> failing = true;
    monitor::Monitor monitor(std::chrono::milliseconds(50), [&](const monitor::SnapshotPtr&) {
        if (failing)
            throw std::logic_error("out of order");
    });
    monitor.add(server.definition());
    const auto next_settled = [&] {
        auto snapshot = monitor.wait_for_next(monitor.latest(), {});
        do
            snapshot = monitor.wait_for_next(snapshot, {});
        while (!snapshot->settled || snapshot->servers.empty());
        return snapshot;
    };
    const auto findings = next_settled()->findings;
    ASSERT_THAT(findings, ElementsAre(testing::Field(&replication::Finding::code,
                                                     replication::code_named("monitor-failed"))));
    EXPECT_THAT(report::words_of(findings[0]).evidence, testing::Contains("out of order"));
    failing = false;
    EXPECT_TRUE(next_settled()->findings.empty());
}

class HostileDefaults : public AtHome, public testing::WithParamInterface<demo::Flavour> {
protected:
    HostileDefaults() {
        root->query("CREATE DATABASE d CHARSET utf8mb4; CREATE TABLE d.audit (n INT);"
                    "CREATE TABLE d.t (id INT PRIMARY KEY, `é` VARCHAR(9), qty INT, price INT);"
                    "INSERT INTO d.t VALUES (1, 'é', 2, 3)");
        write(".my.cnf", option_file_text(sandbox.accounts().monitor));
    }

    std::vector<std::string> settings() const {
        std::vector<std::string> all{"autocommit = 0",
                                     "sql_select_limit = 1",
                                     "max_join_size = 1",
                                     "sql_auto_is_null = 1",
                                     "sql_safe_updates = 1",
                                     "sql_quote_show_create = 0",
                                     "completion_type = 'RELEASE'",
                                     "time_zone = '+09:00'",
                                     "group_concat_max_len = 4",
                                     "max_sort_length = 64",
                                     "div_precision_increment = 0",
                                     "lc_messages = 'de_DE'",
                                     "big_tables = 1",
                                     "character_set_results = latin1",
                                     "collation_connection = latin1_bin"};
        if (GetParam() == demo::Flavour::Mariadb)
            all.append_range(std::array{"sql_mode = 'ORACLE,NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL'",
                                        "old_mode = 'NO_PROGRESS_INFO,ZERO_DATE_TIME_CAST'",
                                        "tx_isolation = 'SERIALIZABLE'", "max_statement_time = 0.05",
                                        "system_versioning_asof = '2020-01-01'"});
        else
            all.append_range(std::array{"sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'",
                                        "transaction_isolation = 'SERIALIZABLE'", "max_execution_time = 1"});
        if (is_mysql_8_or_later(GetParam()))
            all.append_range(std::array{"terminology_use_previous = 'BEFORE_8_0_26'",
                                        "show_gipk_in_create_table_and_information_schema = OFF"});
        return all;
    }

    /// All that the session may have changed of what it was given.
    std::vector<mysql::Row> variables_of_a_new_session() const {
        return Connection(server.monitor_login())
            .query("SHOW SESSION VARIABLES WHERE Variable_name NOT IN ('timestamp', 'pseudo_thread_id', "
                   "'init_connect', 'statement_id', 'rand_seed1', 'rand_seed2') AND Variable_name NOT LIKE "
                   "'gtid%'")
            .rows;
    }

    void expect_the_usual_answers() const {
        EXPECT_THAT(variables_of_a_new_session(), testing::ContainerEq(usual_variables));
        Connection connection(server.monitor_login());
        EXPECT_EQ(schema::describe_table(connection, {"d", "t"})->columns.size(), 4U);
        EXPECT_EQ(connection.query_value("SELECT `é` FROM d.t"), "é");
        EXPECT_EQ(connection.query_value("SELECT YEAR(NOW()) > 2001"), "1");
        // An open transaction, or a locked table, would keep this waiting.
        root->query(
            "SET lock_wait_timeout = 5; ALTER TABLE d.t COMMENT 'free'; ALTER TABLE d.audit COMMENT 'free'");
        EXPECT_EQ(home.run({"check", server.address()}).status, 0);
        const auto events = home.run({"events", server.url(), "--format=json", "--filter=row.qty = 2"});
        EXPECT_THAT(events.output, HasSubstr(R"({"id":1,"é":"é","qty":2,"price":3})")) << events.errors;
    }

    demo::Sandbox sandbox;
    demo::Server& server = sandbox.start({.flavour = GetParam()});
    std::unique_ptr<Connection> root = server.connect();
    std::vector<mysql::Row> usual_variables;
};
RELAYLENS_ON_EACH_FLAVOUR(HostileDefaults);

TEST_P(HostileDefaults, ChangeNoAnswerAndHoldNothing) {
    root->query("GRANT INSERT, LOCK TABLES ON d.* TO monitor");
    usual_variables = variables_of_a_new_session();
    std::string script;
    for (const auto& setting : settings())
        script += fmt::format("SET {};", setting);
    root->query(
        "SET GLOBAL init_connect = \"SET timestamp = 1000000000; SET autocommit = 0; LOCK TABLES d.t READ, "
        "d.audit WRITE; INSERT INTO d.audit VALUES (1);" +
        script.substr(0, script.size() - 1) + '"');
    expect_the_usual_answers();
    if (GetParam() != demo::Flavour::Mysql57) { // It commits init_connect itself, for any client.
        EXPECT_EQ(root->query_value("SELECT COUNT(*) FROM d.audit"), "0");
    }

    root->query("SET GLOBAL init_connect = ''");
    for (const auto& setting : settings())
        root->query("SET GLOBAL " + setting);
    expect_the_usual_answers();
}

} // namespace
} // namespace relaylens::test
