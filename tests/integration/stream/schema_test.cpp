#include "app/demo/replication.h"
#include "models/log/browse/remembered_definitions.h"
#include "models/platform/io/files.h"
#include "models/schema/catalog.h"
#include "models/schema/schema_activity.h"
#include "models/schema/schema_history.h"
#include "models/schema/server_schema.h"
#include "models/schema/side_effects.h"
#include "tests/integration/stream/stream_fixture.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

namespace relaylens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

constexpr auto named = R"({"a":1,"b":2})";
constexpr auto unnamed = R"({"@1":1,"@2":2})";

class SchemaTest : public test::StreamFixture {
protected:
    static constexpr auto one_row = "CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 2)";

    /// A copy of this test's binlog file, which that closes.
    std::string saved_log(const std::string& name = {}) const {
        const auto closed = server().rotate_binlog();
        const auto copy = home / (name.empty() ? closed.filename().string() : name);
        std::filesystem::copy_file(closed, copy);
        return copy;
    }
    ProcessResult inserts(std::vector<std::string> arguments) const {
        arguments.insert(arguments.end(), {"--format=json", "--filter=type:insert"});
        return events(std::move(arguments));
    }
    ProcessResult inserts_from_server() const { return inserts({server().url(), "--from", start.text()}); }

    static void expect_rows(const ProcessResult& result, const std::vector<std::string>& rows,
                            const std::string& reason = {}) {
        EXPECT_EQ(result.status, 0);
        EXPECT_EQ(changes_in(result.output), rows) << result.errors;
        if (reason.empty())
            EXPECT_EQ(result.errors, "");
        else
            EXPECT_THAT(result.errors, HasSubstr(reason));
    }
};
RELAYLENS_ON_EACH_FLAVOUR(SchemaTest);

class SlowSchemaTest : public SchemaTest {};
RELAYLENS_ON_EACH_FAMILY(SlowSchemaTest);

TEST_P(SchemaTest, GivesNamesSignsLabelsAndCharacterSets) {
    run("CREATE TABLE `odd ``t` (id INT UNSIGNED PRIMARY KEY, `é n` TINYINT, l VARCHAR(9) CHARSET latin1,"
        "e ENUM('it''s', 'a\\\\b', 'x,y)', ' unsigned'), s SET('p', 'q'), face ENUM('😀', 'x'));"
        "INSERT INTO `odd ``t` VALUES (4294967295, -1, 'é', 1, 'p,q', 1), (1, 1, '', 2, '', 2),"
        "(2, 1, '', 3, 'q', NULL)");
    // No server can spell the last column's labels, so they stay numbers.
    expect_rows(inserts_from_server(), {R"({"id":4294967295,"é n":-1,"l":"é","e":"it's","s":"p,q","face":1})",
                                        R"({"id":1,"é n":1,"l":"","e":"a\\b","s":"","face":2})",
                                        R"j({"id":2,"é n":1,"l":"","e":"x,y)","s":"q","face":null})j"});
}

TEST_P(SchemaTest, GivesEachOfManyTablesItsOwnNamesUnlessItWasAltered) {
    std::string script;
    std::vector<std::string> rows;
    for (int number = 0; number < 16; ++number) {
        // In pairs that differ only in letter case.
        script += fmt::format(
            "CREATE TABLE {0}{1} (c{2} INT, b INT) ENGINE = MEMORY; INSERT INTO {0}{1} VALUES (1, 2);",
            number % 2 == 0 ? 't' : 'T', number / 2, number);
        rows.push_back(fmt::format(R"({{"c{}":1,"b":2}})", number));
    }
    run(script + "ALTER TABLE T7 CHANGE b renamed INT");
    // A server may ignore case, so an ALTER counts for both.
    rows[14] = rows[15] = unnamed;
    expect_rows(inserts_from_server(), rows, "altered later");
}

TEST_P(SchemaTest, AllowsForTheColumnsThatMariadbHides) {
    if (!mariadb())
        GTEST_SKIP() << "only MariaDB has them";
    run("CREATE TABLE h (a INT, b TEXT, UNIQUE (b)); INSERT INTO h VALUES (1, 'x');"
        "CREATE TABLE v (a INT) WITH SYSTEM VERSIONING; INSERT INTO v VALUES (1);"
        "CREATE TABLE w (a INT, s TIMESTAMP(6) AS ROW START, e TIMESTAMP(6) AS ROW END, "
        "PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING; INSERT INTO w (a) VALUES (1)");
    EXPECT_THAT(
        changes_in(inserts_from_server().output),
        ElementsAre(HasSubstr(R"("a":1,"b":"x")"), HasSubstr(R"("a":1)"), HasSubstr(R"("a":1,"s":)")));
}

TEST_P(SlowSchemaTest, NeverUsesADefinitionThatIsOutdatedThoughItFits) {
    const std::vector<std::string> outdating{
        "ALTER TABLE t MODIFY b INT FIRST",
        "CREATE TABLE new (b INT, a INT); RENAME TABLE t TO old, new TO t; DROP TABLE old",
        "DROP TABLE t; CREATE TABLE t (b INT, a INT)"};
    for (const auto& sql : outdating) {
        SCOPED_TRACE(sql);
        SetUp();
        run(one_row);
        const auto earlier = saved_log();
        replace_file(home / "renamed.log", read_file(earlier));
        run(sql + "; INSERT INTO t VALUES (2, 1)");
        const auto later = saved_log();
        const auto reason = " later, at " + std::filesystem::path(later).filename().string();

        expect_rows(inserts_from_server(), {unnamed, R"({"b":2,"a":1})"}, reason);
        expect_rows(inserts({earlier, "--schema-from", server().address()}), {unnamed}, reason);
        expect_rows(inserts({home / "renamed.log", "--schema-from", server().address()}), {unnamed}, reason);
        expect_rows(inserts({earlier, "--schema-from", server().address(), "--trust-schema"}),
                    {R"({"b":1,"a":2})"});
    }
}

TEST_P(SlowSchemaTest, KeepsNamesAcrossLoggedRebuildsButNotAcrossUnloggedOnes) {
    run(std::string(one_row) +
        "; CREATE TABLE u LIKE t; INSERT INTO u VALUES (1, 2); DO SLEEP(3.1);"
        "ALTER TABLE t ADD INDEX (a, b), ENGINE = InnoDB; OPTIMIZE TABLE t; TRUNCATE t;"
        "CREATE TABLE IF NOT EXISTS t (z INT);"
        "SET sql_log_bin = 0; ALTER TABLE u MODIFY b INT FIRST, ALGORITHM = COPY;"
        "SET sql_log_bin = 1; DO SLEEP(3.1); ANALYZE TABLE u");
    expect_rows(inserts_from_server(), {named, unnamed}, "no log at hand shows how");
    expect_rows(inserts({saved_log("renamed.log"), "--schema-from", server().address()}), {named, unnamed},
                "no log at hand shows how");
}

TEST_P(SlowSchemaTest, WithholdsNamesAfterUnloggedRenames) {
    run("CREATE TABLE t (a INT, b INT); CREATE TABLE u (b INT, a INT); CREATE TABLE moved LIKE t;"
        "CREATE TABLE renamed LIKE t; CREATE TABLE kept LIKE t");
    for (const std::string table : {"t", "moved", "renamed", "kept"})
        run("INSERT INTO " + table + " VALUES (1, 2)");
    // CREATE_TIME is in whole seconds, and the CREATEs must not account for it.
    run("DO SLEEP(4.1); SET sql_log_bin = 0; RENAME TABLE t TO x, u TO t, x TO u;"
        "ALTER TABLE moved MODIFY b INT FIRST; ALTER TABLE renamed CHANGE a b INT, CHANGE b a INT;"
        "SET sql_log_bin = 1");
    EXPECT_THROW(run("ALTER TABLE kept DROP absent"), mysql::ServerError);
    run("INSERT INTO t VALUES (2, 1)");
    const std::vector<std::string> rows{unnamed, unnamed, unnamed, named, R"({"b":2,"a":1})"};
    expect_rows(inserts_from_server(), rows, "no log at hand shows how");
    expect_rows(inserts({saved_log("renamed.log"), "--schema-from", server().address()}), rows,
                "no log at hand shows how");
}

TEST_P(SchemaTest, SeesAnUnloggedChangeBehindALoggedRebuild) {
    if (!is_mysql_8_or_later(GetParam()))
        GTEST_SKIP() << "the others have no digests by default, or date them in whole seconds";
    run(std::string(one_row) + "; SET sql_log_bin = 0; ALTER TABLE t MODIFY b INT FIRST;"
                               "SET sql_log_bin = 1; ALTER TABLE t FORCE");
    expect_rows(inserts_from_server(), {unnamed}, "no log at hand shows how");
}

TEST_P(SchemaTest, KeepsNamesAfterDdlThatLeavesTheTableAlone) {
    std::string drops = "DROP TABLE IF EXISTS first";
    // Too many for a digest, which is then cut after a comma.
    for (int number = 0; number < 30; ++number)
        drops += fmt::format(", {:x>60}", number);
    run(std::string(one_row) + ";" + drops +
        "; ALTER TABLE t ADD KEY k (a), COMMENT 'x', ALGORITHM = INPLACE, LOCK = NONE;"
        "ALTER TABLE t ALTER b SET DEFAULT -1, DROP INDEX k; /*!40000 ALTER TABLE t DISABLE KEYS */;"
        "OPTIMIZE TABLE t; ANALYZE LOCAL TABLE t;"
        "SET sql_log_bin = 0; CREATE TABLE u LIKE t; ALTER TABLE u DROP a; DROP TABLE u");
    expect_rows(inserts_from_server(), {named});
}

TEST_P(SlowSchemaTest, KeepsNamesAfterATemporaryTableOfTheSameName) {
    run(std::string(one_row) + "; DO SLEEP(3.1); CREATE TEMPORARY TABLE t (z INT); DROP TABLE t");
    expect_rows(inserts_from_server(), {named});
}

TEST_P(SchemaTest, SearchesAnEncryptedBinlogToItsEnd) {
    if (GetParam() != demo::Flavour::Mysql80)
        GTEST_SKIP() << "only there can options alone load a keyring for the binlog";
    demo::Sandbox sandbox;
    const auto& encrypting =
        sandbox.start({.flavour = GetParam(),
                       .options = {"--early-plugin-load=keyring_file.so", "--binlog-encryption=ON",
                                   "--keyring-file-data=" + (sandbox.folder() / "keyring").string()}});
    encrypting.query("CREATE DATABASE d; CREATE TABLE d.t (a INT, b INT); INSERT INTO d.t VALUES (1, 2);"
                     "FLUSH BINARY LOGS; ALTER TABLE d.t ADD INDEX (a)");
    const auto root = encrypting.connect();
    EXPECT_EQ(mysql::list_binlogs(*root).back().size, mysql::binlog_end(*root).offset);
    expect_rows(home.run({"events", encrypting.url(), "--format=json", "--filter=type:insert",
                          "--defaults-file", encrypting.monitor_option_file()}),
                {named});
}

TEST_P(SlowSchemaTest, KnowsSinceWhenNoTableHasChangedOrElseSaysNothing) {
    demo::Sandbox sandbox;
    const auto& fresh = sandbox.start({.flavour = GetParam(), .options = {"--performance-schema=ON"}});
    mysql::Connection monitor(fresh.monitor_login());
    const auto unaltered_since = [&] { return schema::schema_activity(monitor).unaltered_since; };
    fresh.query(
        "CREATE DATABASE d; CREATE TABLE d.t (a INT); CREATE PROCEDURE d.p() RENAME TABLE d.u TO d.t");
    EXPECT_THAT(unaltered_since(), Optional(testing::Le(wall_now())));

    const auto before = std::chrono::floor<std::chrono::seconds>(wall_now());
    for (const auto* sql :
         {"alter table d.t add b INT", "RENAME TABLE d.t TO d.u", "DROP TABLE IF EXISTS d.v",
          "DROP DATABASE IF EXISTS e", "CREATE TEMPORARY TABLE d.x (a INT)"})
        fresh.query(sql);
    if (!mariadb()) {
        EXPECT_THAT(unaltered_since(), Optional(testing::Ge(before)));
    }
    fresh.query("CALL d.p()");
    EXPECT_FALSE(unaltered_since());
}

TEST_P(SchemaTest, RefusesToSearchMoreThanItsLimit) {
    run(one_row);
    const auto files = mysql::list_binlogs(*server().connect());
    const auto size = files.back().size - start.offset;
    for (const auto& enough :
         {std::optional<WallTime>(), std::optional(wall_now() + std::chrono::hours(1))}) {
        schema::ServerHistory within(server().monitor_login(), size, {});
        within.cover(start, files, enough, {});
        EXPECT_EQ(within.changes().size(), 1U);
        EXPECT_THAT(
            [&] {
                schema::ServerHistory(server().monitor_login(), size - 1, {}).cover(start, files, enough, {});
            },
            testing::ThrowsMessage<Error>(HasSubstr("too much to search")));
    }
}

TEST_P(SchemaTest, UsesACopyOfTheSchemaOnAnotherServerIfItFits) {
    run(std::string(one_row) +
        "; CREATE TABLE u LIKE t; INSERT INTO u VALUES (1, 2);"
        "CREATE TABLE v LIKE t; INSERT INTO v VALUES (1, 2); ALTER TABLE v CHANGE a c INT");
    const auto log = saved_log();
    other_server().query(fmt::format("CREATE DATABASE {0}; USE {0}; DROP TABLE IF EXISTS t;"
                                     "CREATE TABLE t (a INT, b INT); CREATE TABLE u (a INT, b BIGINT);"
                                     "CREATE TABLE v (c INT, b INT)",
                                     schema));
    for (const auto& source : {log, server().url()}) {
        const auto result =
            inserts({source, "--from", start.text(), "--schema-from", other_server().address()});
        expect_rows(result, {named, unnamed, unnamed}, schema + ".v: it was altered later");
        EXPECT_THAT(result.errors, HasSubstr("No column names for " + schema + ".u"));
    }
}

TEST_P(SlowSchemaTest, NamesARelayLogFromTheReplicaAsFarAsThatHasApplied) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all({{.flavour = GetParam()}, {.flavour = GetParam()}});
    const auto& source = *servers[0];
    const auto& replica = *servers[1];
    source.query("CREATE DATABASE d; CREATE TABLE d.t (a INT, b INT)");
    replicate(replica, source);
    wait_until_caught_up(replica, source);
    stop_replica(replica, "SQL_THREAD");
    source.query(
        "INSERT INTO d.t VALUES (1, 2); ALTER TABLE d.t MODIFY b INT FIRST; INSERT INTO d.t VALUES (1, 2)");
    const auto log = source.rotate_binlog();
    const auto read = [&] {
        return home.run({"events", log, "--format=json", "--filter=type:insert", "--schema-from",
                         replica.address(), "--defaults-file", replica.monitor_option_file()});
    };
    expect_rows(read(), {named, unnamed}, "has not yet applied");
    start_replica(replica, "SQL_THREAD");
    wait_until_caught_up(replica, source);
    expect_rows(read(), {unnamed, R"({"b":1,"a":2})"}, "altered later");
}

TEST_P(SchemaTest, SaysWhyAnAccountGetsNoNames) {
    run(one_row);
    const auto read_as = [&](const std::string& user, std::string_view privileges) {
        replace_file(home / ".my.cnf", option_file_text(server().create_account(schema + user, privileges)));
        return home.run(
            {"events", server().url(), "--from", start.text(), "--format=json", "--filter=type:insert"});
    };
    expect_rows(read_as("blind", "REPLICATION SLAVE, REPLICATION CLIENT"), {unnamed}, "may not SELECT");
    expect_rows(read_as("plain", "REPLICATION SLAVE, SELECT"), {unnamed}, "GRANT REPLICATION CLIENT");
    expect_rows(inserts({saved_log(), "--schema-from", server().address()}), {named});
}

TEST_P(SlowSchemaTest, NamesComeOnceThePrintedGrantIsGiven) {
    run(one_row);
    const binlog::Table table{.schema = schema, .name = "t"};
    const binlog::Transaction transaction{.file = start.file, .position = start.offset, .time = wall_now()};
    const auto login = server().login(server().create_account(schema + "late", "REPLICATION CLIENT"));
    schema::ServerSchema names({.server = login, .trusted = true}, {});
    const std::string problem = names.find(table, transaction).problem;
    const auto grant = problem.find("GRANT SELECT ON `" + schema);
    ASSERT_NE(grant, problem.npos) << problem;
    server().query("SET sql_log_bin = 0;" + problem.substr(grant, problem.size() - grant - 1));
    EXPECT_TRUE(test::wait_until([&] { return names.find(table, transaction).definition != nullptr; }));
}

TEST_P(SchemaTest, AFilterOnAColumnFailsAtARowWithoutNames) {
    run(std::string(one_row) + "; CREATE TABLE u LIKE t; INSERT INTO u VALUES (1, 2); DROP TABLE u");
    const auto filtered = [&](const std::string& filter) {
        return events({server().url(), "--from", start.text(), "--format=json", "--filter=" + filter});
    };
    for (const auto* filter : {"row.a = 1", "not row.a = 2"}) {
        const auto result = filtered(filter);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.errors, HasSubstr("the names in " + schema + ".u are unknown"));
    }
    EXPECT_THAT(changes_in(filtered("row.a = 1 and table:t").output), ElementsAre(named));
    EXPECT_THAT(changes_in(filtered("row.@1 = 1").output), ElementsAre(named, unnamed));
}

TEST_P(SlowSchemaTest, APassingFailureIsNotRemembered) {
    run(one_row);
    const auto log = read_file(saved_log());
    const auto login = server().login(server().create_account(schema + "crowded", "SELECT"));
    server().query(fmt::format("SET sql_log_bin = 0; ALTER USER {} WITH MAX_USER_CONNECTIONS 1", login.user));
    std::optional<mysql::Connection> in_the_way(login);

    struct LastTable : binlog::Visitor {
        void on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) override {
            table = *rows.table;
        }
        binlog::Table table;
    } last;
    log::RememberedDefinitions definitions(std::make_shared<schema::ServerSchema>(
        schema::SchemaRequest{.server = login, .trusted = true}, std::stop_token()));
    binlog::Decoder decoder(&definitions);
    const auto events = std::string_view(log).substr(mysql::first_event_offset);
    decoder.decode({start.file, start.offset, events}, last);
    EXPECT_THAT(last.table.definition_problem, HasSubstr("no more connections"));
    in_the_way.reset();
    // Without the format description, which would empty the decoder's cache.
    const auto skipped = binlog::announced_size(events);
    EXPECT_TRUE(test::wait_until([&] {
        decoder.decode({start.file, start.offset + skipped, events.substr(skipped)}, last);
        return last.table.columns.front().name == "a";
    }));
}

TEST_P(SchemaTest, LogsInNoMoreOftenForMoreFiles) {
    run(one_row);
    std::vector<std::string> logs{saved_log()};
    while (logs.size() < 12) {
        run("INSERT INTO t VALUES (1, 2)");
        logs.push_back(saved_log());
    }
    const auto root = server().connect();
    const auto logins = [&] {
        return std::stoi(*root->query("SHOW GLOBAL STATUS LIKE 'Connections'").rows.at(0).at(1));
    };
    const int before = logins();
    logs.push_back("--schema-from=" + server().address());
    expect_rows(inserts(logs), std::vector<std::string>(12, named));
    EXPECT_LE(logins() - before, 6);
}

TEST_P(SchemaTest, DescribesKeysGeneratedColumnsTriggersAndCascades) {
    run("CREATE TABLE p (a INT, b INT, g INT AS (a + b), d DATETIME DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY "
        "(b, a));"
        "CREATE TABLE c (a INT, b INT, CONSTRAINT falls FOREIGN KEY (b, a) REFERENCES p (b, a) ON DELETE "
        "CASCADE,"
        "CONSTRAINT stays FOREIGN KEY (a, b) REFERENCES p (b, a));"
        "CREATE TRIGGER noted AFTER UPDATE ON p FOR EACH ROW SET @x = 1");
    mysql::Connection monitor(server().monitor_login());
    const auto table = schema::describe_table(monitor, {schema, "p"});
    ASSERT_TRUE(table);
    EXPECT_THAT(table->primary_key, ElementsAre("b", "a"));
    EXPECT_TRUE(table->columns.at(2).generated);
    EXPECT_FALSE(table->columns.at(3).generated);
    EXPECT_FALSE(schema::describe_table(monitor, {schema, "P"}));

    const auto seen = schema::SideEffectCatalog(monitor).of({schema, "p"});
    using enum schema::ForeignKey::Rule;
    const sql::TableName child{schema, "c"}, parent{schema, "p"};
    const auto both_keys =
        testing::UnorderedElementsAre(testing::FieldsAre("falls", child, parent, ElementsAre("b", "a"),
                                                         ElementsAre("b", "a"), Cascade, Restrict),
                                      testing::FieldsAre("stays", child, parent, ElementsAre("a", "b"),
                                                         ElementsAre("b", "a"), Restrict, Restrict));
    EXPECT_THAT(seen.foreign_keys, Optional(both_keys));
    EXPECT_THAT(schema::foreign_keys_of(monitor, child), both_keys);
    EXPECT_THAT(schema::SideEffectCatalog(*server().connect()).of({schema, "p"}).triggers,
                ElementsAre(testing::FieldsAre("noted", "update", "p")));
    const auto none = schema::SideEffectCatalog(*server().connect()).of({schema, "c"});
    EXPECT_THAT(none.triggers, IsEmpty());
    EXPECT_THAT(none.foreign_keys, Optional(IsEmpty()));
}

} // namespace
} // namespace relaylens
