#include "tests/bench/history/busy_fleet.h"

#include "models/findings/catalogue.h"
#include "models/history/query.h"

#include <fmt/format.h>

namespace relaylens::test {

using namespace std::chrono_literals;
using replication::Severity;

BusyFleet::BusyFleet(WallTime start) : fleet_(replicas, start), spikes_(replicas + 2) {}

void BusyFleet::record(history::Writer& writer, int polls) {
    fleet_.record(writer, polls, [&](int) {
        const double rate = std::normal_distribution(1000.0, 100.0)(random_);
        transactions_ += std::llround(rate);
        fleet_.server(1).transactions_per_second = rate;
        fleet_.status(1).executed =
            gtid::GtidSet::parse(fmt::format("{}:1-{}", fleet_.server(1).identity, transactions_));
        fleet_.snapshot.findings.clear();
        for (int number = 2; number <= replicas + 1; ++number)
            move_on(number, rate);
    });
}

void BusyFleet::move_on(int number, double rate) {
    Spike& spike = spikes_[number];
    if (spike.age < spike.length)
        ++spike.age;
    else
        spike = {.length = random_() % 86'400 == 0 ? 15 + static_cast<int>(random_() % 105) : 0,
                 .since = fleet_.snapshot.time};
    const auto waiting = 1ms * std::llround(std::lognormal_distribution(2.5, 1.2)(random_));
    const Duration lag =
        spike.age > 0 || random_() % 3 != 0 ? Duration(1s * spike.age + waiting) : Duration();
    const auto behind = static_cast<std::uint64_t>(to_seconds(lag) * rate);

    fleet_.set_lag(number, lag);
    auto& channel = fleet_.channel(number);
    channel.hop_lag = channel.lag;
    channel.receive_lag.value = std::min<Duration>(lag, 1ms * (random_() % 4));
    channel.lag.at_least = std::max<Duration>(lag - 1ms * (random_() % 20), 0s);
    channel.lag.at_most = lag + 1ms * (1 + random_() % 20);
    channel.status.seconds_behind_source = lag / 1s;
    channel.transactions_behind = behind;
    channel.not_received = std::min<std::uint64_t>(behind, random_() % 4);
    channel.not_applied = behind - *channel.not_received;
    channel.bytes_behind = behind * 700;
    fleet_.server(number).transactions_per_second = rate + static_cast<double>(random_() % 30);
    fleet_.status(number).executed = fleet_.status(1).executed;
    channel.diagnosis = nullptr;
    if (spike.age > 1) {
        auto diagnosis = replication::diagnosis_of(
            replication::reason::LargeTransaction{
                {.rows = 900'000, .bytes = 184 << 20, .tables = {"shop.items"}, .statement_time = 12s}},
            fmt::format("{}:{}", fleet_.server(1).identity, history::to_millis(spike.since) / 1000),
            {"shop.items"});
        diagnosis.standing = {lag, behind};
        fleet_.diagnose(number, std::move(diagnosis));
    }
    if (lag >= 10s)
        fleet_.snapshot.findings.emplace_back(lagging_finding(fleet_.server(number), channel)).since =
            spike.since;
}

void make_full_history(const std::filesystem::path& file, WallTime end) {
    constexpr auto period = 6h;
    const auto pattern = file.string() + ".pattern";
    {
        history::Writer writer(pattern);
        BusyFleet(end - period).record(writer, period / 1s + 1);
    }
    std::filesystem::copy_file(pattern, file);

    // Oldest first, so that pages fill as they do in a recording.
    std::string sql =
        fmt::format("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; ATTACH '{}' AS pattern;", pattern);
    const auto repeat = [&](std::string_view table, Duration keep, std::string_view columns,
                            std::string_view condition = "TRUE") {
        sql += fmt::format("DELETE FROM {};", table);
        for (auto copy = keep / period - 1; copy >= 0; --copy)
            sql += fmt::format("INSERT INTO {0} SELECT {1} FROM pattern.{0} WHERE {2};", table,
                               fmt::format(fmt::runtime(columns),
                                           fmt::arg("shift", history::to_millis(copy * period)),
                                           fmt::arg("ids", copy * 10'000)),
                               fmt::format(fmt::runtime(condition), fmt::arg("copy", copy)));
    };
    const auto once = fmt::format("time_ms < {}", history::to_millis(end));
    const auto timed = [](std::string_view rest) { return fmt::format("time_ms - {{shift}}, {}", rest); };
    const auto per_series = [&](std::string_view columns) {
        return timed(fmt::format("series_id, {}", columns));
    };
    repeat("polls", 48h, timed("duration_ms, 0, 1"), once);
    repeat("plain_samples", 48h, per_series(history::columns_of<history::Sample>()), once);
    repeat("packed_samples", 48h,
           timed(ask(pattern,
                     "SELECT group_concat(name) FROM pragma_table_info('packed_samples') WHERE cid > 0")),
           once);
    repeat("diagnoses", 400 * 24h,
           fmt::format("series_id, time_ms - {{shift}}, reworded, {}",
                       history::columns_of<history::DiagnosisRow>()),
           once + " AND ({copy} < 8 OR NOT reworded)");
    repeat("minutes", 35 * 24h, per_series(history::columns_of<history::LagRollup>()));
    repeat("hours", 400 * 24h, per_series(history::columns_of<history::LagRollup>()));
    repeat("days", 400 * 24h, per_series(history::columns_of<history::LagRollup>()), "{copy} % 4 = 0");
    sql += "UPDATE days SET recorded_ms = 4 * recorded_ms;";
    repeat("states", 400 * 24h,
           fmt::format("series_id, time_ms - {{shift}}, {}", history::columns_of<history::State>()),
           once + " AND ({copy} = 1599 OR time_ms > (SELECT min(time_ms) FROM pattern.polls))");
    repeat("positions", 35 * 24h,
           timed(fmt::format("server_id, {}", history::columns_of<history::Position>())),
           once + " AND ({copy} < 8 OR time_ms IN (SELECT min(time_ms) FROM pattern.positions GROUP BY "
                  "time_ms / 3600000))");
    const std::string lasting = "(SELECT id FROM pattern.findings WHERE last_ms IS NULL)";
    repeat("findings", 400 * 24h,
           "id + {ids}, first_ms - {shift}, last_ms - {shift}, since_ms - {shift}, server_id, server, "
           "channel, code",
           "{copy} = 1599 OR id NOT IN " + lasting);
    repeat("finding_details", 400 * 24h,
           fmt::format("finding_id + {{ids}}, time_ms - {{shift}}, {}",
                       history::columns_of<history::FindingRow>()),
           "({copy} = 1599 OR finding_id NOT IN " + lasting +
               ") AND ({copy} < 8 OR rowid IN ("
               "SELECT min(rowid) FROM pattern.finding_details GROUP BY finding_id, time_ms / 60000 UNION "
               "SELECT max(rowid) FROM pattern.finding_details GROUP BY finding_id))");
    ask(file, sql + "UPDATE settings SET time_ms = 0; UPDATE starts SET time_ms = 0; DETACH pattern; PRAGMA "
                    "journal_mode = WAL");
    std::filesystem::remove(pattern);
}

} // namespace relaylens::test
