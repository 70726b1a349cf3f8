#include "models/platform/io/files.h"
#include "tests/integration/oracle/script_fixture.h"
#include "tests/support/flavours.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

#include <future>

namespace relaylens::test {
namespace {

using demo::Flavour;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

const Words keep{"--conflicts", "keep"}, overwrite{"--conflicts", "overwrite"};

const std::string items = "CREATE TABLE item (id INT PRIMARY KEY, price INT, name VARCHAR(9));"
                          "INSERT INTO item VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c'), (4, 40, 'd');";
const std::string cascading_child =
    "CREATE TABLE child (id INT PRIMARY KEY, item INT, CONSTRAINT owner FOREIGN "
    "KEY (item) REFERENCES item (id) ON DELETE CASCADE);"
    "INSERT INTO child VALUES (1, 1), (2, 2);";

class Undo : public ScriptFixture {
protected:
    Undo() { bench.connection().query("DROP DATABASE IF EXISTS hidden"); }
    ~Undo() override { bench.connection().query("DROP DATABASE IF EXISTS hidden"); }

    void later(const std::string& sql) const { bench.run(in_schema + sql); }

    /// What the server makes of the setup and `sql`, with no mistake. It leaves the setup.
    std::string state_after(const std::string& sql) {
        given(setup_);
        later(sql);
        auto state = dump();
        given(setup_);
        return state;
    }

    void expect_result(const std::string& script, const std::string& state) const {
        bench.run(script);
        EXPECT_TRUE(same_dump(dump(), state)) << script;
    }

    /// Options for the client or for Relaylens.
    Words account_with(const std::string& grants) const {
        bench.connection().query("SET sql_log_bin = 0; DROP USER IF EXISTS lesser@localhost; CREATE USER "
                                 "lesser@localhost IDENTIFIED BY 'pw';" +
                                 grants + "; SET sql_log_bin = 1");
        return {"--user=lesser", "--password=pw"};
    }

    ProcessResult events_as_in_the_manual(const Logs& logs, const std::string& format) const {
        account_with("GRANT REPLICATION CLIENT, REPLICATION SLAVE, PROCESS ON *.* TO lesser@localhost;"
                     "GRANT SELECT ON s.* TO lesser@localhost");
        replace_file(bench.home() / "lesser.cnf", "[client]\nuser=lesser\npassword=pw\n");
        return bench.events_alone(logs, format,
                                  {"--defaults-file", "lesser.cnf", "--socket", bench.server().socket(),
                                   "--schema-from", "localhost"});
    }
};

TEST_P(Undo, ListsTheRowsThatHaveChangedSince) {
    given(items);
    const std::string writes =
        "UPDATE item SET name = 'new' WHERE id = 1; UPDATE item SET price = 7 WHERE id = 2;"
        "DELETE FROM item WHERE id = 3;"
        "UPDATE item SET price = 5 WHERE id = 4; UPDATE item SET price = 0 WHERE id = 4;";
    const auto without_mistake = state_after(writes);
    const auto overwritten = state_after("UPDATE item SET name = 'new' WHERE id = 1");
    const auto logs = log("UPDATE item SET price = 0");
    later(writes);
    EXPECT_THAT(
        bench.events(logs, "undo-sql"),
        FieldsAre(1, "",
                  AllOf(HasSubstr("3 rows"), Not(HasSubstr("id = 1")), HasSubstr("id = 2: price was changed"),
                        HasSubstr("id = 3: it was deleted"), HasSubstr("id = 4: price was changed"))));
    const auto overwriting = bench.output(logs, "undo-sql", overwrite);
    expect_result(bench.output(logs, "undo-sql", keep), without_mistake);
    expect_result(overwriting, overwritten);
}

TEST_P(Undo, OverwritesARowWhoseKeyDiffersOnlyInCase) {
    given("CREATE TABLE c (code VARCHAR(9) PRIMARY KEY, n INT); INSERT INTO c VALUES ('spring', 1);");
    const auto original = dump();
    const auto logs = log("DELETE FROM c");
    later("INSERT INTO c VALUES ('SPRING', 2)");
    expect_result(bench.output(logs, "undo-sql", overwrite), original);
}

TEST_P(Undo, ListsWhatNoRowEventShows) {
    given(items);
    const auto logs = log("UPDATE item SET price = 0 WHERE id < 4; DELETE FROM item WHERE id = 4");
    later("SET sql_log_bin = 0; UPDATE item SET price = 1 WHERE id = 1; DELETE FROM item WHERE id = 2;"
          "INSERT INTO item VALUES (4, 1, 'x')");
    EXPECT_THAT(bench.events(logs, "undo-sql").errors,
                AllOf(HasSubstr("id = 1: it was changed"), HasSubstr("id = 2: it was deleted"),
                      Not(HasSubstr("id = 3")), HasSubstr("id = 4: another row took its key")));
}

TEST_P(Undo, SeesChangesBetweenTheSelectedOnesAndAfterThemInAPipe) {
    if (GetParam() == Flavour::Mysql57)
        GTEST_SKIP() << "5.7 cannot log names";
    const Workbench logging_names(GetParam(), Names::FromLog);
    given(items);
    const auto logs = log("UPDATE item SET price = 0 WHERE id = 1; UPDATE item SET price = 5 WHERE id = 1;"
                          "UPDATE item SET price = 6 WHERE id = 1; UPDATE item SET price = 0 WHERE id = 1;");
    EXPECT_THAT(bench.home().run({"events", "-", "--format=undo-sql", "--filter=after.price = 0"},
                                 read_file(logs.at(0))),
                FieldsAre(1, "", HasSubstr("id = 1: price was changed")));
}

TEST_P(Undo, KeepsLaterChangesToOtherColumns) {
    const std::string touched =
        "at TIMESTAMP(6) NOT NULL DEFAULT '2001-01-01' ON UPDATE CURRENT_TIMESTAMP(6)";
    for (const std::string key : {"PRIMARY KEY", ""}) {
        given(fmt::format("CREATE TABLE t (id INT {}, a INT, b INT, due DATETIME, {});"
                          "INSERT INTO t (id, a, b) VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);",
                          key, touched));
        const std::string writes =
            "SET timestamp = 2000000000; UPDATE t SET b = 9, due = '2030-01-01' WHERE id = 1;"
            "UPDATE t SET b = 10 WHERE id = 1;";
        const std::string last_write =
            key.empty() ? "" : "UPDATE t SET b = 8, due = '2031-01-01' WHERE id = 2;";
        const auto without_mistake = state_after(writes + last_write);
        const auto logs = log("UPDATE t SET a = 0; UPDATE t SET a = a - 1");
        later(writes);
        const auto script = bench.output(logs, "undo-sql");
        later("SET timestamp = 2000000000;" + last_write);
        expect_result(script, without_mistake);
    }
}

TEST_P(Undo, KeepsWhatChangesAfterItWasWrittenColumnByColumn) {
    given(items);
    const std::string writes =
        "UPDATE item SET price = 7 WHERE id = 1; UPDATE item SET name = 'X' WHERE id = 2;"
        "REPLACE INTO item VALUES (4, 1, 'new');";
    const auto without_mistake = state_after(writes);
    const auto script = bench.output(
        log("DELETE FROM item WHERE id = 4; UPDATE item SET price = 0, name = 'x'"), "undo-sql", keep);
    later(writes);
    expect_result(script, without_mistake);
}

TEST_P(Undo, KeepsALaterWriteOfAValueThatTheSelectionHadOnItsWay) {
    given(items);
    const std::string writes =
        "UPDATE item SET price = 1 WHERE id = 1; REPLACE INTO item VALUES (2, 1, 'y');";
    const auto without_mistake = state_after(writes);
    const auto script =
        bench.output(log("UPDATE item SET price = 1, name = 'y' WHERE id < 3; DELETE FROM item WHERE id = 2;"
                         "UPDATE item SET price = 2, name = 'z' WHERE id = 1"),
                     "undo-sql", keep);
    later(writes);
    expect_result(script, without_mistake);
}

TEST_P(Undo, KeepsARowThatHasTakenAUniqueValue) {
    given("CREATE TABLE u (id INT NOT NULL, mail VARCHAR(9), n INT, UNIQUE a (id), UNIQUE b (mail));"
          "INSERT INTO u VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (4, 'd', 4);");
    const std::string writes =
        "INSERT INTO u VALUES (5, 'A', 5), (6, 'c', 6); UPDATE u SET n = 9 WHERE id = 4;";
    const auto all_that_fits =
        state_after("DELETE FROM u WHERE id = 1; UPDATE u SET mail = 'cx' WHERE id = 3;" + writes);
    const auto script = bench.output(
        log("DELETE FROM u WHERE id < 3; UPDATE u SET mail = CONCAT(mail, 'x'), n = 0"), "undo-sql", keep);
    later(writes);
    expect_result(script, all_that_fits);
}

TEST_P(Undo, ChangesNothingIfAnythingChangedAfterItWasWritten) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"UPDATE item SET name = 'X' WHERE id = 1", "its row has changed"},
        {"DELETE FROM item WHERE id = 2", "its row has changed"},
        {"UPDATE item SET price = 6 WHERE id = 5", "its row has changed"},
        {"INSERT INTO item VALUES (4, 4, 'new')", "Duplicate"},
        {"ALTER TABLE item CHANGE name old_name VARCHAR(9), ADD name VARCHAR(9) DEFAULT 'x'",
         "columns of s.item"},
        {"ALTER TABLE item ENGINE = MyISAM", "cannot roll back"},
        {"CREATE TRIGGER late BEFORE UPDATE ON item FOR EACH ROW SET NEW.price = 1",
         "trigger late would fire"},
        {"CREATE TABLE c (i INT, FOREIGN KEY (i) REFERENCES item (id) ON DELETE CASCADE); INSERT INTO c "
         "VALUES (5)",
         "cascade to s.c"},
    };
    for (const auto& [since, reason] : cases) {
        SCOPED_TRACE(since);
        given(items);
        const auto script = bench.output(log("DELETE FROM item WHERE id = 4; UPDATE item SET name = 'x'; "
                                             "INSERT INTO item VALUES (5, 5, 'e')"),
                                         "undo-sql");
        later(since);
        expect_changes_nothing(script, reason);
    }
}

TEST_P(Undo, OfManyRowsIsAllOrNothingToo) {
    std::string rows = "INSERT INTO item VALUES (5, 5, 'a//b')";
    for (int id = 6; id < 600; ++id)
        rows += fmt::format(", ({0}, {0}, '//')", id);
    given(items + rows + ';');
    const auto original = dump();
    const auto script =
        bench.output(log("DELETE FROM item WHERE id > 300; UPDATE item SET name = 'x'"), "undo-sql");
    later("INSERT INTO item VALUES (400, 0, '')");
    expect_changes_nothing(script, "Duplicate");
    later("DELETE FROM item WHERE id = 400");
    expect_result(script, original);
}

TEST_P(Undo, ChangesNothingIfAnyLineIsLost) {
    given(items);
    const auto original = dump();
    const auto script = bench.output(
        log("DELETE FROM item WHERE id = 4; UPDATE item SET price = 0 WHERE id < 3"), "undo-sql");
    const auto mistaken = dump();
    for (std::size_t start = 0; start < script.size(); start = script.find('\n', start) + 1) {
        const auto end = script.find('\n', start) + 1;
        bench.feed(script.substr(0, start) + script.substr(end), {"--force"});
        if (dump() == original)
            later("DELETE FROM item WHERE id = 4; UPDATE item SET price = 0 WHERE id < 3");
        ASSERT_TRUE(same_dump(dump(), mistaken)) << script.substr(start, end - start);
    }
    // What a first paste left half done is not committed by the second, nor is the user's own work.
    expect_changes_nothing(script.substr(0, script.find("INSERT INTO")) + script,
                           "transaction is in progress");
    expect_changes_nothing("BEGIN; DELETE FROM s.item WHERE id = 3;\n" + script,
                           "transaction is in progress");
}

TEST_P(Undo, LeavesTheSessionAsItWas) {
    given(items);
    const std::string settings =
        "SELECT @@sql_safe_updates, @@time_zone, @@sql_mode, @@autocommit, @@sql_select_limit, "
        "@@character_set_client, @@collation_connection, @@completion_type;\n";
    const auto shown =
        output_of(bench.feed("SET NAMES latin1, sql_safe_updates = 1, sql_select_limit = 5, autocommit = 0, "
                             "completion_type = 1, sql_mode = 'ANSI';" +
                                 settings + bench.output(log("DELETE FROM item"), "undo-sql") + settings,
                             {"--skip-column-names"}));
    const auto lines = split(shown, '\n');
    EXPECT_THAT(lines, testing::ElementsAre(lines.at(0), lines.at(0)));
}

TEST_P(Undo, ChangesNothingIfTheClientDropsText) {
    given(items + "UPDATE item SET name = 'José';");
    auto script = bench.output(log("UPDATE item SET name = ''"), "undo-sql");
    // As a line editor does under LANG=C.
    std::erase_if(script, [](char byte) { return (byte & 0x80) != 0; });
    expect_changes_nothing(script, "altered text");
}

TEST_P(Undo, ChangesNothingOnAReadOnlyServer) {
    given(items);
    const auto script = bench.output(log("DELETE FROM item"), "undo-sql");
    bench.connection().query("SET GLOBAL read_only = 1");
    expect_changes_nothing(script, "read-only");
    bench.connection().query("SET GLOBAL read_only = 0");
}

TEST_P(Undo, ChangesNothingAtASecondRunEvenWithoutAKey) {
    for (const char* mistake :
         {"INSERT INTO k VALUES (1)", "UPDATE k SET a = 1 WHERE a = 2", "DELETE FROM k WHERE a = 2"}) {
        given("CREATE TABLE k (a INT); INSERT INTO k VALUES (1), (1), (2);");
        const auto original = dump();
        const auto script = bench.output(log(mistake), "undo-sql");
        expect_result(script, original);
        expect_changes_nothing(script, "has been run");
    }
}

TEST_P(Undo, KeepsNoRowApartFromThoseThatMayBelongWithIt) {
    const std::string taken = "INSERT INTO item VALUES (1, 9, 'new')";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"INSERT INTO archive SELECT * FROM item; DELETE FROM item", taken},
        {"INSERT INTO item SELECT 9, price, name FROM item WHERE id = 1; DELETE FROM item WHERE id = 1",
         taken},
        {"INSERT INTO item VALUES (5, 5, 'e'); INSERT INTO archive VALUES (5, 1, 'its line')",
         "UPDATE item SET name = 'paid' WHERE id = 5"}};
    for (const auto& [mistake, since] : cases) {
        SCOPED_TRACE(mistake);
        given(items + "CREATE TABLE archive LIKE item;");
        const auto logs = log(mistake);
        const auto script = bench.output(logs, "undo-sql", keep);
        later(since);
        expect_changes_nothing(script, "Nothing was changed");
        expect_refusal(bench.events(logs, "undo-sql", keep), "may belong with it");
    }
}

TEST_P(Undo, ChangesNothingIfItsConnectionIsKilled) {
    given(items);
    const auto script =
        bench.output(log("DELETE FROM item WHERE id = 4; UPDATE item SET price = 0"), "undo-sql");
    const auto mistaken = dump();
    const auto holder = bench.server().connect();
    holder->query("BEGIN; SELECT * FROM s.item WHERE id = 2 FOR UPDATE");
    auto client = std::async([&] { return bench.feed(script, {"--force", "--reconnect"}); });
    std::string id;
    EXPECT_TRUE(wait_until([&] {
        id = bench.connection().query_value("SELECT ID FROM information_schema.PROCESSLIST WHERE INFO LIKE "
                                            "'UPDATE `s`.`item`%`id` = 2 %'");
        return !id.empty();
    }));
    holder->query("KILL " + id + "; ROLLBACK");
    EXPECT_THAT(client.get().errors, HasSubstr("ERROR"));
    EXPECT_TRUE(same_dump(dump(), mistaken));
}

TEST_P(Undo, ChecksWhatTheManualsAccountCannotSee) {
    given(items + "CREATE TABLE audit (id INT); CREATE TRIGGER noted AFTER INSERT ON item FOR EACH ROW "
                  "INSERT INTO audit VALUES (NEW.id);");
    expect_changes_nothing(output_of(events_as_in_the_manual(log("DELETE FROM item"), "undo-sql")),
                           "trigger noted would fire");
    const auto replay = output_of(events_as_in_the_manual(log("INSERT INTO item VALUES (9, 9, 'z')"), "sql"));
    later("DELETE FROM item");
    expect_changes_nothing(replay, "trigger noted would fire");

    given(items + "CREATE DATABASE hidden; CREATE TABLE hidden.c (i INT, CONSTRAINT owner FOREIGN KEY (i) "
                  "REFERENCES s.item (id) ON DELETE CASCADE); INSERT INTO hidden.c VALUES (1);");
    const auto original = dump();
    const auto script = output_of(
        events_as_in_the_manual(log("INSERT INTO item VALUES (5, 5, 'e'), (6, 6, 'f')"), "undo-sql"));
    later("INSERT INTO hidden.c VALUES (5)");
    expect_changes_nothing(script, "other rows refer");
    expect_changes_nothing(script, "needs SELECT on *.*",
                           account_with("GRANT ALL ON s.* TO lesser@localhost"));
    EXPECT_EQ(bench.connection().query_value("DELETE FROM hidden.c WHERE i = 5; SELECT ROW_COUNT()"), "1");
    expect_result(script, original);
    if (GetParam() != Flavour::Mysql96)
        expect_refusal(events_as_in_the_manual(log("DELETE FROM item"), "undo-sql"), "foreign key owner");
}

TEST_P(Undo, NeedsAnAccountThatSeesTheTriggers) {
    given(items);
    const auto original = dump();
    const auto script = bench.output(log("UPDATE item SET price = 0"), "undo-sql");
    expect_changes_nothing(script, "needs TRIGGER on s.item",
                           account_with("GRANT SELECT, UPDATE ON s.* TO lesser@localhost"));
    EXPECT_EQ(bench.feed(script, account_with("GRANT ALL ON s.* TO lesser@localhost")).errors.find("ERROR"),
              std::string::npos);
    EXPECT_TRUE(same_dump(dump(), original));
    // Only MySQL 8 tells what a role may do.
    if (GetParam() == Flavour::Mysql57 || bench.is_mariadb())
        return;
    const auto of_an_insert = bench.output(log("INSERT INTO item VALUES (5, 5, 'e')"), "undo-sql");
    const auto login = account_with("DROP ROLE IF EXISTS boss; CREATE ROLE boss; GRANT ALL ON *.* TO boss;"
                                    "GRANT boss TO lesser@localhost");
    EXPECT_THAT(bench.feed("SET ROLE boss;\n" + of_an_insert, login).errors, Not(HasSubstr("ERROR")));
    EXPECT_TRUE(same_dump(dump(), original));
}

TEST_P(Undo, DeletesOnlyRowsThatNoOtherRefersTo) {
    given("CREATE TABLE `tré e` (id INT PRIMARY KEY, `u``p` INT, FOREIGN KEY (`u``p`) REFERENCES `tré e` "
          "(id) ON "
          "DELETE CASCADE);");
    const std::string mistake = "INSERT INTO `tré e` VALUES (1, 1), (2, 1), (3, NULL)";
    expect_undone(mistake);
    const auto with_its_parent = state_after("INSERT INTO `tré e` VALUES (3, NULL), (4, 3)");
    const auto logs = log(mistake);
    later("INSERT INTO `tré e` VALUES (4, 3)");
    expect_changes_nothing(bench.output(logs, "undo-sql", overwrite), "other rows refer");
    expect_result(bench.output(logs, "undo-sql", keep), with_its_parent);
    if (GetParam() != Flavour::Mysql96)
        expect_refusal(bench.events(log("DELETE FROM `tré e` WHERE id = 3"), "undo-sql"),
                       "through the foreign key");
}

TEST_P(Undo, DoesNotTakeTodaysForeignKeysForThoseOfThePast) {
    if (GetParam() == Flavour::Mysql96)
        GTEST_SKIP() << "9.6 logs its cascades";
    for (const std::string ending : {"ALTER TABLE child DROP FOREIGN KEY owner",
                                     "CREATE TABLE copy LIKE child; INSERT INTO copy SELECT * FROM child;"
                                     "RENAME TABLE child TO old, copy TO child; DROP TABLE old"}) {
        given(items + cascading_child);
        const auto logs = log("DELETE FROM item WHERE id = 1");
        later(ending);
        expect_refusal(bench.events(logs, "undo-sql"), "may have been dropped later");
    }
    given(items + "CREATE TABLE child (item INT, FOREIGN KEY (item) REFERENCES item (id));");
    expect_undone("DELETE FROM item WHERE id = 1");
}

TEST_P(Undo, WithFilesAloneGoesByWhatTheLogSaysOfForeignKeys) {
    if (GetParam() == Flavour::Mysql57)
        GTEST_SKIP() << "5.7 cannot log names";
    const Workbench logging_names(GetParam(), Names::FromLog);
    given(items + cascading_child);
    const auto original = dump();
    for (const char* mistake : {"DELETE FROM child", "UPDATE item SET price = 0",
                                "INSERT INTO item VALUES (5, 5, 'e'); INSERT INTO child VALUES (5, 5)"})
        expect_result(output_of(bench.events_alone(log(mistake), "undo-sql")), original);
    later("CREATE TABLE g (a INT, twice INT AS (2 * a)); INSERT INTO g (a) VALUES (1)");
    expect_changes_nothing(output_of(bench.events_alone(log("DELETE FROM g"), "undo-sql")),
                           "twice is generated");
    later("DROP TABLE g");
    const auto undo = bench.events_alone(log("DELETE FROM item"), "undo-sql");
    if (GetParam() == Flavour::Mysql96)
        expect_result(output_of(undo), original);
    else
        expect_refusal(undo, "foreign keys of that time are unknown");
}

TEST_P(Undo, TakesALoggedCascadeWholeOrNotAtAll) {
    if (GetParam() != Flavour::Mysql96)
        GTEST_SKIP() << "only 9.6 logs its cascades";
    given(items + cascading_child);
    const auto original = dump();
    const auto logs = log("DELETE FROM item");
    for (const char* format : {"sql", "undo-sql"}) {
        for (const char* filter : {"table:item", "table:child"})
            expect_refusal(bench.events(logs, format, {"--filter", filter}), "--whole-transactions");
    }
    expect_result(bench.output(logs, "undo-sql", {"--filter", "table:item", "--whole-transactions"}),
                  original);
}

TEST_P(Undo, RefusesAfterDdlThatChangedWhatANameMeans) {
    const Workbench logging_names(GetParam(), name_sources_of(GetParam()).back());
    const std::string partitioned =
        "CREATE TABLE p (id INT PRIMARY KEY, price INT, name VARCHAR(9)) PARTITION BY "
        "HASH (id) PARTITIONS 1; INSERT INTO p VALUES (5, 5, 'e');";
    for (const char* ddl : {"ALTER TABLE item CHANGE price old_price INT, ADD price INT DEFAULT 0",
                            "ALTER TABLE p EXCHANGE PARTITION p0 WITH TABLE item", "TRUNCATE item",
                            "RENAME TABLE item TO old; CREATE TABLE item LIKE old"}) {
        SCOPED_TRACE(ddl);
        given(items + partitioned);
        const auto logs = log("UPDATE item SET price = 0; INSERT INTO item VALUES (5, 5, 'e')");
        later(ddl);
        expect_refusal(bench.events(logs, "undo-sql", {"--filter", "table:item"}), "later");
    }
    given(items);
    const auto original = dump();
    const auto logs = log("UPDATE item SET price = 0");
    later("ALTER TABLE item ADD INDEX (price); CREATE TABLE other (id INT); DROP TABLE other");
    expect_result(bench.output(logs, "undo-sql"), original);
}

TEST_P(Undo, RefusesAfterUnloggedDdlOnlyWhereItMatters) {
    const Workbench logging_names(GetParam(), name_sources_of(GetParam()).back());
    given(items + cascading_child +
          "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a; CREATE TABLE c LIKE a;"
          "INSERT INTO a VALUES (1); INSERT INTO c VALUES (1)");
    const auto from_parent = log("DELETE FROM item WHERE id = 1");
    const auto from_swapped = log("DELETE FROM a");
    const auto from_untouched = log("DELETE FROM c");
    // CREATE_TIME is in whole seconds, and the CREATEs must not account for it.
    later("DO SLEEP(4.1); SET sql_log_bin = 0; ALTER TABLE child DROP FOREIGN KEY owner;"
          "RENAME TABLE a TO x, b TO a, x TO b");
    if (GetParam() != Flavour::Mysql96) // It logs its cascades.
        expect_refusal(bench.events(from_parent, "undo-sql"), "by DDL on s.child that the binlog lacks");
    expect_refusal(bench.events(from_swapped, "undo-sql"), GetParam() == Flavour::Mysql57
                                                               ? "no log at hand shows how"
                                                               : "by DDL on s.a that the binlog lacks");
    EXPECT_EQ(bench.events(from_swapped, "undo-sql", {"--trust-schema"}).status, 0);
    bench.run(bench.output(from_untouched, "undo-sql"));
    EXPECT_EQ(bench.connection().query_value("SELECT id FROM s.c"), "1");
}

TEST_P(Undo, RefusesWhatCannotBeRolledBack) {
    given("CREATE TABLE m (id INT PRIMARY KEY) ENGINE = MyISAM;" + plain_table);
    const std::string mistake = "INSERT INTO m VALUES (1), (2); DELETE FROM t";
    expect_undone(mistake, {"--ignore-side-effects"});
    expect_refusal(bench.events(log(mistake), "undo-sql"), "MyISAM");
}

RELAYLENS_ON_EACH_FLAVOUR(Undo);

} // namespace
} // namespace relaylens::test
