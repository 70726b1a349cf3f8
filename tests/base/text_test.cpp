#include "models/base/text.h"
#include "models/base/utf8.h"

#include <gmock/gmock.h>
#include <simdutf.h>

#include <random>

namespace relaylens {
namespace {

TEST(Text, TrimsSplitsAndFoldsCase) {
    EXPECT_EQ(trimmed(" \t a b\r\n"), "a b");
    EXPECT_EQ(trimmed("  "), "");
    EXPECT_THAT(split(" a, b ,,c,\r\n", ','), testing::ElementsAre("a", "b", "c"));
    EXPECT_THAT(split("", ','), testing::IsEmpty());
    EXPECT_EQ(lowercase("DB-Ä1"), "db-Ä1");
    EXPECT_TRUE(equals_ignoring_case("Row", "ROW"));
    EXPECT_FALSE(equals_ignoring_case("Row", "ROWS"));
}

TEST(Text, IsCutBetweenCharacters) {
    EXPECT_EQ(count_characters("aä€"), 3U);
    for (const auto& [bytes, kept] :
         {std::pair(0U, "…"), {2, "a…"}, {3, "aä…"}, {5, "aä…"}, {6, "aä€"}, {9, "aä€"}})
        EXPECT_EQ(beginning_of("aä€", bytes), kept);
}

TEST(Text, ANumberIsTheWholeTextAndFits) {
    EXPECT_EQ(parse_number<std::uint16_t>("65535"), 65535);
    for (const auto* text : {"65536", "-1", "", "1 ", "1x", "0x1"})
        EXPECT_EQ(parse_number<std::uint16_t>(text), std::nullopt) << text;
}

TEST(Text, PrintableShowsWhatWouldSteerATerminal) {
    EXPECT_EQ(printable("größe ✓"), "größe ✓");
    EXPECT_EQ(printable("a\n\t\x1b[2J\x7f"), R"(a\n\t\x1b[2J\x7f)");
    EXPECT_EQ(printable("\xc2\x9b"), R"(\u009b)");
    EXPECT_EQ(printable("\xff-\xc2"), R"(\xff-\xc2)");
}

TEST(Text, PrintableMakesCleanUtf8OfAnyBytes) {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes(random() % 12, ' ');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
        const std::string shown = printable(bytes);
        ASSERT_TRUE(simdutf::validate_utf8(shown.data(), shown.size()));
        ASSERT_TRUE(std::ranges::none_of(shown, [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
        ASSERT_EQ(printable(shown), shown);
    }
}

TEST(Text, FormatsAddressesCountsAndSizes) {
    EXPECT_EQ(host_and_port("db1", 3306), "db1:3306");
    EXPECT_EQ(host_and_port("::1", 3306), "[::1]:3306");
    EXPECT_EQ(format_count(1, "row"), "1 row");
    EXPECT_EQ(format_count(1234567, "row"), "1,234,567 rows");
    for (const auto& [bytes, text] :
         std::initializer_list<std::pair<std::uint64_t, const char*>>{{0, "0 B"},
                                                                      {999, "999 B"},
                                                                      {1000, "1.0 KB"},
                                                                      {1536, "1.5 KB"},
                                                                      {184 << 20, "184 MB"},
                                                                      {1ULL << 50, "1024 TB"}})
        EXPECT_EQ(format_bytes(bytes), text);
}

} // namespace
} // namespace relaylens
