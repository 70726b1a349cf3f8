#include "models/history/reader.h"
#include "tests/history/support/fleet.h"
#include "tests/support/home.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

namespace relaylens::history {
namespace {

using namespace std::chrono_literals;
using test::ask;
using test::new_year;

constexpr std::array figures{&Sample::lag_ms,
                             &Sample::lag_min_ms,
                             &Sample::lag_max_ms,
                             &Sample::writes_per_minute,
                             &Sample::hop_lag_ms,
                             &Sample::receive_lag_ms,
                             &Sample::seconds_behind_source,
                             &Sample::transactions_behind,
                             &Sample::not_received,
                             &Sample::not_applied,
                             &Sample::bytes_behind};

/// As sqlite3 prints it.
std::string line_of(const Sample& sample) {
    std::string line;
    for (const auto figure : figures)
        line += (sample.*figure ? fmt::to_string(*(sample.*figure)) : "") + '|';
    line.back() = '\n';
    return line;
}

/// Small or unknown figures, and one around a power of two, where packing begins or ends.
Sample random_sample(std::mt19937& random) {
    Sample sample;
    for (const auto figure : figures)
        sample.*figure = random() % 4 == 0 ? Figure() : Figure(random() % 3);
    sample.*figures[random() % figures.size()] =
        (std::int64_t{1} << random() % 24) - static_cast<int>(random() % 3);
    return sample;
}

TEST(Samples, ComeBackExactlyFromTheViewAndTheReaderWhetherPackedOrNot) {
    const test::Home home;
    const auto file = home / "history.db";
    test::Fleet fleet(99);
    std::mt19937 random(2);
    std::vector<PollPtr> polls;
    std::string all;
    std::string of_two;
    for (int round = 0; round < 60; ++round) {
        Poll poll = *fleet.next_poll();
        for (int id = 2; auto& server : poll.servers | std::views::drop(1)) {
            const std::string line = line_of(server.series.at(0).sample = random_sample(random));
            all += line;
            of_two += id == 15 || id == 42 ? line : "";
            ++id;
        }
        polls.push_back(std::make_shared<const Poll>(poll));
    }
    Writer(file).write(polls);

    EXPECT_EQ(ask(file, "SELECT (SELECT count(*) FROM plain_samples) BETWEEN 1000 AND 5000"), "1");
    EXPECT_EQ(ask(file, fmt::format("SELECT {} FROM samples WHERE series_id > 1 ORDER BY time_ms, series_id",
                                    columns_of<Sample>())) +
                  '\n',
              all);
    const auto read = [&](std::vector<std::int64_t> series) {
        std::string lines;
        Reader(file).each_lag_row({{new_year, new_year + 1h}, std::move(series)},
                                  [&](const LagRow& row) { lines += line_of(row.sample); });
        return lines;
    };
    EXPECT_EQ(read({}), all);
    EXPECT_EQ(read({15, 42}), of_two);
}

TEST(Samples, AreLookedUpByTimeThroughTheView) {
    const test::Home home;
    const Writer writer(home / "history.db");
    for (const std::string query :
         {"SELECT max(lag_ms) FROM samples WHERE time_ms > 5 AND time_ms < 9 GROUP BY series_id",
          "SELECT * FROM polls CROSS JOIN samples USING (time_ms) WHERE rolled_up = 0"})
        EXPECT_THAT(ask(home / "history.db", "EXPLAIN QUERY PLAN " + query),
                    testing::AllOf(testing::HasSubstr("SEARCH plain_samples"),
                                   testing::HasSubstr("SEARCH packed_samples")));
}

class Migration : public testing::Test {
protected:
    void SetUp() override { std::filesystem::copy_file(FIXTURES "/version1.db", file); }

    std::string samples() const { return ask(file, "SELECT * FROM samples ORDER BY 1, 2"); }

    test::Home home;
    std::filesystem::path file = home / "history.db";
};

TEST_F(Migration, KeepsTheSamplesAndAUsersViewOfThem) {
    const std::string before = samples();
    ask(file, "CREATE VIEW mine AS SELECT count(*) FROM samples WHERE time_ms >= 1798765200000");
    Writer writer(file);
    EXPECT_EQ(samples(), before);
    test::Fleet(2, new_year + 1h).record(writer, 10);
    EXPECT_EQ(ask(file, "PRAGMA user_version; SELECT * FROM mine"), "3\n30");
}

TEST_F(Migration, ThatBreaksOffLeavesTheOldFormatWhole) {
    const std::string before = samples();
    ask(file, "ALTER TABLE positions ADD COLUMN workers"); // in the way of its last statement
    EXPECT_ANY_THROW(Writer{file});
    EXPECT_EQ(ask(file, "PRAGMA user_version; SELECT type FROM sqlite_schema WHERE name LIKE '%samples'"),
              "1\ntable");
    ask(file, "ALTER TABLE positions DROP COLUMN workers");
    const Writer writer(file);
    EXPECT_EQ(samples(), before);
}

} // namespace
} // namespace relaylens::history
