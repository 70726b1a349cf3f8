#include "models/log/browse/listing.h"
#include "models/log/browse/transaction_search.h"
#include "tests/support/wait_until.h"

#include <gmock/gmock.h>

#include <random>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;
using binlog::RowAction;

template <typename Left, typename Right>
constexpr bool mixes = std::is_convertible_v<Right, Left> || requires(Left left, Right right) {
    left < right;
} || requires(Left left, Right right) { left - right; };
static_assert(mixes<ListingLine, ListingLine> && !mixes<ListingLine, TransactionNumber> &&
              !mixes<TransactionNumber, EventAddress> && !mixes<std::uint64_t, EventAddress>);

/// An index of random records in several files, and the same records in a plain list.
class RandomIndex : public testing::TestWithParam<unsigned> {
protected:
    static constexpr std::size_t per_file = 3000;

    RandomIndex() {
        const auto orders = index->table_number({"shop", "orders"}),
                   carts = index->table_number({"shop", "carts"});
        const gtid::Gtid first{{.uuid = {{1}}}}, tagged{{.uuid = {{1}}, .tag = "blue"}};
        const auto add = [&](const Author& author, std::vector<std::uint32_t> changes) {
            shapes.push_back(index->add_shape({index->author_number(author), 0, std::move(changes)}));
        };
        const auto change = PackedShape::change;
        add({first, 1}, {change(orders, RowAction::Insert)});
        add({first, 1}, {change(orders, RowAction::Update), change(carts, RowAction::Delete)});
        add({tagged, 2}, {change(orders, RowAction::Delete)});
        add({gtid::MariadbGtid{0, 3}, 3}, {change(carts, RowAction::Insert)});
        add_files(4);
    }

    std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); }

    void add_files(int count) {
        for (std::size_t end = all.size() + count * per_file; all.size() < end;) {
            const EventAddress address = all.empty() ? EventAddress{} : all.back().record.end();
            if (all.size() % per_file == 0)
                index->add_extent(
                    {address, name_of(all.size() / per_file), 4, name_of(all.size() / per_file), 4});
            // Commit times only tend to rise.
            const WallTime time = WallTime(500'000h) + all.size() * 10ms + below(50) * 1ms;
            const std::uint32_t shape = shapes[below(2) + (all.size() % 2 == 0 ? 0 : 2)];
            const TransactionRecord record{address,
                                           (100 + below(5000)) & 0xffff,
                                           below(3) & 3,
                                           time,
                                           all.size() / 2 + 1,
                                           shape,
                                           below(10),
                                           below(10),
                                           below(10)};
            index->append({&record, 1});
            all.push_back(*index->find(TransactionNumber{all.size()}));
        }
    }

    static std::string name_of(std::size_t file) { return "bin." + std::to_string(file); }

    std::vector<TransactionNumber> kept_where(const auto& holds) const {
        std::vector<TransactionNumber> numbers;
        for (const IndexedTransaction& each :
             std::span(all).subspan(std::to_underlying(index->bounds().first))) {
            if (holds(each))
                numbers.push_back(each.number);
        }
        return numbers;
    }

    std::vector<TransactionNumber> listed(const Listing& listing) const {
        EXPECT_TRUE(test::wait_until([&] {
            const Listing::Progress progress = listing.progress();
            return progress.searched_to == TransactionNumber{all.size()} && !progress.sorting;
        })) << listing.progress().problem;
        return listing.numbers_in(std::array{listing.progress().lines});
    }

    std::mt19937 random{GetParam()};
    std::shared_ptr<TransactionIndex> index = std::make_shared<TransactionIndex>();
    std::vector<std::uint32_t> shapes;
    std::vector<IndexedTransaction> all;
};

TEST_P(RandomIndex, SeeksWhatIsKeptAndNothingElse) {
    for (std::size_t dropped = 0; dropped < 4; index->drop_file(name_of(dropped++))) {
        ASSERT_EQ(index->bounds().first, TransactionNumber{dropped * per_file});
        for (int i = 0; i < 40; ++i) {
            const IndexedTransaction& wanted = all[below(4 * per_file)];
            const auto expected = wanted.number >= TransactionNumber{dropped * per_file}
                                      ? std::optional(wanted.number)
                                      : std::nullopt;
            const binlog::TransactionId id = wanted.id();
            EXPECT_EQ(index->seek(id.index() == 1 ? Place(std::get<1>(id)) : Place(std::get<2>(id))),
                      expected);
            EXPECT_EQ(index->seek(FilePosition{wanted.place().file, wanted.place().position + below(100)}),
                      expected);
            EXPECT_EQ(index->seek(wanted.record.time), kept_where([&](const auto& each) {
                                                           return each.record.time >= wanted.record.time;
                                                       }).at(0));
        }
    }
    EXPECT_EQ(index->bounds().size(), 0);
    add_files(1);
    EXPECT_EQ(index->seek(all.back().place()), all.back().number);
    EXPECT_EQ(index->seek(all.back().record.time + 1h), std::nullopt);
}

TEST_P(RandomIndex, FiltersAsAPlainLoopDoesWhileTheIndexChanges) {
    const auto changes = [](const IndexedTransaction& each, std::string_view table, RowAction action) {
        return std::ranges::any_of(each.shape->changes, [&](const Shape::Change& change) {
            return change.table->name == table && change.action == action;
        });
    };
    const std::uint64_t size = below(5000);
    const std::vector<std::pair<std::string, std::function<bool(const IndexedTransaction&)>>> cases{
        {"table:orders type:delete",
         [&](const auto& each) { return changes(each, "orders", RowAction::Delete); }},
        {"size > " + std::to_string(size), [&](const auto& each) { return each.record.size > size; }},
        {"server_id = 3 or rows < 9 table:carts",
         [&](const auto& each) {
             return each.shape->server_id == 3 ||
                    (each.record.rows() < 9 && changes(each, "carts", RowAction::Delete));
         }},
        {"gtid:0-3-100-5000", [&](const auto& each) {
             return each.shape->server_id == 3 && each.record.gtid_number >= 100 &&
                    each.record.gtid_number <= 5000;
         }}};
    std::size_t dropped = 0;
    for (const auto& [text, holds] : cases) {
        const Listing listing(
            index, {.transaction_filter = transaction_filter_for(Filter::parse(text), index, nullptr)});
        EXPECT_EQ(listed(listing), kept_where(holds)) << text;
        index->drop_file(name_of(dropped++));
        add_files(1);
        EXPECT_EQ(listed(listing), kept_where(holds)) << text;
    }
}

TEST_P(RandomIndex, SortsARangeOfTimeAndKeepsTiesInLogOrder) {
    const TimeRange range{all[below(5000)].record.time, all[6000 + below(5000)].record.time};
    std::vector<TransactionNumber> expected =
        kept_where([&](const auto& each) { return range.contains(each.record.time); });
    std::ranges::stable_sort(expected, std::greater(), [&](TransactionNumber number) {
        return all[std::to_underlying(number)].record.rows();
    });
    const Listing listing(index, {.range = range, .key = SortKey::Rows});
    EXPECT_EQ(listed(listing), expected);
    EXPECT_EQ(listing.line_of(expected[77]), ListingLine{77});
}

TEST_P(RandomIndex, EachBinOfATimelineCountsItsRange) {
    std::ranges::shuffle(all, random);
    Timeline timeline;
    for (const IndexedTransaction& each : all)
        timeline.add(each.record);
    const Timeline coarse = timeline.coarsened(20 + below(20));
    ASSERT_THAT(coarse.bins().size(), testing::AllOf(testing::Ge(4), testing::Lt(40)));
    std::size_t counted = 0;
    for (std::size_t i = 0; i < coarse.bins().size(); ++i) {
        counted += coarse.bins()[i].transactions;
        EXPECT_EQ(coarse.bins()[i].transactions, kept_where([&](const auto& each) {
                                                     return coarse.range_of(i).contains(each.record.time);
                                                 }).size());
    }
    EXPECT_EQ(counted, all.size());
}

TEST(Timeline, ClaimsNoFinerTimesThanTheLogHas) {
    Timeline timeline;
    timeline.add(WallTime(500'000h), {1});
    timeline.add(WallTime(500'000h + 2s), {1});
    EXPECT_EQ(timeline.coarsened(100).bins().size(), 3);
    timeline.add(WallTime(500'000h + 1ms), {1});
    EXPECT_GT(timeline.coarsened(100).bins().size(), 20);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomIndex, testing::Values(1U, 2U, 3U));

} // namespace
} // namespace relaylens::log
