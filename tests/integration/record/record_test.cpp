#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/catalogue.h"
#include "models/history/reader.h"
#include "models/history/stream/digest.h"
#include "models/history/stream/stream_recorder.h"
#include "models/log/cache/server_session.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"
#include "models/topology/wording.h"
#include "tests/history/support/story.h"
#include "tests/support/flavours.h"
#include "tests/support/home.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using namespace testing;

class Recording : public TestWithParam<demo::Flavour> {
protected:
    Launch recorder(std::vector<std::string> more = {}) const {
        more.insert(more.begin(),
                    {"record", source.address(), replica.address(), "--interval=100ms", "--history=h.db",
                     "--defaults-file=" + source.monitor_option_file().string()});
        return home.relaylens(std::move(more));
    }

    /// Waits for the newest recorded moment to satisfy `condition`.
    bool records(const std::function<bool(const replication::Snapshot&)>& condition) {
        return wait_until([&] {
            try {
                const history::Reader reader(home / "h.db");
                const auto past =
                    reader.extent().and_then([&](auto all) { return reader.snapshot_at(all.to); });
                newest = past ? past->snapshot : replication::Snapshot();
            } catch (const Error&) {
                return false; // The recorder has yet to create it.
            }
            return newest.servers.size() == 2 && condition(newest);
        });
    }

    static const replication::Channel& channel_in(const replication::Snapshot& snapshot) {
        static const replication::Channel none;
        const auto replica = std::ranges::find_if(
            snapshot.servers, [](const auto& s) { return s.server_id == 2 && !s.channels.empty(); });
        return replica == snapshot.servers.end() ? none : replica->channels.front();
    }

    Home home;
    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers = sandbox.start_all({{GetParam()}, {GetParam()}});
    demo::Server& source = *servers[0];
    demo::Server& replica = *servers[1];
    replication::Snapshot newest;
};

RELAYLENS_ON_EACH_FLAVOUR(Recording);

TEST_P(Recording, KeepsAStallAnErrorAndARestartThroughAKill) {
    demo::Link link(source.port());
    replicate(replica, source, {.through = &link});
    source.query("CREATE DATABASE shop; CREATE TABLE shop.users (email VARCHAR(50) PRIMARY KEY)");
    wait_until_caught_up(replica, source);
    ChildProcess first(recorder({"--prometheus-file=m.prom"}));
    ASSERT_TRUE(records([](const auto& s) { return channel_in(s).lag.value == 0s; })) << first.errors();
    EXPECT_EQ(newest.find(channel_in(newest).source.value())->address, source.address());

    link.stall();
    source.query("INSERT INTO shop.users VALUES ('bob')");
    ASSERT_TRUE(
        records([](const auto& s) { return channel_in(s).lag.value > 2s && channel_in(s).diagnosis; }));
    const auto stalled = newest;
    EXPECT_THAT(run_process(recorder()),
                FieldsAre(1, "", HasSubstr(fmt::format("Another Relaylens (process {})", first.id()))));
    EXPECT_THAT(read_file(home / "m.prom"),
                AllOf(HasSubstr("\nrelaylens_lag_seconds{"), HasSubstr("\nrelaylens_history_recording 1\n")));
    link.heal();

    const std::string insert = fmt::format("INSERT INTO shop.users VALUES ('{}')", secret_value);
    replica.query("SET sql_log_bin = 0; " + insert);
    source.query("SET binlog_format = 'STATEMENT'; " + insert);
    source.query("SET GLOBAL binlog_format = 'MIXED'");
    const std::string gtids = source.query_value(
        GetParam() == demo::Flavour::Mariadb ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed");
    const auto source_in = [](const auto& s) { return *s.find(channel_in(s).source.value())->status; };
    ASSERT_TRUE(records([&](const auto& s) { return replication::executed_gtids(source_in(s)) == gtids; }));
    ASSERT_TRUE(records([&](const auto& s) {
        return std::ranges::contains(s.findings, replication::code_named("applier-error"),
                                     &replication::Finding::code);
    }));
    EXPECT_EQ(channel_in(newest).status.applier_error.code,
              std::stoul(replica_status(replica, "Last_SQL_Errno")));
    ASSERT_TRUE(records([&](const auto& s) { return source_in(s).settings->binlog_format == "MIXED"; }));
    first.send_signal(SIGKILL);
    first.wait();
    EXPECT_THAT(read_file(home / "h.db") + read_file(home / "h.db-wal"), Not(HasSubstr(secret_value)));

    // Straight from what the kill left behind.
    ASSERT_THAT(home.run({"report", "--history=h.db", "--output=lag.csv"}),
                FieldsAre(0, StartsWith("Wrote "), ""));
    EXPECT_THAT(read_file(home / "lag.csv"),
                HasSubstr(fmt::format("{},{},,{},", format_iso(stalled.time), replica.address(),
                                      to_seconds(*channel_in(stalled).lag.value))));

    replica.restart();
    ChildProcess second(recorder());
    ASSERT_TRUE(records([&](const auto& s) {
        return s.time > stalled.time &&
               !history::Reader(home / "h.db").changes({stalled.time, s.time + 1s}).restarts.empty();
    }));
    second.send_signal(SIGTERM);
    EXPECT_EQ(second.wait(), 0) << second.errors();
    EXPECT_EQ(ask(home / "h.db", "PRAGMA integrity_check; SELECT count(*) FROM servers"), "ok\n2");

    ASSERT_EQ(home.run({"report", "--history=h.db", "--objective=1s", "--output=lag.json"}).status, 0);
    const auto report = nlohmann::json::parse(read_file(home / "lag.json"));
    EXPECT_GT(report["replicas"][0]["peak"]["lag_seconds"], 2);
    EXPECT_TRUE(std::ranges::any_of(report["incidents"],
                                    [](const auto& one) { return one["diagnosis"].is_object(); }));
    EXPECT_EQ(report["restarts"][0]["server"], replica.address());
    EXPECT_EQ(report["settings_changed"][0]["after"], "MIXED");
}

TEST_P(Recording, KeepsWhatAStreamSawWithoutItsValues) {
    log::ServerSession server(source.root_login(), log::CaptureCache(home / "cache"));
    server.session().resume();
    ASSERT_TRUE(wait_until([&] { return !server.holdings().index->has_dropped({}); }));
    Fleet fleet(1);
    history::Recorder recorder(home / "h.db");
    recorder.record(fleet.snapshot);
    const history::StreamRecorder stream(recorder, server.holdings().index, fleet.server(1).identity);

    source.query(
        fmt::format("CREATE DATABASE shop; CREATE TABLE shop.small (id INT, email VARCHAR(50) DEFAULT '{}');"
                    "CREATE TABLE shop.big (id INT); INSERT INTO shop.small (id) VALUES (0), (1), (2), (3), "
                    "(4), (5), (6), (7), (8), (9)",
                    secret_value));
    const std::string large = source.query_value(
        fmt::format("BEGIN; INSERT INTO shop.big SELECT 1 FROM shop.small a, shop.small b, shop.small c, "
                    "shop.small d, shop.small e;"
                    "UPDATE shop.small SET id = id + 10 WHERE id < 3; DELETE FROM shop.small WHERE id = 9; "
                    "COMMIT; SELECT {}",
                    GetParam() == demo::Flavour::Mariadb
                        ? "@@last_gtid"
                        : "CONCAT(@@server_uuid, ':', SUBSTRING_INDEX(@@global.gtid_executed, '-', -1))"));
    ASSERT_TRUE(wait_until([&] {
        recorder.flush();
        return ask(home / "h.db", "SELECT count(*) FROM transactions WHERE kind = 'large'") == "1";
    }));

    EXPECT_EQ(ask(home / "h.db", "SELECT gtid, tables, row_count FROM transactions WHERE kind = 'large'"),
              large + "|shop.big\nshop.small|100004");
    EXPECT_EQ(
        ask(home / "h.db", "SELECT statement FROM transactions WHERE kind = 'ddl' AND tables = 'shop.small'"),
        "CREATE TABLE shop.small (id INT, email VARCHAR(?) DEFAULT ?)");

    // A cache that is opened again passes all that it holds once more.
    const std::string notable = ask(home / "h.db", "SELECT count(*) FROM transactions");
    history::StreamActivity again = history::Digest(server.holdings().index).read_on();
    again.identity = fleet.server(1).identity;
    recorder.record(std::move(again));
    recorder.flush();
    EXPECT_EQ(ask(home / "h.db", "SELECT count(*) FROM transactions"), notable);
    EXPECT_EQ(ask(home / "h.db", "SELECT table_name, sum(transactions), sum(inserted), sum(updated), "
                                 "sum(deleted) FROM table_writes "
                                 "WHERE schema_name = 'shop' AND table_name != '' GROUP BY 1"),
              "big|2|100000|0|0\nsmall|3|10|3|1");
}

class WithoutServers : public Test {
protected:
    static auto fails(int status, const std::string& reason) {
        return FieldsAre(status, _, HasSubstr(reason));
    }

    Home home;
    ReservedPort closed;
    std::string nobody = fmt::format("127.0.0.1:{}", closed.number());
};

TEST_F(WithoutServers, ReportReadsTheDefaultHistoryOfTheLastDay) {
    home.move_in();
    record_story(user_folder(UserFolder::Data) / "history.db", wall_now() - 23h);
    EXPECT_THAT(home.run({"report", "-o", "a.csv"}), FieldsAre(0, "Wrote 300 rows to a.csv.\n", ""));
    EXPECT_THAT(home.run({"report", "-o", "a.HTML", "--replica", "db3", "--from", "2d"}),
                FieldsAre(0, HasSubstr("1 replica and 1 incident"), ""));
    EXPECT_THAT(home.run({"report", "-o", "a.csv", "--from", "1h"}), fails(1, "No lag was recorded"));
}

TEST_F(WithoutServers, ReportNamesEachMistake) {
    record_story(home / "h.json");
    EXPECT_THAT(home.run({"report"}), fails(2, "--output"));
    EXPECT_THAT(home.run({"report", "-o", "a.pdf"}), fails(2, ".csv, .json or .html"));
    EXPECT_THAT(home.run({"report", "-o", "a.csv", "--from", "01/02/2027"}), fails(2, "year first"));
    EXPECT_THAT(home.run({"report", "-o", "a.csv", "--from", "1h", "--to", "2h"}),
                fails(2, "start before it ends"));
    EXPECT_THAT(home.run({"report", "-o", "./h.json", "--history", "h.json"}),
                fails(2, "the history itself"));
    EXPECT_THAT(home.run({"report", "-o", "a.csv", "--history", "none.db"}),
                fails(1, "none.db: No such file"));
    EXPECT_THAT(home.run({"report", "-o", "a.csv"}), fails(1, "Nothing has been recorded yet"));
    EXPECT_THAT(home.run({"report", "-o", "none/a.csv", "--history", "h.json"}),
                fails(1, "Cannot write none/a.csv"));
    EXPECT_FALSE(std::filesystem::exists(home / "none.db") || std::filesystem::exists(home / "a.csv"));
}

TEST_F(WithoutServers, RecordFeedsPrometheusEvenIfItsHistoryIsUnfit) {
    replace_file(home / "h.db", "my notes");
    EXPECT_THAT(home.run({"record", nobody, "--history=h.db"}), fails(1, "not a Relaylens history"));
    EXPECT_THAT(home.run({"record", nobody, "--history=h.db", "--prometheus-file=h.db"}),
                fails(2, "the history itself"));
    EXPECT_THAT(home.run({"record", nobody, "--keep-samples=1s"}), fails(2, "at least 1h"));

    ChildProcess recorder(
        home.relaylens({"record", nobody, "--history=h.db", "--prometheus-file=m.prom", "--interval=50ms"}));
    ASSERT_TRUE(wait_until([&] { return std::filesystem::exists(home / "m.prom"); }));
    recorder.send_signal(SIGINT);
    EXPECT_EQ(recorder.wait(), 1);
    EXPECT_THAT(recorder.errors(), HasSubstr("not a Relaylens history"));
    EXPECT_THAT(read_file(home / "m.prom"), HasSubstr("\nrelaylens_history_recording 0\n"));
    EXPECT_EQ(read_file(home / "h.db"), "my notes");
}

} // namespace
} // namespace relaylens::test
