#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/findings/catalogue.h"
#include "models/findings/diagnosis.h"
#include "models/platform/io/sockets.h"
#include "models/report/words/words.h"
#include "models/trace/reach/delays.h"
#include "models/trace/why/workers_outlook.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/snapshot_waiter.h"
#include "tests/support/words/worded.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

namespace relaylens::trace {
namespace {

using namespace std::chrono_literals;
using namespace testing;
using Kind = Question::Kind;

/// A source and its replica, watched. Each test takes one pair through all its steps.
class Answers : public TestWithParam<demo::Flavour> {
protected:
    bool mariadb() const { return GetParam() == demo::Flavour::Mariadb; }

    void start(bool by_position) {
        const demo::ServerSpec spec{.flavour = GetParam(), .gtids = !by_position};
        const auto servers = sandbox_.start_all({spec, spec});
        source_ = servers[0];
        replica_ = servers[1];
        if (mariadb() && !by_position)
            replica_->query("SET GLOBAL slave_parallel_threads = 2");
        demo::replicate(*replica_, *source_, {.by_position = by_position});
        source_->query(R"(CREATE DATABASE s CHARACTER SET utf8mb4; USE s;
            CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(40), note VARCHAR(40), UNIQUE KEY mail (email));
            CREATE TABLE log (n INT PRIMARY KEY);
            CREATE TABLE loose (a INT, b VARCHAR(9));
            INSERT INTO t VALUES (1, 'a@x', 'it''s ü'), (2, 'b@x', NULL), (3, 'c@x', '');
            INSERT INTO loose VALUES (1, 'one'))");
        demo::wait_until_caught_up(*replica_, *source_);
        guard_replica(true);
        watch_.emplace(servers);
    }

    void guard_replica(bool guarded) {
        if (!mariadb())
            replica_->query(fmt::format("SET GLOBAL super_read_only = {:d}", guarded));
    }

    void write_on_replica(const std::string& sql, bool logged) {
        guard_replica(false);
        replica_->query(fmt::format("SET sql_log_bin = {:d}; {}", logged, sql));
        guard_replica(true);
    }

    Inquiry inquiry_at(Kind kind, const monitor::SnapshotPtr& snapshot) {
        return {{kind, test::server_in(*snapshot, *replica_).key},
                snapshot,
                snapshot,
                [this](replication::ServerKey key) {
                    return watch_->monitor().definition(key).transform(
                        [](const auto& server) { return server.connection; });
                }};
    }

    Inquiry inquiry_once(Kind kind, const std::string& code) {
        return inquiry_at(kind, watch_->until([&](const replication::Snapshot& snapshot) {
            return std::ranges::contains(snapshot.findings, replication::code_named(code),
                                         &replication::Finding::code);
        }));
    }

    Answer why_stopped() { return full_answer(inquiry_once(Kind::Stopped, "applier-error"), {}); }

    /// With the server's own client, as the user would.
    void run(const Repair& repair) {
        ASSERT_THAT(repair.sql(), Not(IsEmpty())) << report::consequence_of(repair);
        const auto* server =
            repair.run_on == test::server_in(*watch_->next(), *source_).key ? source_ : replica_;
        const auto client = run_process(server->client("mysql", {"-e", repair.sql()}));
        ASSERT_EQ(client.status, 0) << repair.sql() << client.errors;
    }

    static std::vector<mysql::Row> data_of(const demo::Server& server) {
        return server
            .query("SELECT id, email, note FROM s.t UNION ALL SELECT n, 'log', '' FROM s.log "
                   "UNION ALL SELECT a, 'loose', b FROM s.loose ORDER BY 1, 2")
            .rows;
    }

    void expect_all_well() {
        demo::wait_until_caught_up(*replica_, *source_);
        // That the replica has taken writes is remembered for a while.
        watch_->until([](const replication::Snapshot& snapshot) {
            return snapshot.settled && std::ranges::all_of(snapshot.findings, [](const auto& finding) {
                       return finding.code.name == "multiple-writers";
                   });
        });
        EXPECT_EQ(data_of(*replica_), data_of(*source_));
        if (!mariadb()) {
            EXPECT_EQ(replica_->query_value("SELECT @@super_read_only"), "1");
        }
    }

    static const Change& opened_change(const Answer& answer) {
        return answer.transactions.at(0).changes.at(answer.first_change);
    }

    void duplicates_are_deleted() {
        write_on_replica("INSERT INTO s.t VALUES (11, 'mine@x', 'mine'), (13, NULL, 'mine too')", false);
        source_->query(
            "INSERT INTO s.log VALUES (1); BEGIN; INSERT INTO s.log VALUES (2); "
            "INSERT INTO s.t VALUES (10, 'j@x', ''), (11, 'k@x', ''), (12, 'l@x', ''), (13, 'm@x', ''); "
            "UPDATE s.t SET note = 'later' WHERE id = 10; COMMIT");
        Inquiry inquiry = inquiry_once(Kind::Stopped, "applier-error");
        const Answer answer = full_answer(inquiry, {});
        ASSERT_EQ(answer.problem, "");
        EXPECT_EQ(answer.sentence, "db2 already has a row in s.t with id = 11.");
        EXPECT_EQ(opened_change(answer).fields.at(2).on_replica, "mine");
        EXPECT_EQ(opened_change(answer).number, 2U);
        EXPECT_THAT(
            report::consequence_of(answer.repairs.at(1)),
            HasSubstr("4 rows inserted into s.t, 1 row inserted into s.log and 1 row updated in s.t"));
        expect_stage(answer, inquiry, Stage::Received);
        lacking_grants_are_said(inquiry);
        run(answer.repairs.front());
        expect_all_well();
        expect_stage(answer, inquiry_at(Kind::Stopped, watch_->next()), Stage::Applied);
    }

    void expect_stage(const Answer& answer, const Inquiry& inquiry, Stage stage) {
        const Excerpt& excerpt = answer.transactions.at(0);
        const TransactionPlace sighting{
            excerpt.head.gtid.id, answer.lead->server, {excerpt.head.file, excerpt.end_position}};
        EXPECT_THAT(reach_of(sighting, *inquiry.live),
                    ElementsAre(testing::Field(&Arrival::stage, Stage::Wrote),
                                testing::Field(&Arrival::stage, stage)));
    }

    void lacking_grants_are_said(Inquiry inquiry) {
        const auto log_in_with = [&](const char* user, const char* privileges) {
            guard_replica(false);
            const auto on_source = source_->login(source_->create_account(user, privileges));
            const auto on_replica = replica_->login(replica_->create_account(user, privileges));
            guard_replica(true);
            inquiry.logins = [=, replica = inquiry.question.server](replication::ServerKey key) {
                return key == replica ? on_replica : on_source;
            };
        };
        log_in_with("blind", "REPLICATION CLIENT");
        EXPECT_THAT(full_answer(inquiry, {}).problem, HasSubstr("GRANT REPLICATION SLAVE"));

        log_in_with("no_select", "REPLICATION CLIENT, REPLICATION SLAVE");
        const Answer answer = full_answer(inquiry, {});
        ASSERT_EQ(answer.problem, "");
        EXPECT_THAT(opened_change(answer).subject, StartsWith("@1 = 11"));
        EXPECT_THAT(answer.sentence,
                    MatchesRegex("db2 already has a row in s.t with '11' for the key .*PRIMARY."));
        EXPECT_THAT(answer.evidence, Contains(HasSubstr("GRANT SELECT ON `s`.* TO 'no_select'")).Times(1));
        EXPECT_THAT(answer.repairs.front().sql(), Not(HasSubstr("DELETE")));
    }

    void a_duplicate_of_a_second_key_is_deleted() {
        write_on_replica("INSERT INTO s.t VALUES (99, 'taken@x', 'mine')", false);
        source_->query(
            "UPDATE s.t SET email = IF(id = 3, 'taken@x', email), note = 'all' WHERE id IN (2, 3)");
        const Answer answer = why_stopped();
        EXPECT_EQ(answer.sentence, "db2 already has a row in s.t with email = taken@x.");
        run(answer.repairs.at(0));
        expect_all_well();
    }

    void the_applier_starts_once_the_user_has_removed_the_cause() {
        for (const bool from_finding : {true, false}) {
            write_on_replica("INSERT INTO s.log VALUES (90)", false);
            source_->query("INSERT INTO s.log VALUES (90)");
            const Inquiry inquiry = inquiry_once(Kind::Stopped, "applier-error");
            Repair repair = first_answer(inquiry).repairs.at(0);
            if (from_finding)
                repair = std::ranges::find(inquiry.moment->findings, replication::code_named("applier-error"),
                                           &replication::Finding::code)
                             ->details->repair;
            write_on_replica("DELETE FROM s.log WHERE n = 90", false);
            run(repair);
            source_->query("DELETE FROM s.log WHERE n = 90");
            expect_all_well();
        }
    }

    void missing_rows_are_inserted() {
        write_on_replica("DELETE FROM s.t WHERE id IN (1, 12)", false);
        source_->query("BEGIN; INSERT INTO s.log SELECT 100 + a.id * 100 + b.id FROM s.t a, s.t b; "
                       "UPDATE s.t SET email = CONCAT(email, '.org'); COMMIT");
        const Answer answer = why_stopped();
        EXPECT_EQ(answer.sentence, "db2 has no row in s.t with id = 1.");
        run(answer.repairs.at(0));
        expect_all_well();

        write_on_replica("DELETE FROM s.loose", false);
        source_->query("UPDATE s.loose SET a = 2");
        run(why_stopped().repairs.at(0));
        expect_all_well();
    }

    void a_skip_discards_the_whole_transaction() {
        write_on_replica("INSERT INTO s.t VALUES (20, 'same@x', '')", false);
        source_->query(
            "BEGIN; INSERT INTO s.log VALUES (3); INSERT INTO s.t VALUES (20, 'same@x', ''); COMMIT; "
            "INSERT INTO s.log VALUES (4)");
        run(why_stopped().repairs.at(1));
        demo::wait_until_caught_up(*replica_, *source_);
        EXPECT_EQ(replica_->query_value("SELECT GROUP_CONCAT(n) FROM s.log WHERE n IN (3, 4)"), "4");
        source_->query("DELETE FROM s.log WHERE n = 4; SET sql_log_bin = 0; DELETE FROM s.log WHERE n = 3");
        expect_all_well();
    }

    void rows_that_the_transaction_changes_are_not_in_its_way() {
        write_on_replica("INSERT INTO s.t VALUES (40, 'mine@x', 'mine')", false);
        source_->query("BEGIN; UPDATE s.t SET email = UPPER(email) WHERE id = 2; "
                       "SET binlog_row_image = MINIMAL; DELETE FROM s.t WHERE id = 10; "
                       "INSERT INTO s.t VALUES (41, 'j@x', ''), (42, 'mine@x', ''); COMMIT");
        const Answer answer = why_stopped();
        EXPECT_EQ(answer.sentence, "db2 already has a row in s.t with email = mine@x.");
        ASSERT_EQ(report::title_of(answer.repairs.at(0)), "Delete 1 row that the source did not have");
        run(answer.repairs.at(0));
        expect_all_well();
    }

    void a_row_far_into_a_transaction_is_found() {
        source_->query("CREATE TABLE s.wide (id INT PRIMARY KEY, pad CHAR(99) DEFAULT 'pad')");
        demo::wait_until_caught_up(*replica_, *source_);
        write_on_replica("INSERT INTO s.wide (id) VALUES (2500)", false);
        std::string rows = "(1)";
        for (int id = 2; id <= 3000; ++id)
            rows += fmt::format(", ({})", id);
        source_->query("INSERT INTO s.wide (id) VALUES " + rows);
        const Answer answer = why_stopped();
        EXPECT_EQ(answer.sentence, "db2 already has a row in s.wide with id = 2500.");
        EXPECT_EQ(opened_change(answer).number, 2499U);
        run(answer.repairs.at(0));
        expect_all_well();
    }

    void a_replica_without_the_key_is_not_scanned() {
        write_on_replica("ALTER TABLE s.wide DROP PRIMARY KEY; DELETE FROM s.wide WHERE id = 7", false);
        source_->query("DELETE FROM s.wide WHERE id <= 50");
        const Inquiry inquiry = inquiry_once(Kind::Stopped, "applier-error");
        replica_->query("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON");
        const Answer answer = full_answer(inquiry, {});
        EXPECT_EQ(
            replica_->query_value("SET GLOBAL general_log = OFF; SELECT COUNT(*) FROM mysql.general_log "
                                  "WHERE argument LIKE 'SELECT LEFT(%wide%'"),
            "0");
        run(answer.repairs.at(1));
        expect_all_well();
    }

    void other_channels_are_left_stopped() {
        replica_->query(demo::in_dialect(
            GetParam(),
            fmt::format("CHANGE REPLICATION SOURCE {}TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {}{}",
                        mariadb() ? "'paused' " : "", nobody_.number(),
                        mariadb() ? "" : " FOR CHANNEL 'paused'")));
        write_on_replica("INSERT INTO s.log VALUES (50)", false);
        source_->query("INSERT INTO s.log VALUES (50)");
        inquiry_once(Kind::Stopped, "applier-stopped");
        run(why_stopped().repairs.at(1));
        EXPECT_EQ(demo::replica_status(*replica_, "Replica_SQL_Running", "paused"), "No");
        source_->query("INSERT INTO s.log VALUES (51)");
        watch_->until([&](const replication::Snapshot&) {
            return replica_->query_value("SELECT COUNT(*) FROM s.log WHERE n = 51") == "1";
        });
    }

    void the_skip_discards_what_is_shown_when_two_workers_fail() {
        demo::stop_replica(*replica_, "SQL_THREAD");
        // The first transaction after a start is applied alone.
        source_->query("INSERT INTO s.log VALUES (59); INSERT INTO s.log VALUES (60); INSERT INTO s.t VALUES "
                       "(61, 'both@x', '')");
        guard_replica(false);
        const std::array holders{replica_->connect(), replica_->connect()};
        holders[0]->query("SET sql_log_bin = 0; BEGIN; INSERT INTO s.log VALUES (60)");
        holders[1]->query("SET sql_log_bin = 0; BEGIN; INSERT INTO s.t VALUES (61, 'both@x', '')");
        demo::start_replica(*replica_, "SQL_THREAD");
        for (int waiting = 2; const auto& holder : holders) {
            watch_->until([&](const replication::Snapshot&) {
                return replica_->query_value("SELECT COUNT(*) FROM performance_schema.data_lock_waits") ==
                       std::to_string(waiting);
            });
            holder->query("COMMIT");
            --waiting;
        }
        guard_replica(true);
        const Answer answer = why_stopped();
        EXPECT_THAT(report::consequence_of(answer.repairs.at(1)), HasSubstr("1 row inserted into s.log."));
        run(answer.repairs.at(1));
        watch_->until([](const replication::Snapshot& snapshot) {
            return std::ranges::any_of(snapshot.findings, [](const auto& finding) {
                return finding.code.name == "applier-error" &&
                       finding.tables == std::vector<std::string>{"s.t"};
            });
        });
        run(why_stopped().repairs.at(1));
        expect_all_well();
    }

    void one_of_several_parallel_domains_is_skipped() {
        source_->query("SET gtid_domain_id = 7; INSERT INTO s.log VALUES (70)");
        demo::wait_until_caught_up(*replica_, *source_);
        write_on_replica("INSERT INTO s.log VALUES (71)", false);
        source_->query("INSERT INTO s.log VALUES (71); INSERT INTO s.log VALUES (72)");
        const Repair skip = why_stopped().repairs.at(1);
        run(skip);
        expect_all_well();
        EXPECT_THAT(run_process(replica_->client("mysql", {"-e", skip.sql()})).errors,
                    HasSubstr("Nothing was changed"));
        expect_all_well();
    }

    void a_row_of_a_compressed_transaction_is_found() {
        if (!is_mysql_8_or_later(GetParam()))
            return;
        write_on_replica("INSERT INTO s.t VALUES (82, NULL, 'mine')", false);
        source_->query("SET binlog_transaction_compression = ON; INSERT INTO s.log VALUES (80); "
                       "INSERT INTO s.t VALUES (81, NULL, REPEAT('a', 40)), (82, NULL, REPEAT('a', 40))");
        const Answer answer = why_stopped();
        EXPECT_EQ(answer.sentence, "db2 already has a row in s.t with id = 82.");
        run(answer.repairs.at(0));
        expect_all_well();
    }

    std::string errant_subject() const { return mariadb() ? "The last of them" : "It"; }

    void errant_rows_are_linked_and_undone() {
        write_on_replica("INSERT INTO s.t VALUES (30, 'errant@x', '')", true);
        source_->query("INSERT INTO s.t VALUES (30, 'proper@x', '')");
        watch_->until_findings({"applier-error on db2", "errant-transactions on db2"});
        const Answer stopped = why_stopped();
        EXPECT_THAT(stopped.sentence, EndsWith("An errant INSERT touched the same key."));
        ASSERT_THAT(stopped.further, SizeIs(1));

        const Answer errant = full_answer(inquiry_once(Kind::Errant, "errant-transactions"), {});
        ASSERT_THAT(errant.transactions, SizeIs(1)) << errant.problem;
        EXPECT_EQ(stopped.further.front().second.transaction, errant.transactions.front().place());
        EXPECT_EQ(errant.sentence, errant_subject() + " changed data: 1 row inserted into s.t.");
        ASSERT_THAT(errant.repairs, SizeIs(mariadb() ? 3 : 2));
        EXPECT_FALSE(errant.repairs.front().loses_data());
        EXPECT_THAT(report::consequence_of(errant.repairs[mariadb() ? 2 : 0]),
                    HasSubstr("not reconcile the data"));
        for (const Repair& repair : std::span(errant.repairs).last(2))
            run(repair);
        demo::start_replica(*replica_, "SQL_THREAD");
        expect_all_well();
    }

    void a_harmless_errant_is_told_apart_until_it_is_purged() {
        write_on_replica("FLUSH PRIVILEGES", true);
        const Answer answer = full_answer(inquiry_once(Kind::Errant, "errant-transactions"), {});
        EXPECT_THAT(answer.sentence, StartsWith(errant_subject() + " changed no data")) << answer.problem;
        ASSERT_THAT(answer.repairs, SizeIs(mariadb() ? 2 : 1));
        EXPECT_FALSE(answer.repairs.front().loses_data());
        if (!mariadb()) {
            replica_->rotate_binlog();
            replica_->query(fmt::format("PURGE BINARY LOGS TO '{}'",
                                        replica_->binlog_files().back().filename().native()));
            EXPECT_THAT(full_answer(inquiry_once(Kind::Errant, "errant-transactions"), {}).problem,
                        HasSubstr("purged"));
        }
        run(answer.repairs.back());
        expect_all_well();
    }

    void a_backlog_is_opened_weighed_and_timed() {
        demo::stop_replica(*replica_, "SQL_THREAD");
        source_->query(
            "UPDATE s.t SET note = 'awaited' WHERE id = 2; UPDATE s.t SET note = 'next' WHERE id = 2");
        const Inquiry inquiry =
            inquiry_at(Kind::Behind, watch_->until([&](const replication::Snapshot& snapshot) {
                return test::channel_in(snapshot, *replica_).lag.value > 300ms;
            }));
        const Answer answer = full_answer(inquiry, {});
        ASSERT_EQ(answer.problem, "");
        EXPECT_EQ(opened_change(answer).fields.at(2).after, "awaited");
        const auto outlook = workers_outlook(inquiry, backlog_start(inquiry, answer), {});
        EXPECT_THAT(outlook.speed_ups, AllOf(SizeIs(64), Each(1.0)));
        EXPECT_THAT(outlook.basis, HasSubstr("2 transactions of db1"));
        EXPECT_EQ(outlook.is_bound, !mariadb());
        EXPECT_THAT(workers_outlook(inquiry, {}, {}).speed_ups, SizeIs(64));

        demo::start_replica(*replica_, "SQL_THREAD");
        expect_all_well();
        const auto& head = answer.transactions.front().head;
        const auto delays =
            delays_of({head.gtid.id, answer.lead->server}, *watch_->next(), inquiry.logins, {});
        const bool stamped =
            std::holds_alternative<gtid::Gtid>(head.gtid.id) && GetParam() != demo::Flavour::Mysql57;
        ASSERT_THAT(delays.after, SizeIs(stamped ? 1 : 0)) << delays.problem;
        EXPECT_THAT(delays.after, Each(Pair(_, AllOf(Gt(200ms), Lt(wall_now() - head.time)))));

        source_->query(
            "SET timestamp = UNIX_TIMESTAMP() + 2; UPDATE s.t SET note = 'afterwards' WHERE id = 2");
        expect_all_well();
        Inquiry past = inquiry;
        past.live = watch_->next();
        EXPECT_THAT(workers_outlook(past, backlog_start(past, answer), {}).basis,
                    HasSubstr("2 transactions of db1"));
    }

    ReservedPort nobody_;
    demo::Sandbox sandbox_;
    demo::Server* source_ = nullptr;
    demo::Server* replica_ = nullptr;
    std::optional<test::SnapshotWaiter> watch_;
};

TEST(AnAnswer, LosesItsKillOnceTheLockIsGone) {
    const auto moment = [](const replication::Diagnosis& diagnosis) {
        replication::Snapshot snapshot;
        auto& replica = snapshot.servers.emplace_back();
        replica.channels.emplace_back().diagnosis = std::make_shared<replication::Diagnosis>(diagnosis);
        const auto shared = std::make_shared<const replication::Snapshot>(snapshot);
        return Inquiry{{Kind::Behind, replica.key}, shared, shared};
    };
    const auto blocked =
        moment({.cause = replication::Cause::LockWait, .repair = test::repair_running("KILL 7;")});
    const auto catching_up = moment({replication::reason::CatchingUp()});
    EXPECT_FALSE(outdates(blocked, blocked));
    EXPECT_TRUE(outdates(catching_up, blocked));
    EXPECT_FALSE(outdates(catching_up, moment({.cause = replication::Cause::Ddl})));
}

TEST(AnAnswer, SettlesAnErrantGtidOfARingOnTheNextServer) {
    const auto status = std::make_shared<replication::ServerStatus>();
    status->settings = std::make_shared<replication::ServerSettings>();
    replication::Snapshot ring;
    for (const unsigned key : {1U, 2U, 3U})
        ring.servers.push_back({.key = replication::ServerKey{key},
                                .status = status,
                                .channels = {{.source = replication::ServerKey{key % 3 + 1}}}});
    ring.servers[0].errant = gtid::GtidSet::parse("3e11fa47-71ca-11e1-9e33-c80aa9429562:7");
    const auto shared = std::make_shared<const replication::Snapshot>(ring);
    EXPECT_EQ(first_answer({{Kind::Errant, ring.servers[0].key}, shared, shared}).repairs.at(0).run_on,
              ring.servers[2].key);
}

TEST(AnAnswer, NamesAHaltedThreadThoughTheSourceIsNotMonitored) {
    using enum replication::ThreadState;
    const auto asked = [](replication::ThreadState receiver, unsigned error,
                          replication::ThreadState applier) {
        const auto status = std::make_shared<replication::ServerStatus>();
        status->settings = std::make_shared<replication::ServerSettings>();
        replication::Channel channel{.status = {.receiver = receiver, .applier = applier},
                                     .source = replication::ServerKey{1}};
        channel.status.receiver_error.code = error;
        const auto pair = std::make_shared<replication::Snapshot>();
        pair->servers = {{.key = replication::ServerKey{1}, .name = "db1"},
                         {.key = replication::ServerKey{2}, .status = status, .channels = {channel}}};
        return Inquiry{{Kind::Behind, replication::ServerKey{2}}, pair, pair};
    };
    for (const auto& [inquiry, sentence] :
         {std::pair{asked(Connecting, 2003, Running), "Its receiver cannot connect to db1."},
          {asked(Connecting, 0, Running), "Its receiver is still connecting to db1."},
          {asked(Connecting, 1045, Running), "Its receiver failed with error 1045."},
          {asked(Stopped, 0, Running), "Its receiver is stopped."},
          {asked(Running, 0, Stopped), "Its applier is stopped."}}) {
        EXPECT_EQ(first_answer(inquiry).sentence, sentence);
        EXPECT_FALSE(first_answer(inquiry).workers_matter);
        EXPECT_TRUE(outdates(asked(Running, 0, Running), inquiry));
    }
}

TEST(AnAnswer, NamesTheSkippedTransactionBehindALagWithoutCause) {
    using enum replication::ThreadState;
    const replication::ServerKey source{1}, key{2};
    const auto status = std::make_shared<replication::ServerStatus>();
    status->settings = std::make_shared<replication::ServerSettings>();
    replication::Channel channel{.status = {.receiver = Running, .applier = Running}, .source = source};
    channel.lag.value = 9s;
    replication::Snapshot moment;
    moment.servers = {{.key = source}, {.key = key, .status = status, .channels = {channel}}};
    moment.findings.push_back(finding_on(moment.servers[1], replication::fact::GtidGap{"db1", 1}));
    const auto shared = std::make_shared<const replication::Snapshot>(moment);
    EXPECT_EQ(first_answer({{Kind::Behind, key}, shared, shared}).sentence,
              report::words_of(moment.findings[0]).summary);
}

TEST_P(Answers, TheRepairsClearTheFindingsWithGtids) {
    start(false);
    ASSERT_NO_FATAL_FAILURE(duplicates_are_deleted());
    ASSERT_NO_FATAL_FAILURE(a_duplicate_of_a_second_key_is_deleted());
    ASSERT_NO_FATAL_FAILURE(rows_that_the_transaction_changes_are_not_in_its_way());
    ASSERT_NO_FATAL_FAILURE(the_applier_starts_once_the_user_has_removed_the_cause());
    ASSERT_NO_FATAL_FAILURE(missing_rows_are_inserted());
    ASSERT_NO_FATAL_FAILURE(a_row_far_into_a_transaction_is_found());
    ASSERT_NO_FATAL_FAILURE(a_replica_without_the_key_is_not_scanned());
    ASSERT_NO_FATAL_FAILURE(a_row_of_a_compressed_transaction_is_found());
    ASSERT_NO_FATAL_FAILURE(a_skip_discards_the_whole_transaction());
    ASSERT_NO_FATAL_FAILURE(a_backlog_is_opened_weighed_and_timed());
    ASSERT_NO_FATAL_FAILURE(errant_rows_are_linked_and_undone());
    ASSERT_NO_FATAL_FAILURE(a_harmless_errant_is_told_apart_until_it_is_purged());
    if (mariadb()) {
        ASSERT_NO_FATAL_FAILURE(one_of_several_parallel_domains_is_skipped());
    }
    ASSERT_NO_FATAL_FAILURE(other_channels_are_left_stopped());
}

TEST_P(Answers, TheRepairsClearTheFindingsWithFilePositions) {
    start(true);
    ASSERT_NO_FATAL_FAILURE(duplicates_are_deleted());
    ASSERT_NO_FATAL_FAILURE(a_row_of_a_compressed_transaction_is_found());
    ASSERT_NO_FATAL_FAILURE(a_skip_discards_the_whole_transaction());
    ASSERT_NO_FATAL_FAILURE(a_backlog_is_opened_weighed_and_timed());
    // Only these have several workers, and log which rows a transaction depends on, by default.
    if (GetParam() == demo::Flavour::Mysql84 || GetParam() == demo::Flavour::Mysql96) {
        ASSERT_NO_FATAL_FAILURE(the_skip_discards_what_is_shown_when_two_workers_fail());
    }
    ASSERT_NO_FATAL_FAILURE(other_channels_are_left_stopped());
}

RELAYLENS_ON_EACH_FLAVOUR(Answers);

} // namespace
} // namespace relaylens::trace
