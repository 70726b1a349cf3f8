#include "app/demo/link.h"
#include "models/platform/io/files.h"
#include "tests/integration/stream/stream_fixture.h"
#include "tests/support/wait_until.h"

#include <nlohmann/json.hpp>

#include <csignal>

namespace relaylens {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> ids(std::initializer_list<int> numbers) {
    std::vector<std::string> rows;
    for (const int number : numbers)
        rows.push_back(fmt::format(R"({{"id":{}}})", number));
    return rows;
}

class EventsCommandTest : public test::StreamFixture {
protected:
    /// The server itself, and its files with names from it.
    std::vector<std::vector<std::string>> sources() const {
        return {{server().url()},
                {server().data_folder() / "bin.index", "--schema-from", server().address()}};
    }
    static std::vector<std::string> with(std::vector<std::string> first,
                                         const std::vector<std::string>& more) {
        first.insert(first.end(), more.begin(), more.end());
        return first;
    }
    std::vector<std::string> filtered(const std::string& filter,
                                      const std::vector<std::string>& more = {}) const {
        return changes(with({server().url(), "--from", start.text(), "--filter", filter}, more));
    }
};
RELAYLENS_ON_EACH_FLAVOUR(EventsCommandTest);

class SlowEventsCommandTest : public EventsCommandTest {};
RELAYLENS_ON_EACH_FAMILY(SlowEventsCommandTest);

TEST_P(EventsCommandTest, TextNamesTheConnectionThatWrote) {
    run("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    const auto id = server().query_value(
        fmt::format("DELETE FROM {0}.t; TRUNCATE {0}.t; SELECT CONNECTION_ID()", schema));
    const auto text_of = [&](const std::string& filter) {
        return events({server().url(), "--from", start.text(), "--filter", filter}).output;
    };
    const auto heading_end = HasSubstr("  connection " + id + '\n');
    EXPECT_THAT(text_of("sql:truncate"), heading_end);
    EXPECT_EQ(testing::Matches(heading_end)(text_of("type:delete row.id = 1")),
              GetParam() != demo::Flavour::Mariadb);
}

TEST_P(SlowEventsCommandTest, ReadsFromAndToEveryKindOfPlace) {
    run("CREATE TABLE t (id INT)");
    std::vector<replication::LogPosition> positions;
    std::vector<std::string> gtids;
    WallTime pause;
    for (int id = 0; id < 4; ++id) {
        if (id == 2) {
            pause = wall_now() + std::chrono::milliseconds(1);
            run("FLUSH BINARY LOGS; DO SLEEP(1.01)");
        }
        positions.push_back(run(fmt::format("INSERT INTO t VALUES ({})", id)));
        gtids.push_back(last_gtid());
    }
    for (const auto& source : sources()) {
        SCOPED_TRACE(source.front());
        const auto between = [&](const std::string& from, const std::string& to) {
            return changes(with(source, {"--from", from, "--to", to}));
        };
        const auto failure = [&](const std::vector<std::string>& range) {
            const auto result = events(with(source, range));
            EXPECT_EQ(result.status, 1);
            return result.errors;
        };
        EXPECT_EQ(between(gtids[1], gtids[2]), ids({1, 2}));
        EXPECT_EQ(between(gtids[3], gtids[3]), ids({3}));
        EXPECT_EQ(between(positions[1].text(), positions[3].text()), ids({1, 2}));
        EXPECT_EQ(between(positions[1].text(), positions[2].file + ":4"), ids({1}));
        EXPECT_EQ(between(gtids[2], fmt::format("{}:{}", positions[3].file, positions[3].offset + 1)),
                  ids({2, 3}));
        EXPECT_EQ(between(gtids[0], format_iso(pause)), ids({0, 1}));
        EXPECT_EQ(between(format_iso(pause), "now"), ids({2, 3}));
        EXPECT_THAT(between("2100-01-01", "2100-01-02"), IsEmpty());

        EXPECT_THAT(events(with(source, {"--from", "2001-01-01", "--to", "2001-01-02"})).errors,
                    HasSubstr("Earlier changes are missing"));
        EXPECT_EQ(events(with(source, {"--from", "now"})).errors, "");

        const auto inside = fmt::format("{}:{}", positions[1].file, positions[1].offset + 100);
        EXPECT_THAT(failure({"--from", inside}),
                    AllOf(HasSubstr("inside a transaction"), HasSubstr(positions[1].text())));
        EXPECT_THAT(failure({"--from", positions[1].file + ":999999"}), HasSubstr("past the end"));
        EXPECT_THAT(failure({"--from", gtids[3] + "000"}), HasSubstr(gtids[3] + "000"));
        EXPECT_THAT(failure({"--from", gtids[3], "--to", gtids[3] + "000"}), HasSubstr("is not in the logs"));
        EXPECT_THAT(failure({"--from", "nowhere.000001:4"}), HasSubstr("nowhere.000001"));
    }
}

TEST_P(EventsCommandTest, StartsAtTheVeryEndOfAFile) {
    run("CREATE TABLE t (id INT)");
    const auto closed = server().rotate_binlog();
    run("INSERT INTO t VALUES (1)");
    const auto closed_end = fmt::format("{}:{}", closed.filename().string(), file_size(closed));
    const auto present_end = run("DO 1").text();
    for (const auto& source : sources()) {
        EXPECT_EQ(changes(with(source, {"--from", closed_end})), ids({1}));
        EXPECT_THAT(changes(with(source, {"--from", present_end})), IsEmpty());
        EXPECT_THAT(changes(with(source, {"--from", present_end, "--to", present_end})), IsEmpty());
    }
}

TEST_P(EventsCommandTest, FollowsFromThePresentEndAcrossAnOutageAndAnAlter) {
    run("CREATE TABLE t (id INT); INSERT INTO t VALUES (0)");
    demo::Link link(server().port());
    const auto newest_dump = [&] {
        return std::stoi(server().query_value(
            "SELECT COALESCE(MAX(ID), 0) FROM information_schema.PROCESSLIST WHERE COMMAND = 'Binlog Dump'"));
    };
    const int dump_before = newest_dump();
    const ChildProcess follower(
        events_launch({fmt::format("mysql://127.0.0.1:{}", link.port()), "--follow", "--format=json"}));
    const auto has_printed = [&](std::size_t count) {
        return test::wait_until([&] { return changes_in(follower.output()).size() >= count; });
    };
    ASSERT_TRUE(test::wait_until([&] { return newest_dump() > dump_before; })) << follower.errors();
    run("INSERT INTO t VALUES (1)");
    ASSERT_TRUE(has_printed(1));
    link.cut();
    run("ALTER TABLE t CHANGE id n INT; INSERT INTO t VALUES (2)");
    link.heal();
    ASSERT_TRUE(has_printed(3));

    follower.send_signal(SIGINT);
    EXPECT_EQ(follower.wait(), 0);
    EXPECT_THAT(changes_in(follower.output()),
                ElementsAre(R"({"id":1})", "ALTER TABLE t CHANGE id n INT", R"({"n":2})"));
    EXPECT_THAT(follower.errors(), AllOf(HasSubstr("Reconnecting"), HasSubstr("Connected again")));
}

TEST_P(EventsCommandTest, FiltersChangesOrWholeTransactions) {
    run("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u (id INT PRIMARY KEY); INSERT INTO t VALUES (1);"
        "BEGIN; INSERT INTO t VALUES (2), (3); INSERT INTO u VALUES (4); COMMIT");
    const auto gtid = last_gtid();
    run("DELETE FROM t WHERE id = 2; SET binlog_format = STATEMENT; DELETE FROM u LIMIT 1");

    EXPECT_EQ(filtered("row.id = 2"), ids({2, 2}));
    EXPECT_EQ(filtered("row.id = 3", {"--whole-transactions"}), ids({2, 3, 4}));
    EXPECT_EQ(filtered("gtid:" + gtid), ids({2, 3, 4}));
    EXPECT_EQ(filtered("rows > 2 table:t"), ids({2, 3}));
    EXPECT_EQ(filtered("rows = 3 and row.id > 3 or rows = 1 type:insert"), ids({1, 4}));
    EXPECT_THAT(filtered("table:u not type:insert"),
                ElementsAre(HasSubstr("CREATE TABLE u"), "DELETE FROM u LIMIT 1"));
    EXPECT_THAT(filtered("unsafe"), ElementsAre("DELETE FROM u LIMIT 1"));

    const auto log = server().rotate_binlog();
    const auto nameless = events({log, "--filter", "row.id = 2"});
    EXPECT_THAT(nameless.errors, HasSubstr("--schema-from"));
    const auto summary = nlohmann::json::parse(
        home.run({"summary", log, "--filter=table:t type:insert", "--format=json"}).output);
    EXPECT_EQ(summary["transactions"], 2);
    EXPECT_EQ(summary["inserted"], 3);
    EXPECT_EQ(summary["deleted"], 0);

    const auto bytes = read_file(log);
    const auto cut =
        home.run({"events", "-", "--filter", "table:none"}, bytes.substr(0, bytes.rfind("DELETE FROM u")));
    EXPECT_EQ(cut.status, 1);
}

TEST_P(SlowEventsCommandTest, HoldsBackALargeTransactionUntilItsLastRowMatches) {
    std::string rows;
    for (int id = 1; id <= 60; ++id)
        rows += fmt::format("INSERT INTO t VALUES ({}, REPEAT('x', 100000));", id);
    run(fmt::format(
        "CREATE TABLE t (id INT, b LONGTEXT); BEGIN; {0} COMMIT; BEGIN; {0} INSERT INTO t VALUES (99, '');"
        "COMMIT; INSERT INTO t VALUES (100, '')",
        rows));
    EXPECT_EQ(filtered("row.id = 99", {"--whole-transactions"}).size(), 61U);
    EXPECT_THAT(filtered("size > 5MB row.id > 60"), ElementsAre(R"({"id":99,"b":""})"));
}

TEST_P(EventsCommandTest, KeepsTheEndOfASelectedXaTransaction) {
    run("CREATE TABLE t (id INT)");
    for (const auto* id : {"1", "2"})
        run(fmt::format(
            "XA START '{0}'; INSERT INTO t VALUES ({0}); XA END '{0}'; XA PREPARE '{0}'; XA COMMIT '{0}'",
            id));
    const auto text = events({server().url(), "--from", start.text(), "--filter", "row.id = 2"}).output;
    EXPECT_THAT(text, AllOf(HasSubstr("XA COMMIT X'32'"), testing::Not(HasSubstr("X'31'"))));
}

TEST_P(EventsCommandTest, FiltersByTheStatementBehindRowsAlsoIfCompressed) {
    const std::string settings =
        mariadb() ? "binlog_annotate_row_events = ON"
        : is_mysql_8_or_later(GetParam())
            ? "binlog_rows_query_log_events = ON, binlog_transaction_compression = ON"
            : "binlog_rows_query_log_events = ON";
    run("CREATE TABLE t (id INT); SET " + settings +
        "; BEGIN; INSERT INTO t VALUES (1); INSERT INTO t VALUE (2); INSERT INTO t VALUES (3); COMMIT");
    EXPECT_EQ(filtered("sql:'value ('"), ids({2}));
    EXPECT_EQ(filtered("rows = 3 sql:values"), ids({1, 3}));
}

TEST_P(EventsCommandTest, NoFilterHidesAnIncident) {
    run("CREATE TABLE t (b LONGBLOB) ENGINE = MyISAM; SET GLOBAL max_binlog_stmt_cache_size = 65536");
    EXPECT_THROW(run("INSERT INTO t VALUES (REPEAT('a', 99999)), (REPEAT('b', 99999)), (REPEAT('c', 99999))"),
                 mysql::ServerError);
    run("SET GLOBAL max_binlog_stmt_cache_size = DEFAULT");
    for (const auto* filter : {"table:none", "rows > 5", "server_id = 99"})
        EXPECT_THAT(
            events({server().url(), "--from", start.text(), "--format=json", "--filter", filter}).output,
            HasSubstr(R"("type":"incident")"))
            << filter;
}

TEST(EventsUsage, MistakesAreExplainedWithStatus2) {
    const test::Home home;
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"events"}, "SOURCE"},
        {{"events", "a.log", "mysql://127.0.0.1:1"}, "the only SOURCE"},
        {{"events", "a.log", "--from", "0-1-337", "--to", "0-1-336"}, "comes before --from"},
        {{"events", "a.log", "--from", "3e11fa47-71ca-11e1-9e33-c80aa9429562:7", "--to",
          "3e11fa47-71ca-11e1-9e33-c80aa9429562:6"},
         "comes before --from"},
        {{"events", "db1:3306"}, "write mysql://db1:3306"},
        {{"events", "a.log", "--from", "soon"}, "A place is"},
        {{"events", "a.log", "--from", "1h", "--to", "2h"}, "comes before --from"},
        {{"events", "a.log", "--from", "bin.000010:4", "--to", "bin.000009:900"}, "comes before --from"},
        {{"events", "a.log", "--from", ""}, "--from: the value is empty"},
        {{"summary", "a.log", "--to", ""}, "--to: the value is empty"},
        {{"events", "a.log", "--format", "xml"}, "json"},
        {{"summary", "a.log", "--filter", "rows > many"}, "| rows > many\nrelaylens: |        ^^^^\n"},
    };
    for (const auto& [arguments, message] : cases) {
        const auto result = home.run(arguments);
        EXPECT_EQ(result.status, 2) << message;
        EXPECT_THAT(result.errors, HasSubstr(message));
    }
    const auto bare_name = home.run({"events", "db1"});
    EXPECT_EQ(bare_name.status, 1);
    EXPECT_THAT(bare_name.errors, HasSubstr("write mysql://db1"));
}

} // namespace
} // namespace relaylens
