#include "models/findings/causes/logical_clock.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <utility>

namespace relaylens::replication {
namespace {

struct Stamped {
    int file = 0;
    std::int64_t last_committed = 0;
    std::int64_t sequence_number = 0;
    std::uint64_t cost = 1;
};

LogicalClock clock_of(const std::vector<Stamped>& log) {
    LogicalClock clock;
    for (const auto& each : log)
        clock.add(each.last_committed, each.sequence_number, each.cost);
    return clock;
}

/// Plays a coordinator and its workers, tick by tick.
std::uint64_t ticks_to_apply(const std::vector<Stamped>& log, std::size_t workers) {
    std::map<std::size_t, std::uint64_t> running; // with the ticks that each has left
    std::size_t next = 0;
    const auto holds_up_next = [&](const auto& entry) {
        const auto& earlier = log[entry.first];
        return earlier.file != log[next].file || earlier.sequence_number <= log[next].last_committed;
    };
    std::uint64_t ticks = 0;
    for (; next < log.size() || !running.empty(); ++ticks) {
        for (; next < log.size() && running.size() < workers && std::ranges::none_of(running, holds_up_next);
             ++next)
            running[next] = log[next].cost;
        for (auto& entry : running)
            --entry.second;
        std::erase_if(running, [](const auto& entry) { return entry.second == 0; });
    }
    return ticks;
}

std::vector<Stamped> random_log(std::mt19937& random) {
    std::vector<Stamped> log;
    const auto reach = 1 + random() % 40;
    int file = 0;
    auto number = static_cast<std::int64_t>(random() % 50);
    for (auto left = 1 + random() % 80; left > 0; --left) {
        if (random() % 30 == 0) {
            ++file;
            number = 0;
        }
        const auto awaited = std::max<std::int64_t>(number - static_cast<std::int64_t>(random() % reach), 0);
        log.push_back({file, awaited, ++number, 1 + random() % (random() % 10 == 0 ? 40 : 4)});
    }
    return log;
}

TEST(LogicalClock, AgreesWithANaiveSimulationAndNeverLosesByMoreWorkers) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        std::mt19937 random(seed);
        const auto log = random_log(random);
        const auto clock = clock_of(log);
        const auto alone = static_cast<double>(ticks_to_apply(log, 1));
        double with_fewer = 1;
        for (const unsigned workers : {1, 2, 3, 4, 8, 17, 64}) {
            const double speed_up = clock.speed_up(workers);
            ASSERT_DOUBLE_EQ(speed_up, alone / static_cast<double>(ticks_to_apply(log, workers))) << seed;
            ASSERT_GE(speed_up, std::exchange(with_fewer, speed_up)) << seed;
        }
    }
}

TEST(LogicalClock, TransactionsWithoutSoundNumbersRunAlone) {
    EXPECT_EQ(LogicalClock().speed_up(8), 1);
    EXPECT_EQ(clock_of({{0, 0, 0}, {0, 0, 0}, {0, 0, 1}}).speed_up(8), 1);
    EXPECT_EQ(clock_of({{0, 0, 1}, {0, 0, 5}, {0, 9, 6}, {0, INT64_MIN, INT64_MAX}}).speed_up(8), 1);
    EXPECT_EQ(clock_of({{0, 0, 1}, {0, 0, 2}}).speed_up(0), 1);
}

TEST(LogicalClock, MariadbRunsOnlyAGroupCommitSideBySide) {
    LogicalClock clock;
    for (const std::uint64_t commit_id : {0, 0, 7, 7, 7, 7, 9, 9})
        clock.add_by_commit_id(commit_id, 10);
    EXPECT_DOUBLE_EQ(clock.speed_up(2), 8.0 / 5);
    EXPECT_DOUBLE_EQ(clock.speed_up(64), 8.0 / 4);
}

} // namespace
} // namespace relaylens::replication
