#include "models/platform/io/files.h"
#include "tests/integration/oracle/script_fixture.h"
#include "tests/support/flavours.h"
#include "tests/support/wait_until.h"

#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using demo::Flavour;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Scripts : public ScriptFixture {};

TEST_P(Scripts, FindTheVeryRowWithoutAKey) {
    given("CREATE TABLE t (w VARCHAR(5), l CHAR(2) CHARACTER SET latin1, f FLOAT, n INT);"
          "INSERT INTO t VALUES ('a', 'e', 0.1, NULL), ('A', 'e', 0.1, NULL), ('a ', 'e', 0.1, NULL), ('a', "
          "'E', 0.1, NULL),"
          "('b', 'b', 0.1, 1), ('b', 'b', 0.1, 1);");
    expect_undone_and_replayed("UPDATE t SET f = 2 WHERE HEX(w) = '41'; DELETE FROM t WHERE LENGTH(w) = 2;"
                               "DELETE FROM t WHERE HEX(l) = '45'; UPDATE t SET n = 2 WHERE w = 'b' LIMIT 1;"
                               "INSERT INTO t VALUES ('á', 'é', 0.1, NULL);");
}

TEST_P(Scripts, KeepWhatTheServerWouldFillIn) {
    given("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, twice INT AS (2 * n) STORED,"
          "at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP);"
          "INSERT INTO t (id, n, at) VALUES (1, 1, '2001-01-01'), (2, 2, '2002-02-02');");
    expect_undone_and_replayed("SET sql_mode = NO_AUTO_VALUE_ON_ZERO; INSERT INTO t (id, n) VALUES (0, 0);"
                               "UPDATE t SET n = 7, at = at WHERE id = 1; UPDATE t SET n = 8 WHERE id = 2;");
}

TEST_P(Scripts, FollowSavepointsAndXa) {
    given(plain_table + "CREATE TABLE m (id INT) ENGINE = MyISAM;");
    const auto changes =
        "XA START 'a'; UPDATE t SET n = 10 WHERE id = 1; XA END 'a'; XA PREPARE 'a'; XA COMMIT 'a';"
        "XA START 'b'; DELETE FROM t; XA END 'b'; XA PREPARE 'b'; XA ROLLBACK 'b';"
        "XA START 'c'; INSERT INTO t VALUES (3, 3); XA END 'c'; XA COMMIT 'c' ONE PHASE;"
        "BEGIN; INSERT INTO t VALUES (4, 4); SAVEPOINT `S p`; DELETE FROM t WHERE id = 2;" +
        std::string(bench.is_mariadb() ? "INSERT INTO m VALUES (1);" : "") +
        "ROLLBACK TO `s P`; INSERT INTO t VALUES (5, 5); COMMIT;";
    expect_undone(changes, bench.is_mariadb() ? std::vector<std::string>{"--ignore-side-effects"}
                                              : std::vector<std::string>{});
    given(setup_);
    expect_replayed(changes);
}

TEST_P(Scripts, DoNotGuessTheOutcomeOfXa) {
    given(plain_table);
    const auto logs = log("XA START 'open'; DELETE FROM t; XA END 'open'; XA PREPARE 'open';");
    expect_refusal(bench.events(logs, "undo-sql"), "outcome");
    const auto replay = bench.events(logs, "sql");
    EXPECT_THAT(replay.output, AllOf(HasSubstr("Left out"), Not(HasSubstr("DELETE"))));
    EXPECT_THAT(replay.errors, HasSubstr("Left out"));
    bench.run("XA ROLLBACK 'open'");
}

TEST_P(Scripts, RepeatStatementsWithTheirContext) {
    given("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, w VARCHAR(60), b BLOB, at DATETIME(6), r "
          "DOUBLE);");
    expect_replayed(
        "SET binlog_format = STATEMENT, time_zone = '-03:00', auto_increment_increment = 5, lc_time_names = "
        "de_DE;"
        "SET @w = _latin1 X'E9' COLLATE latin1_bin, @`a b` = 1.50, @r = 0.1e0;"
        "INSERT INTO t (w, at, r) VALUES (CONCAT(@w, @`a b`, @w = 'É'), NOW(6), @r), "
        "(MONTHNAME('2020-03-01'), NULL, RAND());"
        "INSERT INTO t (w, b) VALUES (LAST_INSERT_ID(), 'semi;colon \\\\ \\' é');"
        "SET sql_auto_is_null = 1; INSERT INTO t (w) VALUES ('last'); UPDATE t SET r = 7 WHERE id IS NULL;"
        "SET sql_auto_is_null = 0;"
        "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT'; INSERT INTO \"t\" (w) VALUES ('a' || 'b');"
        "SET NAMES latin1; INSERT INTO t (w, b) VALUES ('\xE9', _binary '\xFF');"
        "SET NAMES utf8mb4, @crlf = CONCAT('INSERT INTO t (w) VALUES (''a', CHAR(13, 10, 0), 'b'') -- end');"
        "PREPARE p FROM @crlf; EXECUTE p;"
        "SET binlog_format = ROW; INSERT INTO t (w) VALUES ('é as a row');");
}

TEST_P(Scripts, RepeatTemporaryTablesAndDoubleByteText) {
    given("CREATE TABLE t (w VARCHAR(20));");
    expect_replayed("SET binlog_format = STATEMENT; CREATE TEMPORARY TABLE scratch (w VARCHAR(20)); INSERT "
                    "INTO scratch VALUES ('kept');"
                    "INSERT INTO t SELECT * FROM scratch; DROP TEMPORARY TABLE scratch;"
                    "SET NAMES sjis; SET @sql = X'494E5345525420494E544F20742056414C554553202827955C2729'; "
                    "PREPARE p FROM @sql; EXECUTE p;"
                    "SET NAMES latin1; ALTER TABLE t ADD `gr\xF6\xDF` VARCHAR(9) DEFAULT '\xE9', ADD at "
                    "DATETIME(6) DEFAULT NOW(6);");
}

TEST_P(Scripts, RepeatStoredPrograms) {
    given(plain_table);
    const auto logs =
        log("DELIMITER //\nCREATE PROCEDURE p() BEGIN DELETE FROM t WHERE id = 1; SET @x = ';;\\\\'; END//");
    const auto body = [&] { return bench.connection().query("SHOW CREATE PROCEDURE s.p").rows; };
    const auto original = body();
    const auto script = bench.output(logs, "sql");
    given(plain_table);
    bench.run(script);
    EXPECT_EQ(body(), original);
}

TEST_P(Scripts, RefuseWhatCannotBeExact) {
    given(plain_table);
    const std::string first = "INSERT INTO t SELECT MAX(id) + 1, 0 FROM t;";
    auto logs = log(first);
    expect_refusal(bench.events_alone(logs, "sql"), "--schema-from");
    expect_refusal(bench.events_alone(logs, "undo-sql"), "names of s.t");
    expect_refusal(
        bench.events(log(first + "SET binlog_row_image = MINIMAL; DELETE FROM t WHERE id = 1"), "undo-sql"),
        "partial image");
    expect_refusal(bench.events(log(first + "SET binlog_format = STATEMENT; UPDATE t SET n = 5"), "undo-sql"),
                   "a statement");
    expect_refusal(bench.events(log(first + "CREATE TABLE u (id INT)"), "undo-sql"), "DDL");
}

TEST_P(Scripts, UndoNothingOfADamagedLogAndRepeatOnlyWhatIsWhole) {
    given(plain_table);
    const auto bytes = read_file(log("DELETE FROM t WHERE id = 1; BEGIN; INSERT INTO t VALUES (7, 7); INSERT "
                                     "INTO t VALUES (8, 0x41414141); COMMIT;")
                                     .at(0));
    auto damaged = bytes;
    damaged[bytes.find("AAAA")] = 'B';
    replace_file(bench.home() / "bin.000001", damaged);
    const auto undo = bench.events({"bin.000001"}, "undo-sql", {"--trust-schema"});
    EXPECT_EQ(undo.status, 1);
    EXPECT_EQ(undo.output, "");
    const auto replay = bench.events({"bin.000001"}, "sql", {"--trust-schema"});
    EXPECT_EQ(replay.status, 1);
    given(plain_table);
    EXPECT_THAT(bench.feed(replay.output).errors, HasSubstr("the log is damaged"));
    EXPECT_EQ(bench.connection().query_value("SELECT GROUP_CONCAT(id) FROM s.t"), "2");
}

TEST_P(Scripts, RefuseATriggerThatWouldFire) {
    given(plain_table + "CREATE TABLE audit (id INT); CREATE TRIGGER noted AFTER INSERT ON t FOR EACH ROW "
                        "INSERT INTO audit VALUES (NEW.id);");
    expect_undone("INSERT INTO t VALUES (3, 3); UPDATE t SET n = 0");
    auto logs = log("INSERT INTO t VALUES (3, 3)");
    expect_refusal(bench.events(logs, "sql"), "trigger noted");
    const auto overridden = bench.events(logs, "sql", {"--ignore-side-effects"});
    EXPECT_THAT(output_of(overridden),
                AllOf(HasSubstr("INSERT INTO `s`.`t`"), HasSubstr("-- Ignored: the trigger noted")));
    expect_refusal(bench.events(log("DELETE FROM t"), "undo-sql"), "trigger noted");
}

TEST_P(Scripts, RefuseATriggerThatTheyCreateThemselves) {
    const std::string tables = plain_table + "CREATE TABLE audit (id INT);";
    const std::string create =
        "CREATE TRIGGER s.`no ted` AFTER INSERT ON s.t FOR EACH ROW INSERT INTO audit VALUES (NEW.id);";
    const std::string drop = "DROP TRIGGER `no ted`;";
    given(tables);
    const auto logs = log(create + "INSERT INTO t VALUES (3, 3);" + drop);
    const auto changed = dump();
    expect_refusal(bench.events(logs, "sql"), "trigger no ted");
    const auto script = bench.output(logs, "sql", {"--filter", "not (type:ddl sql:trigger)"});
    given(tables);
    bench.run(script);
    EXPECT_TRUE(same_dump(dump(), changed));

    expect_refusal(
        bench.events(log(create + "RENAME TABLE t TO u; INSERT INTO u VALUES (4, 4);" + drop), "sql"),
        "each insert on s.u");
    given(tables);
    expect_replayed(create + "UPDATE t SET n = 0;" + drop + "INSERT INTO t VALUES (3, 3);");
    bench.run(in_schema + create);
    const auto too_late = bench.output(log("INSERT INTO t VALUES (5, 5);" + drop), "sql");
    given(tables + create);
    expect_changes_nothing(too_late, "the trigger no ted would fire");
}

TEST_P(Scripts, RefuseLogsOutOfOrderOrWithAGap) {
    given(plain_table);
    const auto first = log("UPDATE t SET n = 3").at(0);
    log("UPDATE t SET n = 4");
    const auto last = log("UPDATE t SET n = 5").at(0);
    EXPECT_THAT(bench.events({last, first}, "undo-sql"),
                testing::FieldsAre(1, "", HasSubstr("but is older")));
    for (const char* format : {"sql", "undo-sql"})
        EXPECT_THAT(bench.events({first, last}, format), testing::FieldsAre(1, "", HasSubstr("between")));
}

TEST_P(Scripts, UndoACascadeOnlyIfItWasLogged) {
    given(plain_table + "CREATE TABLE child (id INT PRIMARY KEY, t INT, CONSTRAINT owner FOREIGN KEY (t) "
                        "REFERENCES t (id) ON DELETE CASCADE ON UPDATE CASCADE);"
                        "INSERT INTO child VALUES (1, 1), (2, 2);");
    expect_undone("UPDATE t SET n = 9; INSERT INTO t VALUES (3, 3); INSERT INTO child VALUES (3, 3)");
    expect_undone("SET foreign_key_checks = 0; DELETE FROM t WHERE id = 1; INSERT INTO child VALUES (9, 9)");
    expect_undone("UPDATE t SET id = 10 WHERE id = 1", {"--ignore-side-effects"});
    const std::string cascading = "DELETE FROM t WHERE id = 1; UPDATE t SET id = 20 WHERE id = 2";
    if (GetParam() == Flavour::Mysql96)
        expect_undone("DELETE FROM t WHERE id = 1");
    expect_replayed(cascading);
    if (GetParam() != Flavour::Mysql96)
        expect_refusal(bench.events(log("DELETE FROM t"), "undo-sql"), "foreign key owner");
    given(setup_);
    expect_refusal(bench.events(log("UPDATE t SET id = 20 WHERE id = 2"), "undo-sql"), "foreign key owner");
}

TEST_P(Scripts, CascadeAReplaceOnlyAsFarAsTheServerDid) {
    given(plain_table + "CREATE TABLE child (id INT PRIMARY KEY, t INT, FOREIGN KEY (t) REFERENCES t (id) ON "
                        "DELETE CASCADE); INSERT INTO child VALUES (1, 1), (2, 2);");
    const std::string replace = "REPLACE INTO t VALUES (3, 3), (1, 10), (4, 4), (2, 20)";
    expect_replayed(replace);
    given(setup_);
    const auto undo = bench.events(log(replace), "undo-sql");
    if (GetParam() == Flavour::Mysql96)
        expect_changes_nothing(output_of(undo), "other rows refer");
    else
        expect_refusal(undo, "cascade");
}

TEST_P(Scripts, LeaveOutMariadbsHiddenColumnsWithoutASchema) {
    if (!bench.is_mariadb())
        GTEST_SKIP() << "only MariaDB logs them";
    const Workbench logging_names(GetParam(), Names::FromLog);
    const std::string tables = "CREATE TABLE v (id INT PRIMARY KEY, n INT) WITH SYSTEM VERSIONING; CREATE "
                               "TABLE h (x TEXT UNIQUE, u UUID);";
    given(tables);
    const auto logs =
        log("INSERT INTO v VALUES (1, 1), (2, 2); UPDATE v SET n = 3; DELETE FROM v WHERE id = 1;"
            "INSERT INTO h VALUES ('a', UUID()), ('b', UUID()); UPDATE h SET x = 'c' WHERE x = 'a';");
    const auto changed = dump();
    const auto script = output_of(bench.events_alone(logs, "sql"));
    given(tables);
    bench.run(script);
    EXPECT_TRUE(same_dump(dump(), changed));
}

TEST_P(Scripts, UndoAFilteredPartOfXaTransactionsThatOverlap) {
    given(plain_table + "CREATE TABLE other (id INT PRIMARY KEY);");
    const auto before = dump();
    auto logs = log("XA START 'a'; DELETE FROM t WHERE id = 1; INSERT INTO other VALUES (1); XA END 'a'; XA "
                    "PREPARE 'a';");
    logs.append_range(log("XA START 'b'; DELETE FROM t WHERE id = 2; XA END 'b'; XA PREPARE 'b'; XA ROLLBACK "
                          "'b'; XA COMMIT 'a'; UPDATE t SET n = 7"));
    const auto files = bench.server().binlog_files();
    logs = {std::ranges::find(files, std::filesystem::path(logs.front())), files.end()};
    bench.run(bench.output(logs, "undo-sql", {"--filter", "table:t"}));
    EXPECT_EQ(bench.connection().query_value("DELETE FROM s.other; SELECT ROW_COUNT()"), "1");
    EXPECT_TRUE(same_dump(dump(), before));
}

TEST_P(Scripts, UndoThePresentRowsOfAVersionedTable) {
    if (!bench.is_mariadb())
        GTEST_SKIP() << "only MariaDB versions tables";
    given("CREATE TABLE v (id INT PRIMARY KEY, n INT) WITH SYSTEM VERSIONING; INSERT INTO v VALUES (1, 1), "
          "(2, 2);");
    const auto present = [&] { return bench.connection().query("SELECT * FROM s.v ORDER BY id").rows; };
    const auto before = present();
    bench.run(bench.output(log("UPDATE v SET n = 3; DELETE FROM v WHERE id = 1; INSERT INTO v VALUES (4, 4)"),
                           "undo-sql"));
    EXPECT_EQ(present(), before);
}

TEST_P(Scripts, UndoRowsThatASequenceNumbered) {
    if (!bench.is_mariadb())
        GTEST_SKIP() << "only MariaDB has sequences";
    given("CREATE SEQUENCE ids NOCACHE; CREATE TABLE t (id INT PRIMARY KEY DEFAULT NEXTVAL(ids));");
    const auto script = bench.output(log("INSERT INTO t VALUES (), ()"), "undo-sql");
    EXPECT_THAT(script, HasSubstr("The sequence s.ids is not set back"));
    bench.run(script);
    EXPECT_EQ(bench.connection().query_value("SELECT COUNT(*) FROM s.t"), "0");
}

TEST_P(Scripts, SkipTheConstraintsThatTheSessionSkipped) {
    if (!bench.is_mariadb())
        GTEST_SKIP() << "only MariaDB can switch them off";
    const std::string unchecked = "SET check_constraint_checks = 0;";
    given("CREATE TABLE t (n INT CHECK (n > 0));" + unchecked + "INSERT INTO t VALUES (-1);");
    expect_undone_and_replayed("INSERT INTO t VALUES (1);" + unchecked + "UPDATE t SET n = n - 5");
}

TEST_P(Scripts, RepeatWholeTransactionsUpToTheFirstThatDoesNotFit) {
    given(plain_table);
    const auto logs =
        log("INSERT INTO t VALUES (3, 3); BEGIN; INSERT INTO t VALUES (4, 4); UPDATE t SET n = 9 WHERE "
            "id = 1; COMMIT; CREATE TABLE u (id INT); INSERT INTO t VALUES (5, 5);"
            "SET binlog_format = STATEMENT; DELETE FROM t WHERE id = 2;");
    const auto script = bench.output(logs, "sql");
    const auto overwriting = bench.output(logs, "sql", {"--conflicts", "overwrite"});
    const auto changed = dump();
    const std::string differently = "UPDATE t SET n = 100 WHERE id = 1;";
    given(plain_table + differently + "INSERT INTO t VALUES (3, 3);");
    const auto stopped = dump();
    for (const char* mode : {"--skip-force", "--force"}) {
        given(plain_table + differently);
        EXPECT_THAT(bench.feed(script, {mode}).errors, HasSubstr("ERROR"));
        EXPECT_TRUE(same_dump(dump(), stopped)) << mode;
        EXPECT_EQ(bench.connection().query_value("SHOW TABLES FROM s LIKE 'u'"), "");
    }
    given(plain_table + differently);
    bench.run(overwriting);
    EXPECT_TRUE(same_dump(dump(), changed));
}

TEST_P(Scripts, RefuseToRepeatWhatMayGiveAnotherResult) {
    given(plain_table);
    expect_refusal(bench.events(log("SET binlog_format = STATEMENT; DELETE FROM t LIMIT 1"), "sql"),
                   "(limit)");
    log("XA START 'early'; DELETE FROM t; XA END 'early'; XA PREPARE 'early';");
    const auto logs = log("XA COMMIT 'early'");
    for (const char* format : {"sql", "undo-sql"})
        expect_refusal(bench.events(logs, format), "Start earlier");
}

TEST_P(Scripts, UndoMoreThanIsKeptInMemory) {
    given("CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB); INSERT INTO t VALUES (1, REPEAT('ab', 400000)), "
          "(2, REPEAT('c', 90000));");
    expect_undone_and_replayed("UPDATE t SET b = REVERSE(CONCAT(b, id)); UPDATE t SET id = id + 2; UPDATE t "
                               "SET id = id + 2; DELETE FROM t WHERE id = 5");
}

TEST_P(Scripts, SpellLongJson) {
    if (bench.is_mariadb())
        GTEST_SKIP() << "MariaDB's JSON is text";
    given("CREATE TABLE b (b BIT(3)); INSERT INTO b VALUES (5); CREATE TABLE t (j JSON);"
          "INSERT INTO t VALUES (JSON_ARRAY(REPEAT('é''\\\\', 100000))), (JSON_ARRAY(REPEAT('£', 200000)));");
    expect_undone_and_replayed("UPDATE t SET j = JSON_ARRAY(j, (SELECT CAST(b AS JSON) FROM b))");
}

TEST_P(Scripts, FollowAServerATransactionAtATime) {
    given(plain_table);
    const auto start =
        std::filesystem::path(log("DELETE FROM t WHERE id = 1").at(0)).filename().string() + ":4";
    const ChildProcess follower(bench.home().relaylens({"events", bench.server().url(), "--defaults-file",
                                                        bench.server().root_option_file(), "--follow",
                                                        "--from", start, "--format", "sql"}));
    bench.run("DELETE FROM s.t WHERE id = 2");
    std::string script;
    ASSERT_TRUE(wait_until([&] {
        script = follower.output();
        return script.contains("DELETE FROM `s`.`t` WHERE `id` = 2") && script.ends_with("'OFF'));\n");
    })) << follower.errors();
    given(plain_table);
    bench.run(script);
    EXPECT_EQ(bench.connection().query_value("SELECT COUNT(*) FROM s.t"), "0");
    EXPECT_THAT(bench.feed(script).errors, HasSubstr("Stopped"));
    EXPECT_EQ(bench.events({bench.server().url()}, "undo-sql", {"--follow"}).status, 2);
}

RELAYLENS_ON_EACH_FLAVOUR(Scripts);

} // namespace
} // namespace relaylens::test
