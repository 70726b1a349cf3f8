#include "models/base/digits.h"
#include "models/base/text.h"
#include "models/binlog/json.h"
#include "models/binlog/json_string.h"
#include "models/binlog/value_text.h"
#include "models/platform/io/spool.h"

#include <gmock/gmock.h>

#include <random>

// What real servers write is tested against them, in integration/oracle. This is about everything else.
namespace relaylens::binlog {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string json_text(const std::string& document) {
    TextBuffer text;
    write_json(text, JsonNode::root(document), JsonSpacing::AsServer);
    return std::string(text.view());
}

std::string two_bytes(std::size_t number) {
    return {static_cast<char>(number), static_cast<char>(number >> 8)};
}

/// An array whose `count` elements all point to the one document.
std::string array_of(const std::string& document, std::size_t count) {
    const auto header_size = 4 + 3 * count;
    auto array = '\x02' + two_bytes(count) + two_bytes(header_size + document.size() - 1);
    while (count-- > 0)
        array += document[0] + two_bytes(header_size);
    return array + document.substr(1);
}

TEST(Digits, MatchTheStandardLibrary) {
    std::mt19937_64 random(1);
    char text[max_number_size];
    for (int round = 0; round < 20'000; ++round) {
        const auto bits = random();
        const auto number = static_cast<std::int64_t>(bits) >> round % 64;
        ASSERT_EQ(std::string(text, write_signed(text, number)), std::to_string(number));
        if (const auto real = std::bit_cast<double>(bits); std::isfinite(real)) {
            ASSERT_EQ(parse_number<double>({text, write_shortest(text, real)}), real);
        }
    }
}

TEST(JsonString, EscapesAByteAtAnyPlace) {
    const std::pair<std::string, std::string> escapes[] = {
        {"\"", "\\\""},      {"\\", "\\\\"}, {"\n", "\\n"},      {"\0"s, "\\u0000"},
        {"\x1f", "\\u001f"}, {"é", "é"},     {"\xff", "\\ufffd"}};
    for (const auto& [raw, escaped] : escapes) {
        for (const std::size_t before : {0, 1, 2, 3, 4, 7, 8, 14, 15, 16, 31, 8191, 8192}) {
            for (const std::size_t after : {0, 1, 2, 5, 17}) {
                TextBuffer text;
                write_json_string(text, std::string(before, 'a') + raw + std::string(after, 'z'));
                ASSERT_EQ(text.view(),
                          '"' + std::string(before, 'a') + escaped + std::string(after, 'z') + '"');
            }
        }
    }
}

TEST(BinaryJson, RefusesEndlessDocuments) {
    auto deep = "\x0c\x01x"s, bomb = deep;
    for (int level = 0; level < 200; ++level) {
        deep = array_of(deep, 1);
        bomb = level < 60 ? array_of(bomb, 2) : bomb;
    }
    EXPECT_THAT([&] { json_text(deep); }, ThrowsMessage<DecodeError>(HasSubstr("deep")));
    EXPECT_THAT([&] { json_text(bomb); }, ThrowsMessage<DecodeError>(HasSubstr("overlap")));
}

TEST(BinaryJson, RefusesADiffThatDoesNotFit) {
    const auto document = array_of("\x0c\x01x", 1);
    const auto replace = [](const std::string& path) {
        return '\0' + (static_cast<char>(path.size()) + path) + "\x03\x05\x09\0"s;
    };
    EXPECT_EQ(json_text(apply_json_diffs(document, replace("$[last]"))), "[9]");
    for (const auto* path : {"$[1]", "$.a", "$[", "$[x]", "$.\"a", "[0]", "$[0][1]"})
        EXPECT_THROW(apply_json_diffs(document, replace(path)), DecodeError) << path;
}

TEST(BinaryJson, TakesManyDiffsButRefusesEndlessShifting) {
    const auto inserts_at_front = [](std::size_t count) {
        std::string diffs;
        for (std::size_t number = 0; number < count; ++number)
            diffs += "\x01\x04$[0]\x03\x06" + two_bytes(number);
        return diffs;
    };
    const auto document = array_of("\x0c\x01x", 1);
    const auto text = json_text(apply_json_diffs(document, inserts_at_front(20'000) + "\x02\x04$[1]"));
    EXPECT_THAT(text, testing::StartsWith("[19999, 19997, 19996,"));
    EXPECT_THAT(text, testing::EndsWith(R"(1, 0, "x"])"));
    EXPECT_THAT([&] { apply_json_diffs(document, inserts_at_front(50'000)); },
                ThrowsMessage<DecodeError>(HasSubstr("1,000,000,000 members")));
}

TEST(DisplayText, ShowsDamagedValuesAsBytes) {
    const Column json{.type = ColumnType::Json, .kind = ValueKind::Json};
    const auto whole = array_of(array_of("\x0f\xf6\x04\x02\x01\x84\x05", 1), 1);
    EXPECT_EQ(display_text({&json, Value::State::Present, whole}), "[[4.5]]");
    for (std::size_t size = 1; size < whole.size(); ++size)
        EXPECT_THAT(display_text({&json, Value::State::Present, Bytes(whole).substr(0, size)}),
                    testing::StartsWith("0x02"));

    const Column columns[] = {{.type = ColumnType::Decimal, .kind = ValueKind::Decimal, .precision = 18},
                              {.type = ColumnType::Double, .kind = ValueKind::Double},
                              {.type = ColumnType::DateTime, .kind = ValueKind::DateTime, .scale = 6},
                              {.type = ColumnType::OldDateTime, .kind = ValueKind::DateTime},
                              {.type = ColumnType::Geometry, .kind = ValueKind::Geometry},
                              {.type = ColumnType::Varchar, .charset = Charset::named("utf16")},
                              {.type = ColumnType::Varchar, .charset = Charset::named("gbk")}};
    for (const auto& column : columns)
        EXPECT_EQ(display_text({&column, Value::State::Present, "\xdc\xff\xff\xff\xff\xff\xff\xff"}),
                  "0xDCFFFFFFFFFFFFFF");
}

TEST(DisplayText, CutsBetweenCharactersAndGivesBothReadings) {
    const Column text{.type = ColumnType::Blob, .charset = Charset::named("latin1")};
    EXPECT_EQ(display_text({&text, Value::State::Present, std::string(100'000, '\xe9')}, 5), "éé…");
    EXPECT_EQ(display_text({&text, Value::State::Present, "\xe9t\xe9"}, 5), "été");
    const Column integer{.type = ColumnType::Tiny, .kind = ValueKind::Integer};
    EXPECT_EQ(display_text({&integer, Value::State::Present, "\xff"}), "-1 (or 255)");
}

TEST(Spool, GivesBackLinesOfAnyLength) {
    std::mt19937 random(2);
    Spool spool(1000);
    std::string forwards;
    for (int index = 0; index < 60; ++index) {
        const auto line =
            std::string(random() % (index % 20 == 0 ? 700'000 : 900), static_cast<char>('A' + index)) + '\n';
        spool.text().append(line);
        forwards += line;
        spool.text().append(std::string(random() % 3000, '!'));
        spool.truncate(forwards.size());
    }
    std::string copied;
    spool.copy(0, spool.size(), [&](std::string_view piece) { copied += piece; });
    EXPECT_TRUE(copied == forwards);
}

} // namespace
} // namespace relaylens::binlog
