#include "models/drawing/topology_layout.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace relaylens::drawing {
namespace {

constexpr Spacing spacing{{200, 70}, 90, 20};

bool overlap(const Rect& a, const Rect& b) {
    return a.left < b.right() && b.left < a.right() && a.top < b.bottom() && b.top < a.bottom();
}

TEST(TopologyLayout, AnyShapeIsLaidOutWithoutOverlap) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        std::vector<Node> nodes(1 + random() % 50);
        const bool cycles = seed % 2 == 1;
        for (std::size_t node = 1; node < nodes.size(); ++node) {
            const std::size_t candidates = cycles ? nodes.size() : std::min<std::size_t>(node, 1 + seed % 9);
            for (int count = std::array{0, 1, 1, 1, 1, 1, 2}[random() % 7]; count > 0; --count)
                nodes[node].sources.push_back(random() % candidates);
            if (cycles && random() % 10 == 0)
                nodes[node].group = nodes[0].group = 0;
        }
        const auto layout = lay_out(nodes, spacing);
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            const Rect card = layout.cards[node];
            ASSERT_TRUE(card.width == spacing.card.width && card.height == spacing.card.height);
            ASSERT_TRUE(card.left >= 0 && card.top >= 0 && card.right() <= layout.size.width &&
                        card.bottom() <= layout.size.height);
            for (std::size_t other = 0; other < node; ++other)
                ASSERT_FALSE(overlap(card, layout.cards[other]));
            for (const auto source : nodes[node].sources)
                ASSERT_TRUE(cycles ? layout.cards[source].left <= card.left
                                   : layout.cards[source].right() < card.left);
            for (const auto& frame : layout.frames)
                ASSERT_EQ(overlap(frame.area, card), std::ranges::contains(frame.members, node));
        }
    }
}

TEST(TopologyLayout, ARingSharesAColumnInTheOrderOfFlow) {
    const auto cards = lay_out({{{1}}, {{2}}, {{0}}, {{1}}}, spacing).cards;
    EXPECT_EQ(cards[0].left, cards[1].left);
    EXPECT_EQ(cards[0].left, cards[2].left);
    EXPECT_TRUE(cards[0].top < cards[2].top && cards[2].top < cards[1].top);
    EXPECT_GT(cards[3].left, cards[1].right());
}

TEST(TopologyLayout, ACrowdSpreadsAcrossAPanelAndDownAPage) {
    std::vector<Node> nodes(41, {{0}});
    nodes[0] = {};
    EXPECT_GT(lay_out(nodes, spacing).size.width, 1000);
    EXPECT_EQ(lay_out(nodes, {{200, 70}, 90, 20, 0}).size.width, 200 + 90 + 200);
}

} // namespace
} // namespace relaylens::drawing
