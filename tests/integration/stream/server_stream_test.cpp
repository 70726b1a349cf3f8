#include "models/log/server/server_stream.h"

#include "app/demo/link.h"
#include "models/log/files/locate_in_files.h"
#include "models/log/server/locate.h"
#include "models/log/server/missing_transaction.h"
#include "models/platform/io/files.h"
#include "tests/integration/stream/stream_fixture.h"
#include "tests/support/wait_until.h"

#include <fstream>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;
using demo::Flavour;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Reads a stream, and checks that its bytes are those of the server's files, with no gap and no overlap.
class CheckedStream {
public:
    CheckedStream(const demo::Server& server, const mysql::ConnectionOptions& login, StreamRequest request)
        : server_(server), stream_(login, counting_outages(std::move(request))) {}

    /// Returns false if the stream ended first.
    bool catch_up() {
        const auto end = mysql::binlog_end(*server_.connect());
        while (reached < end) {
            if (!read())
                return false;
        }
        return true;
    }

    bool read() {
        if (!stream_.read(chunk_, {}))
            return false;
        const auto& [file, offset] = chunk_.position;
        if (file == reached.file) {
            EXPECT_EQ(offset, reached.offset);
        } else if (!reached.file.empty()) {
            EXPECT_EQ(reached.offset, std::filesystem::file_size(server_.data_folder() / reached.file));
            EXPECT_EQ(offset, mysql::first_event_offset);
            EXPECT_EQ(std::stoi(file.substr(4)), std::stoi(reached.file.substr(4)) + 1);
        }
        // The server edits a format description as it sends it.
        const auto edited = offset == mysql::first_event_offset ? chunk_.format.size() : 0;
        std::string stored(chunk_.events.size() - edited, 0);
        std::ifstream log(server_.data_folder() / file, std::ios::binary);
        log.seekg(static_cast<std::streamoff>(offset + edited)).read(stored.data(), std::ssize(stored));
        EXPECT_TRUE(stored == chunk_.events.view().substr(edited)) << chunk_.position.text();
        reached = chunk_.end();
        return true;
    }

    void read_to_end() {
        while (read()) {
        }
    }

    LogPosition reached;
    std::atomic<int> connections = 0;
    std::atomic<int> failures = 0;

private:
    StreamRequest counting_outages(StreamRequest request) {
        request.on_state = [this](const StreamState& state) {
            ++(state.phase == StreamState::Phase::Streaming ? connections : failures);
        };
        return request;
    }

    const demo::Server& server_;
    StreamChunk chunk_;
    ServerStream stream_;
};

class ServerStreamTest : public test::StreamFixture {
protected:
    mysql::ConnectionOptions through(const demo::Link& link) const {
        auto login = server().monitor_login();
        login.port = link.port();
        return login;
    }
    LogPosition place_of(const std::string& text) const {
        return locate(server().monitor_login(), parse_place(text, wall_now()), {});
    }
    /// Where the first transaction after `end` starts: MariaDB may log a checkpoint in between.
    LogPosition transaction_after(const LogPosition& end) const {
        for (const auto& row :
             server().query(fmt::format("SHOW BINLOG EVENTS IN '{}' FROM {}", end.file, end.offset)).rows) {
            if (row[2]->starts_with("Gtid") && row[2] != "Gtid_list")
                return {end.file, std::stoul(*row[1])};
        }
        return {};
    }
    void purge_before(const std::string& file) const {
        ASSERT_TRUE(test::wait_until([&] {
            return server().query_value(fmt::format("PURGE BINARY LOGS TO '{}'; SHOW BINARY LOGS", file)) ==
                   file;
        }));
    }
};
RELAYLENS_ON_EACH_FLAVOUR(ServerStreamTest);

class SlowServerStreamTest : public ServerStreamTest {};
RELAYLENS_ON_EACH_FAMILY(SlowServerStreamTest);

TEST_P(ServerStreamTest, ReadsFromTheOldestLogToThePresentEnd) {
    run("CREATE TABLE t (id INT); INSERT INTO t VALUES (1); FLUSH BINARY LOGS; INSERT INTO t VALUES (2)");
    const auto end = mysql::binlog_end(*server().connect());
    CheckedStream stream(server(), server().monitor_login(), {});
    ASSERT_TRUE(stream.read());
    EXPECT_EQ(stream.reached.file, server().binlog_files().front().filename());
    stream.read_to_end();
    EXPECT_GE(stream.reached, end);
}

TEST_P(ServerStreamTest, ResumesInTheMiddleOfAnEventOver16Megabytes) {
    run("CREATE TABLE t (b LONGBLOB); BEGIN; INSERT INTO t VALUES (REPEAT('a', 4500000));"
        "INSERT INTO t VALUES (REPEAT('b', 24000000)); INSERT INTO t VALUES ('c'); COMMIT");
    demo::Link link(server().port());
    link.sever_after(24'000'000); // In the second packet of the large row.
    CheckedStream stream(server(), through(link), {.from = start, .follow = true});
    EXPECT_TRUE(stream.catch_up());
    EXPECT_EQ(stream.connections, 2);
    run("DROP TABLE t; FLUSH BINARY LOGS");
}

TEST_P(ServerStreamTest, ResumesAfterCutsRotationsAndRestarts) {
    run("CREATE TABLE t (id INT)");
    demo::Link link(server().port());
    CheckedStream stream(server(), through(link), {.from = start, .follow = true});
    ASSERT_TRUE(stream.catch_up());
    for (const auto* meanwhile : {"DO 0", "INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS",
                                  "INSERT INTO t VALUES (2); FLUSH BINARY LOGS; FLUSH BINARY LOGS"}) {
        const int before = stream.connections;
        link.cut();
        run(meanwhile);
        link.heal();
        ASSERT_TRUE(test::wait_until([&] { return stream.connections > before; }));
        ASSERT_TRUE(stream.catch_up()) << meanwhile;
    }
    // MySQL takes ten seconds to shut down under a reader, so one version stands for all.
    if (mariadb() || GetParam() == Flavour::Mysql84) {
        server().restart();
        run("INSERT INTO t VALUES (3)");
        ASSERT_TRUE(stream.catch_up());
    }
    server().kill();
    server().start();
    run("INSERT INTO t VALUES (4)");
    ASSERT_TRUE(stream.catch_up());
}

TEST_P(ServerStreamTest, NoticesAnotherServerAtTheAddress) {
    demo::Link link(server().port());
    CheckedStream stream(server(), through(link), {.from = start, .follow = true});
    ASSERT_TRUE(stream.catch_up());
    link.redirect(other_server().port());
    link.cut();
    link.heal();
    EXPECT_THAT([&] { stream.read_to_end(); }, ThrowsMessage<Error>(HasSubstr("Another server now answers")));
}

TEST_P(ServerStreamTest, NoticesThatTheLogWasReset) {
    auto& reset = other_server();
    const auto* command = GetParam() == Flavour::Mysql84 || GetParam() == Flavour::Mysql96
                              ? "RESET BINARY LOGS AND GTIDS"
                              : "RESET MASTER";
    reset.query(fmt::format("{}; CREATE DATABASE one; DROP DATABASE one", command));
    demo::Link link(reset.port());
    CheckedStream stream(reset, through(link), {.follow = true});
    ASSERT_TRUE(stream.catch_up());
    link.cut();
    // MariaDB resets no log that is being read.
    for (const auto& row :
         reset.query("SELECT ID FROM information_schema.PROCESSLIST WHERE COMMAND = 'Binlog Dump'").rows)
        reset.query("KILL " + *row[0]);
    reset.query(fmt::format("{}; CREATE DATABASE two; DROP DATABASE two; CREATE DATABASE three", command));
    link.heal();
    EXPECT_THAT([&] { stream.read_to_end(); }, ThrowsMessage<Error>(HasSubstr("is no longer the one")));
}

TEST_P(ServerStreamTest, GivesUpWhenItsPatienceEnds) {
    demo::Link link(server().port());
    CheckedStream stream(server(), through(link), {.from = start, .follow = true, .patience = 200ms});
    ASSERT_TRUE(stream.catch_up());
    link.cut();
    EXPECT_THAT([&] { stream.read_to_end(); },
                ThrowsMessage<Error>(AllOf(HasSubstr("Gave up"), HasSubstr(start.file))));
}

TEST_P(SlowServerStreamTest, TellsADeadLinkFromAnIdleServer) {
    demo::Link link(server().port());
    auto dead_login = through(link);
    auto idle_login = server().monitor_login();
    dead_login.read_timeout = idle_login.read_timeout = 3s;
    CheckedStream idle(server(), idle_login, {.from = start, .follow = true});
    ASSERT_TRUE(idle.catch_up());
    CheckedStream dead(server(), dead_login, {.from = start, .follow = true});
    ASSERT_TRUE(dead.catch_up());
    link.stall();
    ASSERT_TRUE(test::wait_until([&] { return dead.failures > 0; }));
    link.heal();
    run("CREATE TABLE t (id INT)");
    EXPECT_TRUE(dead.catch_up());
    EXPECT_EQ(idle.failures, 0);
}

TEST_P(ServerStreamTest, StartsShortlyBeforeATimeInALargeFile) {
    if (mariadb() || GetParam() == Flavour::Mysql57)
        GTEST_SKIP() << "it logs no commit times";
    std::string half;
    for (int number = 0; number < 300; ++number)
        half += "INSERT INTO t VALUES (REPEAT('x', 8000));";
    // A time in the first second of a file is sought from the file before.
    run("CREATE TABLE t (b BLOB) ENGINE = BLACKHOLE; DO SLEEP(1);" + half);
    const WallTime between = wall_now();
    const auto wanted = transaction_after(run("INSERT INTO t VALUES ('wanted')"));
    run(half);
    for (const auto* sequel : {"DO 0", "FLUSH BINARY LOGS; INSERT INTO t VALUES ('later')"}) {
        run(sequel);
        const auto found = locate(server().monitor_login(), between, {});
        EXPECT_LE(found, wanted);
        EXPECT_GT(found, (LogPosition{wanted.file, wanted.offset - 40'000}));
        EXPECT_EQ(place_of(found.text()), found);
    }
}

TEST_P(ServerStreamTest, FindsAGtidAPositionAndATimeWithoutOlderLogs) {
    run("CREATE TABLE t (id INT)");
    const auto first = transaction_after(run("INSERT INTO t VALUES (1)"));
    const auto first_gtid = last_gtid();
    run("FLUSH BINARY LOGS");
    const auto second = transaction_after(run("INSERT INTO t VALUES (2)"));
    const auto second_gtid = last_gtid();
    run("DO SLEEP(1.1); INSERT INTO t VALUES (3)");

    EXPECT_EQ(place_of(first_gtid), first);
    EXPECT_EQ(place_of(second_gtid), second);
    EXPECT_EQ(place_of(second.text()), second);
    EXPECT_EQ(place_of(fmt::format("{}:{}", second.file, second.offset + 1)), (LogPosition{second.file, 4}));
    EXPECT_EQ(place_of("now"), (LogPosition{second.file, 4}));
    EXPECT_EQ(place_of("2001-01-01").file, server().binlog_files().front().filename());
    EXPECT_THAT([&] { place_of(second_gtid + "000"); },
                ThrowsMessage<Error>(HasSubstr("has no transaction")));

    const auto files = server().binlog_files();
    const auto file_of = [&](const std::string& text) {
        return files.at(locate(files, parse_place(text, wall_now()))).filename();
    };
    EXPECT_EQ(file_of(first_gtid), first.file);
    EXPECT_EQ(file_of(second_gtid), second.file);
    EXPECT_EQ(file_of("now"), second.file);
    EXPECT_EQ(file_of("2001-01-01"), files.front().filename());

    purge_before(second.file);
    EXPECT_EQ(place_of(second_gtid), second);
    EXPECT_THAT([&] { place_of(first_gtid); }, ThrowsMessage<mysql::LogPurged>(HasSubstr(first_gtid)));
    EXPECT_THAT([&] { CheckedStream(server(), server().monitor_login(), {.from = first}).read(); },
                ThrowsMessage<mysql::LogPurged>(AllOf(HasSubstr(first.file), HasSubstr("purged"))));
}

TEST_P(ServerStreamTest, FindsTheFirstTransactionThatAReplicaLacks) {
    const auto executed = [&]() -> mysql::DumpStart {
        if (mariadb())
            return gtid::MariadbPosition::parse(server().query_value("SELECT @@gtid_binlog_pos"));
        return gtid::GtidSet::parse(server().query_value("SELECT @@global.gtid_executed"));
    };
    const auto first_missing = [&](const mysql::DumpStart& from) {
        return log::first_missing_transaction(server().monitor_login(), from, {});
    };
    const auto long_ago = executed();
    run("CREATE TABLE t (id INT)");
    if (GetParam() == Flavour::Mysql84 || GetParam() == Flavour::Mysql96)
        run("SET gtid_next = 'AUTOMATIC:blue'; INSERT INTO t VALUES (0)");
    const auto behind = executed();
    const auto behind_position = run("FLUSH BINARY LOGS");
    EXPECT_FALSE(first_missing(behind));
    EXPECT_FALSE(first_missing(behind_position));

    const auto before = std::chrono::floor<std::chrono::seconds>(wall_now());
    const auto position = transaction_after(run("INSERT INTO t VALUES (1)"));
    const auto after = wall_now();
    const auto gtid = last_gtid();
    run("INSERT INTO t VALUES (2)");
    for (const auto& from : {behind, mysql::DumpStart(behind_position)}) {
        const auto missing = first_missing(from).value();
        EXPECT_EQ(missing.position, position);
        EXPECT_EQ(binlog::id_text(missing.gtid), gtid);
        EXPECT_EQ(missing.original_commit.has_value(), is_mysql_8_or_later(GetParam()));
        EXPECT_THAT(missing.original_commit.value_or(missing.logged_at),
                    AllOf(testing::Ge(before), testing::Le(after)));
    }
    EXPECT_FALSE(first_missing(executed()));
    purge_before(position.file);
    EXPECT_THROW(first_missing(long_ago), mysql::LogPurged);
}

TEST_P(ServerStreamTest, DatesALongStatementByItsEnd) {
    run("CREATE TABLE t (id INT)");
    const auto began = std::chrono::floor<std::chrono::seconds>(wall_now());
    const auto position = run("SET binlog_format = STATEMENT; INSERT INTO t VALUES (SLEEP(1.1))");
    const auto missing = log::first_missing_transaction(server().monitor_login(), position, {}).value();
    EXPECT_GE(missing.original_commit.value_or(missing.logged_at), began + std::chrono::seconds(1));
}

TEST_P(ServerStreamTest, NamesTheMissingGrant) {
    const auto lister = server().login(server().create_account(schema + "lister", "REPLICATION CLIENT"));
    EXPECT_THAT(
        [&] { CheckedStream(server(), lister, {}).read(); },
        ThrowsMessage<Error>(HasSubstr("GRANT REPLICATION SLAVE ON *.* TO '" + schema + "lister'@'%'")));
    const auto reader = server().login(server().create_account(schema + "reader", "REPLICATION SLAVE"));
    EXPECT_TRUE(CheckedStream(server(), reader, {.from = start}).catch_up());
    EXPECT_THAT([&] { CheckedStream(server(), reader, {.from = PresentEnd()}).read(); },
                ThrowsMessage<Error>(HasSubstr("GRANT REPLICATION CLIENT")));
}

TEST_P(SlowServerStreamTest, SaysThatLogBinIsOff) {
    demo::Sandbox sandbox;
    const auto& silent = sandbox.start({.flavour = GetParam(), .gtids = false, .log_bin = false});
    for (const auto& from : std::vector<StreamStart>{OldestLog(), PresentEnd(), Place(wall_now())}) {
        for (const bool follow : {false, true})
            EXPECT_THAT([&] { CheckedStream(silent, silent.monitor_login(), {from, follow}).read(); },
                        ThrowsMessage<Error>(HasSubstr("log_bin is off")));
    }
}

} // namespace
} // namespace relaylens::log
