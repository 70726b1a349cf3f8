#include "tests/integration/decoder/real_logs.h"

#include "app/demo/replication.h"
#include "models/base/text.h"
#include "models/binlog/event_description.h"
#include "models/binlog/event_fields.h"
#include "models/log/browse/workload_summary.h"
#include "models/log/files/file_source.h"
#include "models/log/index/log_session.h"
#include "models/platform/io/sockets.h"
#include "models/report/changes/json_changes.h"
#include "models/report/changes/text_changes.h"
#include "tests/support/logs/logs.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <random>
#include <ranges>
#include <set>

namespace relaylens::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

Decoded decode_copy(const std::filesystem::path& path, std::string_view bytes,
                    const std::unique_ptr<log::ChangeWriter>& writer = report::json_change_writer()) {
    std::filesystem::remove(path); // Truncating a file makes ext4 flush it.
    std::ofstream(path, std::ios::binary) << bytes;
    return decode_with(*writer, {path});
}

TEST_P(RealLogs, EventsAreThoseThatTheServerListsAndFieldsCoverThem) {
    const std::string log = read_file(varied_log());
    std::map<std::uint64_t, std::pair<std::string, std::string>> listed;
    for (const auto& row :
         server().query(fmt::format("SHOW BINLOG EVENTS IN '{}'", varied_log().filename().native())).rows)
        listed[std::stoull(*row[1])] = {*row[2], row[5].value_or("")}; // After those inside a payload.
    const auto events = events_in(log);
    ASSERT_EQ(events.size(), listed.size());
    const auto format = binlog::parse_format(events[0].bytes);
    for (const binlog::Event& event : events) {
        const auto& [name, info] = listed.at(event.position);
        SCOPED_TRACE(name);
        EXPECT_EQ(event_name(event.type()), name);
        if (is_gtid(event.type()) || is_query(event.type()) || name == "Intvar" || name == "RAND") {
            EXPECT_THAT(info, HasSubstr(describe(event, format)));
        }
        const char* covered = event.bytes.begin();
        for (const auto& field : fields_of(event, format)) {
            EXPECT_NE(field.name, "Unreadable") << field.text;
            EXPECT_EQ(field.bytes.begin(), std::exchange(covered, field.bytes.end())) << field.name;
        }
        EXPECT_EQ(covered, event.bytes.end());
    }
}

TEST_P(RealLogs, RowsAreCountedAsMysqlbinlogPrintsThem) {
    const auto peer = run_process(server().client("mysqlbinlog", {"-v", varied_log()}));
    ASSERT_EQ(peer.status, 0) << peer.errors;
    const auto summary = json::parse(home_.run({"summary", varied_log(), "--format", "json"}).output);
    const auto events = json_events(varied_log());
    for (const auto& [verb, type, total] : {std::tuple("### INSERT", "insert", "inserted"),
                                            {"### UPDATE", "update", "updated"},
                                            {"### DELETE", "delete", "deleted"}}) {
        const auto printed = std::ranges::count_if(split(peer.output, '\n'),
                                                   [&](auto line) { return line.starts_with(verb); });
        EXPECT_GT(printed, 0);
        EXPECT_EQ(summary[total], printed);
        EXPECT_EQ(summary["tables"][0].value(total, 0) + summary["tables"][1].value(total, 0), printed);
        EXPECT_EQ(std::ranges::count_if(events, [&](const json& line) { return line["type"] == type; }),
                  printed);
    }
    EXPECT_EQ(summary["bytes"], file_size(varied_log()));
    std::set<std::string> gtids;
    for (const json& line : events)
        gtids.insert(line["gtid"]);
    EXPECT_EQ(summary["transactions"], gtids.size());

    const auto deletes = json::parse(
        home_.run({"summary", varied_log(), "--format", "json", "--filter", "type:delete"}).output);
    EXPECT_EQ(std::tuple(deletes["inserted"], deletes["updated"], deletes["deleted"]),
              std::tuple(0, 0, summary["deleted"]));
    EXPECT_THAT(home_.run({"summary", varied_log()}).output,
                AllOf(HasSubstr("shop.varied"), HasSubstr("1 statement in statement format")));
}

TEST_P(RealLogs, ASummaryRanksWhatWasDoneAcrossBlocks) {
    // The second transaction spans several blocks, which different lanes read.
    const auto log = log_of(R"(
        CREATE TABLE ranked (id INT PRIMARY KEY, text MEDIUMTEXT);
        BEGIN; INSERT INTO ranked VALUES (1, ''), (2, ''); DO SLEEP(2);
        UPDATE ranked SET text = REPEAT('a', 300000) WHERE id = 2;
        UPDATE ranked SET text = REPEAT('b', 300000) WHERE id = 2; COMMIT;
        SET binlog_format = STATEMENT; DELETE FROM ranked LIMIT 1)");
    const auto summary =
        json::parse(home_
                        .run({"summary", log, "--format", "json", "--schema-from", server().url(),
                              "--defaults-file", server().root_option_file()})
                        .output);
    EXPECT_EQ(summary["hot_rows"],
              R"([{"schema": "shop", "table": "ranked", "key": "row.id = 2", "changes": 3}])"_json);
    EXPECT_EQ(summary["transactions_with"], R"({"rows": 1, "statements": 1, "ddl": 1})"_json);
    const ReservedPort closed;
    const auto without_keys = home_.run({"summary", log, "--format", "json", "--schema-from",
                                         "mysql://127.0.0.1:" + std::to_string(closed.number())});
    EXPECT_EQ(without_keys.status, 0);
    EXPECT_EQ(json::parse(without_keys.output)["largest"], summary["largest"]);
    EXPECT_THAT(without_keys.errors, HasSubstr("No column names"));
    EXPECT_EQ(summary["longest"].at(0), summary["largest"].at(0));
    EXPECT_EQ(summary["largest"][0]["rows"], 4);
    EXPECT_EQ(summary["bytes_per_row"], summary["largest"][0]["bytes"].get<double>() / 4);
    EXPECT_THAT(summary["latest_ddl"].at(0)["sql"].get<std::string>(), HasSubstr("CREATE TABLE ranked"));
    EXPECT_EQ(summary["latest_unsafe"].at(0)["unsafe"], json::array({"limit"}));
    int transactions = 0;
    for (const json& bin : summary["timeline"])
        transactions += bin["transactions"].get<int>();
    EXPECT_EQ(transactions, 3);

    const auto session = log::browse_files({log});
    ASSERT_TRUE(wait_until([&] { return session->index()->bounds().size() == 3; }));
    const log::IndexedTransaction indexed = session->index()->find(log::TransactionNumber{1}).value();
    EXPECT_EQ(std::tuple(indexed.record.inserted, indexed.record.updated, indexed.shape->changes.size()),
              std::tuple(2, 2, 2));
    EXPECT_TRUE(indexed.record.took_long());
    const auto next =
        server().query(fmt::format("SHOW BINLOG EVENTS IN '{}' FROM {} LIMIT 1", log.filename().native(),
                                   indexed.place().position + indexed.record.size));
    EXPECT_EQ(next.rows.at(0)[2], "Gtid");
}

TEST_P(RealLogs, StatementsComeWithWhatTheyNeedToRunAgain) {
    const auto events =
        json_events(log_of(R"(
        CREATE TABLE context (id INT AUTO_INCREMENT PRIMARY KEY, word TEXT) AUTO_INCREMENT = 41;
        SET binlog_format = STATEMENT, @n = 18446744073709551615, @i = -7, @r = 1.5e0, @d = -0.25, @nil = NULL,
            @s = CONVERT('é' USING latin1);
        INSERT INTO context (word) VALUES (CONCAT_WS(',', @n, @i, @r, @d, @nil, HEX(@s)));
        SET NAMES latin1;)"
                           "DELETE FROM context WHERE word = '\xe9' OR id = LAST_INSERT_ID() LIMIT 1"));
    ASSERT_EQ(events.size(), 3);
    EXPECT_EQ(events[0]["type"], "ddl");
    EXPECT_EQ(events[1]["insert_id"], 41);
    EXPECT_EQ(events[1]["variables"], json::parse(R"({"n": "18446744073709551615", "i": "-7", "r": "1.5e0",
                                                      "d": "-0.25", "nil": "NULL", "s": "_latin1 X'e9'"})"));
    EXPECT_THAT(events[2]["sql"].get<std::string>(), HasSubstr("word = 'é'"));
    EXPECT_EQ(std::tuple(events[2]["schema"], events[2]["last_insert_id"]), std::tuple("shop", 41));
    EXPECT_EQ(events[2]["unsafe"], json::array({"limit"}));
}

TEST_P(RealLogs, TextShowsOnlyWhatChanged) {
    const auto log = log_of(R"(
        CREATE TABLE orders (id INT PRIMARY KEY, status VARCHAR(9), note VARCHAR(20));
        INSERT INTO orders VALUES (7, 'open', 'untouched');
        UPDATE orders SET status = 'paid';
        SET binlog_row_image = MINIMAL;
        UPDATE orders SET status = NULL;
        XA START 'y'; DELETE FROM orders; XA END 'y'; XA PREPARE 'y'; XA ROLLBACK 'y')");
    EXPECT_THAT(
        home_.run({"events", log}).output,
        AllOf(HasSubstr("  INSERT shop.orders  (no names in the log)\n    @1=7, @2='open', @3='untouched'\n"),
              HasSubstr("  UPDATE shop.orders\n    @1=7, @2: 'open' → 'paid'\n"),
              HasSubstr("\n    @1=7, @2 → NULL\n"), HasSubstr("  XA PREPARE X'79',X'',1\n  ! Prepared only"),
              HasSubstr("  XA ROLLBACK X'79',X'',1\n")));
}

TEST_P(RealLogs, MariadbsOldTimesWithFractionsNeedTheSchema) {
    if (!mariadb())
        GTEST_SKIP() << "only MariaDB has them";
    // Not the shared server, all of whose logs another test reads.
    auto& own = sandbox().start({.flavour = GetParam(), .options = {"--mysql56-temporal-format=OFF"}});
    own.query("CREATE DATABASE old; CREATE TABLE old.times (at TIME(6), word VARCHAR(9));"
              "INSERT INTO old.times VALUES ('-12:34:56.789012', 'one')");
    const auto log = own.rotate_binlog();
    // This one takes as many bytes as without a fraction.
    own.query(
        "CREATE TABLE old.days (at DATETIME(6)); INSERT INTO old.days VALUES ('2020-01-02 03:04:05.6')");
    EXPECT_THAT(home_.run({"events", own.rotate_binlog()}),
                testing::FieldsAre(1, testing::Not(HasSubstr("@1=")), HasSubstr("--schema-from")));
    EXPECT_THAT(home_.run({"events", log}),
                testing::FieldsAre(1, testing::Not(HasSubstr("@1=")), HasSubstr("--schema-from")));
    EXPECT_THAT(
        home_.run({"events", log, "--schema-from", own.address(), "--defaults-file", own.root_option_file()})
            .output,
        HasSubstr("at='-12:34:56.789012', word='one'"));
    own.kill();
}

TEST_P(RealLogs, ARowOfDefaultsCountsInAMinimalImage) {
    const auto events = json_events(log_of(R"(
        CREATE TABLE defaults (id INT PRIMARY KEY DEFAULT 5, n INT DEFAULT 6);
        SET binlog_row_image = MINIMAL;
        INSERT INTO defaults VALUES ())"));
    ASSERT_EQ(events.size(), 2);
    EXPECT_EQ(events[1]["type"], "insert");
    EXPECT_EQ(events[1]["after"].value("@1", 5), 5);
}

TEST_P(RealLogs, RelayLogsGiveTheSourcesChangesEvenWhereTransactionsSpanFiles) {
    auto& replica = sandbox().start(
        {.flavour = GetParam(),
         .options = {"--max-relay-log-size=4096", "--relay-log-purge=OFF", "--binlog-checksum=NONE"}});
    const auto& log = varied_log();
    server().query(fmt::format("PURGE BINARY LOGS TO '{}'", log.filename().native()));
    replica.query("SET sql_log_bin = OFF; CREATE DATABASE shop");
    replicate(replica, server(), {.by_position = true, .delay = std::chrono::hours(1)});
    ASSERT_TRUE(wait_until([&] {
        return replica_status(replica, "Source_Log_File") == server().binlog_files().back().filename();
    }));
    const auto changes = [&](const std::filesystem::path& logs) {
        auto lines = json_events(logs);
        for (json& line : lines)
            line.erase("file"), line.erase("position");
        return lines;
    };
    EXPECT_EQ(changes(replica.data_folder() / "relay.index"), changes(server().data_folder() / "bin.index"));
    replica.kill();
}

TEST_P(RealLogs, AnEventOver16MegabytesIsWhole) {
    const std::string compress =
        is_mysql_8_or_later(GetParam()) ? "SET binlog_transaction_compression = ON;" : "";
    const auto log = log_of("CREATE TABLE large (word LONGTEXT CHARACTER SET ascii) ENGINE = MyISAM;"
                            "INSERT INTO large VALUES (REPEAT('ab', 9 << 20));" +
                            compress +
                            "CREATE TABLE packed LIKE large; ALTER TABLE packed ENGINE = InnoDB;"
                            "INSERT INTO packed VALUES ('first'), (REPEAT('ab', 9 << 20)), ('last')");
    const auto output = home_.run({"events", log, "--format", "json"}).output;
    std::vector<std::size_t> sizes;
    for (const auto line : split(output, '\n')) {
        if (const auto value = line.find(R"({"@1":")"); value != line.npos)
            sizes.push_back(line.size() - value - std::string_view(R"({"@1":""}})").size());
    }
    EXPECT_THAT(sizes, testing::ElementsAre(18 << 20, 5, 18 << 20, 4));
}

TEST_P(RealLogs, ACutLogYieldsWhatIsWholeAndNamesThePlace) {
    std::string log = read_file(varied_log());
    const auto events = events_in(log);
    const std::string whole = decode_copy(home_ / "cut", log).output;
    for (const binlog::Event& event : events | std::views::drop(1)) {
        SCOPED_TRACE(event.position);
        log[binlog::file_magic.size() + 17] = 0;
        const std::string before = decode_copy(home_ / "cut", log.substr(0, event.position)).output;
        ASSERT_TRUE(whole.starts_with(before));
        for (const std::size_t kept : {std::size_t{1}, binlog::header_size, event.bytes.size() - 1}) {
            log[binlog::file_magic.size() + 17] = 0;
            EXPECT_THAT(decode_copy(home_ / "cut", log.substr(0, event.position + kept)),
                        testing::FieldsAre(
                            before, HasSubstr(fmt::format("cut, offset {}: the file is cut", event.position)),
                            false));
            log[binlog::file_magic.size() + 17] = binlog::event_flag::in_use;
            EXPECT_THAT(decode_copy(home_ / "cut", log.substr(0, event.position + kept)),
                        testing::FieldsAre(before, "", testing::_));
        }
    }
    EXPECT_EQ(decode_copy(home_ / "cut", log.substr(0, events.back().position)).output, whole);
}

TEST_P(RealLogs, AFlippedBitIsFoundInItsEvent) {
    const std::string log = read_file(varied_log());
    const std::string whole = decode_copy(home_ / "flipped", log).output;
    std::mt19937 random(1);
    for (const binlog::Event& event : events_in(log)) {
        const std::size_t step = event.position == 4 ? 1 : 23;
        for (std::size_t offset = random() % step; offset < event.bytes.size(); offset += step) {
            std::string damaged = log;
            char& byte = damaged[event.position + offset];
            byte = static_cast<char>(byte ^ 2 << random() % 7); // The lowest may be the in-use flag.
            const auto decoded = decode_copy(home_ / "flipped", damaged);
            ASSERT_THAT(decoded.fault, HasSubstr(fmt::format("flipped, offset {}: ", event.position)))
                << offset;
            ASSERT_TRUE(whole.starts_with(decoded.output));
        }
    }
}

/// Most telling with RELAYLENS_PRESET=debug. Anything but an Error would fail the test.
TEST_P(RealLogs, DamageBehindARightChecksumGivesWholeLinesOrAFault) {
    const std::string log = read_file(varied_log());
    const auto events = events_in(log);
    const auto format = binlog::parse_format(events[0].bytes);
    const std::string whole = decode_copy(home_ / "damaged", log).output;
    static std::mt19937 random(2); // --gtest_repeat goes on to new damage.
    for (int round = 0; round < 400; ++round) {
        const binlog::Event& event = events[random() % events.size()];
        std::string damaged = log;
        for (auto bytes = 1 + random() % 3; bytes > 0; --bytes) {
            const auto offset = random() % 8 == 0 ? 4 : binlog::header_size + random() % event.body.size();
            damaged[event.position + offset] =
                static_cast<char>(random() % 2 == 0 ? random() : random() % 3 - 1);
        }
        mend_checksum(damaged, event);
        const auto decoded = decode_copy(home_ / "damaged", damaged);
        ASSERT_THAT(decoded.fault, testing::AnyOf("", HasSubstr("damaged, offset ")));
        for (const auto line : split(decoded.output, '\n'))
            ASSERT_TRUE(whole.contains(line) || json::accept(line)) << line;
        decode_with(*report::text_change_writer(false), {home_ / "damaged"});
        log::summarize(*log::open_files({home_ / "damaged"}), nullptr, {}, {});
        EXPECT_FALSE(
            fields_of(event_at(std::string_view(damaged).substr(event.position), 0, format), format).empty());
    }
}

TEST_P(RealLogs, FollowingAFileGoesOnIntoTheNext) {
    log_of("CREATE TABLE followed (word TEXT)");
    const ChildProcess follower(home_.relaylens({"events", server().binlog_files().back(), "--follow"}));
    for (const char* word : {"before", "after"}) {
        server().query(fmt::format("INSERT INTO shop.followed VALUES ('{}')", word));
        ASSERT_TRUE(wait_until([&] { return follower.output().contains(word); })) << follower.errors();
        server().rotate_binlog();
    }
    follower.send_signal(SIGINT);
    EXPECT_EQ(follower.wait(), 0);
}

RELAYLENS_ON_EACH_FLAVOUR(RealLogs);

} // namespace
} // namespace relaylens::test
