#include "models/log/browse/hot_rows.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace relaylens::log {
namespace {

class CountedRows : public testing::Test {
protected:
    void change(std::int32_t id) {
        const binlog::Value key{table_->columns.data(),
                                binlog::Value::State::Present,
                                {reinterpret_cast<const char*>(&id), sizeof id}};
        ChangedKeys keys;
        keys.add(table_, {.before = {&key, 1}});
        rows.count(keys);
        ++truth["row.id = " + std::to_string(id)];
    }

    HotRows rows;
    std::map<std::string, std::uint64_t> truth;
    std::mt19937 random{7};

private:
    std::shared_ptr<const binlog::Table> table_ =
        std::make_shared<const binlog::Table>(binlog::Table{.schema = "shop",
                                                            .name = "orders",
                                                            .columns = {{.type = binlog::ColumnType::Long,
                                                                         .kind = binlog::ValueKind::Integer,
                                                                         .fixed_size = 4,
                                                                         .name = "id"}},
                                                            .primary_key = {0},
                                                            .names = binlog::NameOrigin::Log});
};

TEST_F(CountedRows, AreExactWhileFew) {
    for (int i = 0; i < 3000; ++i)
        change(static_cast<std::int32_t>(random() % 2000));
    const std::vector<HotRow> hottest = rows.hottest(2000);
    EXPECT_EQ(hottest.size(), std::ranges::count_if(truth, [](const auto& each) { return each.second > 1; }));
    EXPECT_TRUE(std::ranges::is_sorted(hottest, std::greater(), &HotRow::changes));
    for (const HotRow& row : hottest)
        EXPECT_EQ(row.changes, truth.at(row.key_terms));
    EXPECT_EQ(rows.uncounted_changes(), 0);
}

TEST_F(CountedRows, KeepToTheirStatedErrorWhenMany) {
    for (std::int32_t id = 100; std::cmp_less(id, 3 * HotRows::max_rows); ++id) {
        change(id);
        if (id % 1000 == 0)
            change(static_cast<std::int32_t>(random() % 5));
    }
    ASSERT_GT(rows.uncounted_changes(), 0);
    const std::vector<HotRow> hottest = rows.hottest(10);
    ASSERT_EQ(hottest.size(), 5);
    for (const HotRow& row : hottest) {
        EXPECT_LE(row.changes, truth.at(row.key_terms));
        EXPECT_GE(row.changes + rows.uncounted_changes(), truth.at(row.key_terms));
    }
}

TEST(HotRows, KeepNoMoreLongKeysThanFitTheirMemory) {
    const auto table = std::make_shared<const binlog::Table>(binlog::Table{
        .columns = {{.type = binlog::ColumnType::Varchar, .kind = binlog::ValueKind::String, .name = "id"}},
        .primary_key = {0},
        .names = binlog::NameOrigin::Log});
    constexpr std::size_t key_size = 3000, count = 10'000;
    HotRows rows;
    const auto change = [&](std::size_t id) {
        std::string text = std::to_string(id);
        text.resize(key_size, 'x');
        const binlog::Value key{table->columns.data(), binlog::Value::State::Present, text};
        ChangedKeys keys;
        keys.add(table, {.before = {&key, 1}});
        rows.count(keys);
    };
    for (std::size_t id = 1; id <= count; ++id) {
        for (const std::size_t changed : {id, id, std::size_t{0}})
            change(changed);
    }
    const std::vector<HotRow> hottest = rows.hottest(count);
    EXPECT_LE(hottest.size() * key_size, HotRows::max_key_bytes);
    EXPECT_THAT(hottest.at(0).key_terms, testing::HasSubstr("0xxx"));
    EXPECT_GE(hottest[0].changes + rows.uncounted_changes(), count);
}

} // namespace
} // namespace relaylens::log
