#include "models/findings/causes/lag_case.h"
#include "models/findings/causes/spike_rules.h"
#include "models/report/words/words.h"
#include "tests/replication/lagging.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string_view cause_in(const Diagnosis& diagnosis) {
    return diagnosis.cause ? name_of(*diagnosis.cause) : "";
}

/// It moves through small transactions and loses ground, while the source writes 1 MB a second.
void overload(Lagging& it, double usual_rate, bool side_by_side) {
    it.evidence.standing = {};
    it.evidence.trend = LagTrend::Growing;
    it.evidence.write_rate = 1e6;
    it.evidence.usual_rate = usual_rate;
    it.backlog.transactions.assign(100, inserting(1));
    for (int number = 1; number <= 100; ++number)
        it.backlog.clock.add(side_by_side ? 0 : number - 1, number, 240);
}

void underfeed(Lagging& it) {
    it.channel.receive_lag = it.channel.hop_lag;
    it.evidence.underfed = 10s;
}

void hold_up_source(Lagging& it, Duration own) {
    it.source.channels = {{.lag = exactly(100s)}};
    it.channel.lag = exactly(100s + own);
    it.channel.hop_lag = exactly(own);
}

struct CauseCase {
    const char* what;
    std::string_view cause;
    void (*arrange)(Lagging&);
    std::string_view repair;
};

// clang-format off
const std::vector<CauseCase> cause_cases{
    {"a small transaction", "", [](Lagging&) {}},
    {"many rows", "large-transaction", [](Lagging& it) { it.backlog = {{inserting(50'000)}}; }},
    {"a statement that changes many", "large-transaction", [](Lagging& it) { it.applier.rows_changed = 50'000; }},
    {"many rows, only just begun", "", [](Lagging& it) { it.backlog = {{inserting(50'000)}}; it.evidence.standing = 1s; }},
    {"many rows, since applied", "", [](Lagging& it) { it.backlog = {{inserting(50'000)}}; it.evidence.backlog_is_current = false; }},
    {"many rows, at a position that leads elsewhere", "", [](Lagging& it) { it.backlog = {{inserting(50'000, "0-1-9")}}; }},
    {"many rows, locks unseen", "", [](Lagging& it) { it.backlog = {{inserting(50'000)}}; it.applier.sees_locks = false; }},
    {"many rows, keys unseen", "", [](Lagging& it) { it.backlog = {{inserting(50'000)}}; it.backlog.transactions[0].tables[0].keys_unknown = true; }},
    {"DDL", "ddl", [](Lagging& it) { it.backlog = {{altering()}}; }},
    {"no key", "no-primary-key", [](Lagging& it) { it.backlog = {{scanning(50'000, 50'000)}}; }},
    {"no key, stale size", "no-primary-key", [](Lagging& it) { it.backlog = {{scanning(5'000, 0)}}; }},
    {"no key, tiny table", "", [](Lagging& it) { it.backlog = {{scanning(10, 10)}}; }},
    {"no key, selective index", "large-transaction", [](Lagging& it) {
        it.backlog = {{scanning(50'000, 50'000)}};
        it.backlog.transactions[0].tables[0].keyless->rows_per_search = 2; }},
    {"one keyless row among many others", "large-transaction", [](Lagging& it) {
        it.backlog = {{inserting(500'000)}};
        it.backlog.transactions[0].tables.push_back(scanning(1, 300'000).tables[0]); }},
    {"a lock", "lock-wait", [](Lagging& it) { it.applier.waits = {row_lock_of(412)}; }, "-- KILL 412,"},
    {"a lock before DDL", "lock-wait", [](Lagging& it) { it.backlog = {{altering()}}; it.applier.waits = {row_lock_of(9)}; }, "-- KILL 9,"},
    {"a lock of the server's own", "lock-wait", [](Lagging& it) { it.applier.waits = {row_lock_of(9)}; it.applier.waits[0].holders[0].system = true; }},
    {"a lock of a prepared transaction", "lock-wait", [](Lagging& it) { it.applier.waits = {row_lock_of(no_connection)}; }},
    {"a lock on a later transaction", "large-transaction", [](Lagging& it) {
        it.backlog = {{inserting(50'000)}};
        it.applier.waits = {row_lock_of(9)};
        it.applier.waits[0].transaction = "0-1-8"; }},
    {"a lock, since released", "", [](Lagging& it) { it.applier.waits = {row_lock_of(9)}; it.evidence.applier_is_current = false; }},
    {"lock after lock", "lock-wait", [](Lagging& it) {
        overload(it, 0, false);
        it.applier.waits = {row_lock_of(9)};
        it.evidence.applier_is_current = false;
        it.evidence.blocked_streak = 3; }, "-- KILL 9,"},
    {"a burst", "write-burst", [](Lagging& it) { overload(it, 10'000, true); }},
    {"a serial burst on one thread", "write-burst", [](Lagging& it) { overload(it, 0, false); it.settings->applier_workers = 0; }},
    {"catching up", "", [](Lagging& it) { overload(it, 0, true); it.evidence.trend = LagTrend::Shrinking; }},
    {"the usual load, serial", "", [](Lagging& it) { overload(it, 900'000, false); }},
    {"no usual load known", "", [](Lagging& it) { overload(it, 0, true); it.evidence.usual_rate.reset(); }},
    {"a load that may be usual or not", "", [](Lagging& it) { overload(it, 0, true); it.evidence.usual_rate.reset(); it.evidence.earlier_rate = 900'000; }},
    {"a burst by the binlog", "write-burst", [](Lagging& it) { overload(it, 0, true); it.evidence.usual_rate.reset(); it.evidence.earlier_rate = 9'000; }},
    {"many small without a key", "no-primary-key", [](Lagging& it) { overload(it, 0, true); it.backlog.transactions.assign(100, scanning(1, 50'000)); }},
    {"the usual load, too few workers", "low-parallelism", [](Lagging& it) { overload(it, 900'000, true); },
     "STOP REPLICA SQL_THREAD;\nSET GLOBAL replica_parallel_workers = 16;\nSTART REPLICA SQL_THREAD;"},
    {"workers by schema", "low-parallelism", [](Lagging& it) {
        overload(it, 0, true);
        it.settings->dialect = dialect_for("5.7.20");
        it.settings->variables["slave_parallel_type"] = "DATABASE"; },
     "STOP SLAVE SQL_THREAD;\nSET GLOBAL slave_parallel_type = LOGICAL_CLOCK;\nSET GLOBAL slave_parallel_workers = 16;\nSTART SLAVE SQL_THREAD;"},
    {"workers that would stay idle", "low-parallelism", [](Lagging& it) {
        overload(it, 900'000, true);
        it.settings->dialect = dialect_for("10.11.19-MariaDB");
        it.settings->variables["slave_parallel_mode"] = "none"; },
     "STOP SLAVE SQL_THREAD;\nSET GLOBAL slave_parallel_mode = conservative;\nSET GLOBAL slave_parallel_threads = 16;\nSTART SLAVE SQL_THREAD;"},
    {"a silent link", "network", [](Lagging& it) { underfeed(it); it.channel.starved_for = 5s; }},
    {"a slow link", "network", underfeed},
    {"a large transaction on its way", "large-transaction", [](Lagging& it) { underfeed(it); it.backlog = {{inserting(50'000)}}; }},
    {"a source that is down", "", [](Lagging& it) {
        underfeed(it);
        it.backlog = {};
        it.channel.status.receiver = ThreadState::Connecting;
        it.source.contact = Contact::Unreachable; }},
    {"a full relay log", "ddl", [](Lagging& it) {
        it.backlog = {{altering()}};
        it.channel.receive_lag = it.channel.hop_lag;
        it.channel.starved_for = 5s;
        it.channel.status.receiver_activity = "Waiting for the replica SQL thread to free relay log space"; }},
    {"a refused login", "stopped", [](Lagging& it) {
        underfeed(it);
        it.channel.status.receiver = ThreadState::Connecting;
        it.channel.status.receiver_error = {1045, "Access denied for user"}; }},
    {"a stopped applier", "stopped", [](Lagging& it) { it.channel.status.applier = ThreadState::Stopped; }, "START REPLICA SQL_THREAD;"},
    {"a source that is behind", "upstream", [](Lagging& it) { hold_up_source(it, 1s); }},
    {"that, and lag of its own", "ddl", [](Lagging& it) { hold_up_source(it, 15s); it.backlog = {{altering()}}; }},
};
// clang-format on

TEST(Causes, FollowFromTheEvidence) {
    for (const auto& [what, cause, arrange, repair] : cause_cases) {
        Lagging it;
        arrange(it);
        const auto diagnosis = diagnose(it.evidence);
        EXPECT_EQ(cause_in(diagnosis), cause) << what;
        // Real servers test what guards a KILL.
        const auto compared = repair.contains("KILL") ? repair.size() : std::string::npos;
        EXPECT_EQ(diagnosis.repair.sql().substr(0, compared), repair) << what;
        EXPECT_THAT(report::words_of(diagnosis).summary, testing::MatchesRegex("[A-Z].*\\.")) << what;
    }
}

TEST(Causes, WithoutOneItSaysWhatIsApplied_AndKeepsStatementsOutOfTheSummary) {
    Lagging it;
    it.backlog.transactions = {
        {.id = "0-1-7", .statement = "UPDATE items SET a = 'secret'", .tables = {{"shop", "items"}}}};
    it.evidence.blind_spots = {{BlindSpot::Of::Locks, "GRANT PROCESS"}};
    const auto diagnosis = diagnose(it.evidence);
    EXPECT_EQ(report::words_of(diagnosis).summary,
              "The evidence does not say why: it is applying a statement on shop.items.");
    EXPECT_EQ(diagnosis.transaction, "0-1-7");
    EXPECT_THAT(report::words_of(diagnosis).evidence,
                ElementsAre(HasSubstr("secret"), HasSubstr("GRANT PROCESS")));
}

TEST(Locks, AChainEndsAtThoseWhoWaitForNobody) {
    const std::vector<WaitEdge> edges{{1, 2}, {2, 3}, {2, 4}, {1, 4}, {8, 9}, {5, 6}, {6, 5}};
    EXPECT_THAT(follow_waits(1, edges).roots, ElementsAre(3, 4));
    EXPECT_THAT(follow_waits(1, edges).between, ElementsAre(2));
    EXPECT_THAT(follow_waits(5, edges).roots, ElementsAre());
    EXPECT_THAT(follow_waits(3, edges).roots, ElementsAre());
}

TEST(Locks, AWriterQueuesBehindPendingDdlAndNotBehindAReader) {
    const std::vector<MetadataLock> locks{
        {1, "t", "SHARED_WRITE", false}, {2, "t", "SHARED_UPGRADABLE", true}, {2, "t", "EXCLUSIVE", false},
        {3, "t", "SHARED_READ", true},   {4, "u", "EXCLUSIVE", true},         {5, "t", "UNHEARD_OF", true}};
    EXPECT_THAT(metadata_waits(locks), ElementsAre(WaitEdge{1, 2}, WaitEdge{2, 3}));
}

TEST(PastSpikes, NeedACauseBigEnoughForTheirLag) {
    const std::vector<std::pair<std::string_view, SpikeLog>> cases{
        {"", {.peak_lag = 20s}},
        {"large-transaction", {.peak_lag = 20s, .suspects = {inserting(1), inserting(500'000)}}},
        {"", {.peak_lag = 600s, .suspects = {inserting(500'000)}}},
        {"", {.peak_lag = 20s, .suspects = {altering(30s), inserting(500'000)}}},
        {"ddl", {.peak_lag = 20s, .suspects = {altering(15s)}}},
        {"", {.peak_lag = 3s, .suspects = {altering(1s)}}},
        {"no-primary-key", {.peak_lag = 20s, .suspects = {scanning(50'000, 50'000)}}},
        {"write-burst",
         {.peak_lag = 20s, .suspects = {inserting(1)}, .burst_bytes = 5e7, .rate = 5e6, .usual_rate = 1e4}},
        {"",
         {.peak_lag = 20s, .suspects = {inserting(1)}, .burst_bytes = 5e7, .rate = 5e6, .usual_rate = 4e6}},
    };
    for (const auto& [cause, log] : cases) {
        const auto diagnosis = diagnose_spike(log);
        EXPECT_EQ(cause_in(diagnosis), cause) << report::words_of(diagnosis).summary;
    }
}

/// Polls a case once a second, and answers its inquiries from what the test has arranged.
class LagCaseTest : public testing::Test {
protected:
    std::string poll(unsigned times = 1) {
        std::string causes;
        for (; times > 0; --times) {
            now += 1s;
            auto status = *it.replica.status;
            status.sent = status.received = now;
            it.replica.status = std::make_shared<ServerStatus>(status);
            const auto diagnosis = lag_case.update({it.replica, it.channel, it.source}, now);
            causes += !diagnosis ? '.' : diagnosis->cause ? cause_in(*diagnosis).at(1) : '?';
            if (const auto inquiry = lag_case.next_request(it.replica, it.channel, now)) {
                lock_reads += inquiry->reads_locks;
                dumps += inquiry->reads_binlog;
                lag_case.learn({.head = inquiry->head,
                                .took = took,
                                .applier = inquiry->reads_locks ? std::optional(it.applier) : std::nullopt,
                                .backlog = inquiry->reads_binlog ? std::optional(it.backlog) : std::nullopt},
                               now + took);
            }
        }
        return causes;
    }

    void move_to(std::uint64_t rows) {
        it.channel.oldest_missing = fmt::format("0-1-{}", ++number);
        it.backlog = {{inserting(rows, it.channel.oldest_missing)}};
    }

    Lagging it;
    Instant now{1h};
    LagCase lag_case{now, 0.0};
    Duration took = 10ms;
    unsigned number = 7;
    unsigned lock_reads = 0;
    unsigned dumps = 0;
};

// Each poll shows as the second letter of its cause: 'o' for lock-wait, 'a' for large-transaction.
TEST_F(LagCaseTest, ALockOutlivesOneLookThatMissesIt_ButNotTheApplierMovingOn) {
    it.applier.waits = {row_lock_of(9)};
    EXPECT_EQ(poll(3), ".oo");
    it.applier.waits.clear();
    EXPECT_EQ(poll(), "o");
    it.applier.waits = {row_lock_of(9)};
    EXPECT_EQ(poll(3), "ooo");
    it.applier.waits.clear();
    move_to(1);
    EXPECT_EQ(poll(2), "??");
}

TEST_F(LagCaseTest, ASeriesOfLargeTransactionsDoesNotFlap_AndItsEndShows) {
    move_to(50'000);
    EXPECT_EQ(poll(4), ".??a");
    for (int more = 0; more < 5; ++more) {
        move_to(50'000);
        EXPECT_EQ(poll(3), "aaa");
    }
    move_to(1);
    EXPECT_EQ(poll(3), "a??");
}

TEST_F(LagCaseTest, ABurstIsNamedWhileLagGrows_AndNotOnceItShrinks) {
    std::string causes;
    for (const int lag : {2, 3, 4, 5, 5, 6, 6, 3, 2}) {
        it.set_lag(std::chrono::seconds(lag));
        move_to(1);
        causes += poll();
    }
    EXPECT_EQ(causes, ".rrrrrr??");
}

TEST_F(LagCaseTest, ALongIncidentIsSeldomDisturbed) {
    it.applier.waits = {row_lock_of(9)};
    poll(60);
    lock_reads = 0;
    poll(100);
    EXPECT_EQ(lock_reads, 20U);
    EXPECT_EQ(dumps, 1U);

    took = 4s;
    lock_reads = 0;
    poll(100);
    EXPECT_EQ(lock_reads, 5U);
}

} // namespace
} // namespace relaylens::replication
