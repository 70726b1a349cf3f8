#include "models/log/filter/filter.h"

#include "models/log/filter/filter_literal.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;
using binlog::ValueKind;
using testing::HasSubstr;

const WallTime noon = parse_time("2027-01-01T12:00:00Z", {});
const std::string uuid = "ceff8246-0635-11f2-bc0c-02fc00000001";

/// A row of (id INT, status VARCHAR), or a statement.
struct Change {
    struct Image {
        std::int32_t id = 0;
        std::optional<std::string> status;
    };
    ChangeType type = ChangeType::Insert;
    sql::TableName table;
    std::optional<Image> before, after;
    std::string sql;
};

std::vector<binlog::Value> values_of(const std::optional<Change::Image>& image, const binlog::Table& table) {
    using enum binlog::Value::State;
    if (!image)
        return {};
    return {{&table.columns[0], Present, {reinterpret_cast<const char*>(&image->id), sizeof image->id}},
            {&table.columns[1], image->status ? Present : Null,
             image->status ? *image->status : std::string_view()}};
}

bool matches(const Filter& filter, const TransactionFacts& facts, const Change& change) {
    ChangeMatcher matcher(filter);
    matcher.begin(facts);
    if (change.type >= ChangeType::Ddl)
        return matcher.matches(
            {.kind = change.type == ChangeType::Ddl ? binlog::QueryKind::Ddl : binlog::QueryKind::Statement,
             .schema = change.table.schema,
             .sql = change.sql});
    const binlog::Table table{.schema = change.table.schema,
                              .name = change.table.name,
                              .columns = {{.type = binlog::ColumnType::Long,
                                           .kind = ValueKind::Integer,
                                           .fixed_size = 4,
                                           .signedness = binlog::Signedness::Signed,
                                           .name = "id"},
                                          {.type = binlog::ColumnType::Varchar, .name = "status"}},
                              .names = binlog::NameOrigin::Log};
    const binlog::RowsEvent event{.table = &table, .action = static_cast<binlog::RowAction>(change.type)};
    const auto before = values_of(change.before, table);
    const auto after = values_of(change.after, table);
    matcher.set_rows_query(change.sql);
    const bool matched = matcher.matches(event, {before, after});
    EXPECT_NE(matcher.judge(event), matched ? Verdict::No : Verdict::Yes);
    return matched;
}

TransactionFacts facts_numbered(std::int64_t number) {
    return {.id = gtid::Gtid{{gtid::Uuid::parse(uuid).value()}, number},
            .time = noon + number * 1s + 500ms,
            .server_id = static_cast<std::uint32_t>(number % 2),
            .rows = 1000 * number,
            .size = number << 20,
            .place = FilePosition{"bin.000009", static_cast<std::uint64_t>(100 * number)}};
}

TEST(Filter, ReadsTermsAsPeopleTypeThem) {
    const Change paid{
        ChangeType::Update, {"shop", "order.items"}, {{-7, "Öffen \"x\""}}, {{-7, {}}}, "UPDATE It's"};
    const std::vector<std::string> matching{"",
                                            " \t",
                                            "SCHEMA:Shop",
                                            "schema: sh*",
                                            "table:`order.items`",
                                            "table:shop.*items",
                                            "table:a, `order.items`",
                                            "table != orders",
                                            "Type:Insert,UPDATE",
                                            "type=update",
                                            "gtid:" + uuid + ":1-3",
                                            uuid + ":3",
                                            "gtid:'" + uuid + ":9,\n" + uuid + ":3'",
                                            "server_id=1",
                                            "rows>2,999",
                                            "rows == 3000",
                                            "size>2.5 MB",
                                            "size = 3mib",
                                            "size<=3145728",
                                            "time > 2027-01-01 12:00:03 UTC",
                                            "time = '2027-01-01T13:00:03+01:00'",
                                            "time > 1h",
                                            "row.id = -7",
                                            "ROW.ID=-7.0",
                                            "row.@1 < 0",
                                            "row.`id` <> 7",
                                            "after.status = NULL",
                                            "before.status != null",
                                            "row.status = 'öffen \"X\"'",
                                            "row.status = \"öffen \\\"x\\\"\"",
                                            "row.status:ffe",
                                            "changed:status",
                                            "changed:@2",
                                            "sql:'it''s'",
                                            "sql:“update it”",
                                            "ÖFFEN",
                                            "shop.order",
                                            "-7",
                                            "not unsafe",
                                            "!unsafe && (x || shop)",
                                            "not(type:delete)and(shop)",
                                            "shop\u00a0type:update",
                                            "shop or x and y"};
    const std::vector<std::string> failing{"schema:sho",
                                           "table:order",
                                           "table:`order*`",
                                           "type:ddl",
                                           "gtid:" + uuid + ":4-9",
                                           "gtid:0-1-3",
                                           "rows > 3000",
                                           "time <= '2027-01-01 12:00:03Z'",
                                           "row.id = 7",
                                           "row.id = x",
                                           "row.nothing != 1",
                                           "row.@3 = 1",
                                           "after.status != x",
                                           "after.status = 'null'",
                                           "changed:id",
                                           "null",
                                           "\"unsafe\"",
                                           "status",
                                           "(shop or x) and y",
                                           "not shop x",
                                           "shop z"};
    for (const auto& text : matching)
        EXPECT_TRUE(matches(Filter::parse(text, noon), facts_numbered(3), paid)) << text;
    for (const auto& text : failing)
        EXPECT_FALSE(matches(Filter::parse(text, noon), facts_numbered(3), paid)) << text;
    EXPECT_EQ(Filter::parse("gtid:0-1-5-9").judge({.id = gtid::MariadbGtid{0, 1, 9}}), Verdict::Yes);
    EXPECT_EQ(Filter::parse("gtid:0-1-5-9,0-2-10").judge({.id = gtid::MariadbGtid{0, 1, 10}}), Verdict::No);
}

TEST(Filter, ReadsTimesInTheGivenZoneUnlessTheyNameOne) {
    for (const auto* text :
         {"time = 2027-01-01 12:00", "time = 2027-01-01 13:00 +01:00", "time = now", "time = 'today 12:00'"})
        EXPECT_EQ(Filter::parse(text, noon, Zone::Utc).judge({.time = noon}), Verdict::Yes) << text;
}

TEST(Filter, OrdersPositionsAcrossFiles) {
    for (const auto& [text, expected] : {std::pair{"position = bin.000009:300", Verdict::Yes},
                                         {"position > bin.000009:300", Verdict::No},
                                         {"position >= \"bin.000008:9000\"", Verdict::Yes},
                                         {"position < bin.1000000:4", Verdict::Yes}})
        EXPECT_EQ(Filter::parse(text).judge(facts_numbered(3)), expected) << text;
}

TEST(Filter, NamesAColumnThatNoTestedRowHad) {
    const Change change{.table = {"shop", "orders"}, .after = {{7, "open"}}};
    const Filter filter = Filter::parse("before.id = 1 or row.ID = 1 or row.stauts = open or row.@3 = 1");
    EXPECT_THAT(filter.missing_columns(), testing::IsEmpty());
    EXPECT_FALSE(matches(filter, facts_numbered(3), change));
    EXPECT_THAT(filter.missing_columns(),
                testing::ElementsAre(HasSubstr("column stauts."), HasSubstr("column @3.")));
}

TEST(Filter, FindsItsKeywordsUpToAMistake) {
    const auto keywords_in = [](std::string_view text) {
        std::string found;
        for (const auto [start, end] : filter_keyword_spans(text))
            found.append(text.substr(start, end - start)) += '|';
        return found;
    };
    EXPECT_EQ(keywords_in("table:orders AND not (row.id = 1 || \"or\") rows > 5"),
              "table:|AND|not|row.||||rows|");
    EXPECT_EQ(keywords_in("é or tabel:x and y"), "or|");
    EXPECT_EQ(keywords_in(""), "");
}

TEST(Filter, SaysWhereAMistakeIsAndWhatWasExpected) {
    const std::vector<std::tuple<std::string, std::size_t, std::size_t, std::string>> cases{
        {"tabel:orders", 1, 5, "expected schema, table"},
        {"é rows > many", 10, 4, "expected a whole number, not many"},
        {"rows > 1,5", 8, 3, "expected a whole number"},
        {"rows >", 7, 1, "expected a number at the end"},
        {"size > 1XB", 8, 3, "expected a size"},
        {"time > soon", 8, 4, "expected a time"},
        {"position > 120", 12, 3, "expected a place"},
        {"type:upsert", 6, 6, "expected insert, update"},
        {"table > a", 7, 1, "expected : or !="},
        {"table:a.b.c", 7, 5, "expected TABLE or SCHEMA.TABLE"},
        {"gtid:abc", 6, 3, "expected GTIDs"},
        {"row. = 1", 1, 4, "expected a column"},
        {"row.a < null", 7, 1, "expected = or !="},
        {"(a or b", 8, 1, "expected a ) at the end"},
        {"a)", 2, 1, "not )"},
        {"a and or b", 7, 2, "expected a term, not or"},
        {"a not", 6, 1, "expected a term at the end"},
        {"sql:\"open", 5, 5, "expected a \" to end"},
        {"table:`a", 7, 2, "expected a ` to end"},
        {std::string(100000, '('), 102, 1, "at most 100 levels"},
    };
    for (const auto& [text, column, length, message] : cases) {
        SCOPED_TRACE(text.substr(0, 20));
        EXPECT_THAT([&] { Filter::parse(text); },
                    testing::Throws<FilterError>(
                        testing::AllOf(testing::Property(&FilterError::column, column),
                                       testing::Property(&FilterError::length, length),
                                       testing::Property(&FilterError::what, HasSubstr(message)))));
    }
}

TEST(FilterLiteral, FindsTextAsIfItWereFoldedFirst) {
    const std::vector<std::string> pieces{"a", "A", "k",      "I",      "@",    "`",
                                          "É", "é", "\u0130", "\u212A", "\xC3", "padding "};
    std::mt19937 random(1);
    const auto text_of = [&](std::size_t count, std::size_t kinds) {
        std::string text;
        while (count-- > 0)
            text += pieces[random() % 2 == 0 ? random() % kinds : pieces.size() - 1];
        return text;
    };
    for (int round = 0; round < 20'000; ++round) {
        const std::size_t kinds = 1 + random() % pieces.size();
        const auto text = text_of(random() % 16, kinds), wanted = sql::folded(text_of(random() % 4, kinds));
        ASSERT_EQ(contains_folded(text, wanted), sql::folded(text).contains(wanted))
            << wanted << " in " << text;
    }
}

TEST(FilterLiteral, ComparesEachKindOfValueAsThatKind) {
    const auto order = [](const binlog::Column& column, std::string_view data, std::string_view literal) {
        const auto result =
            FilterLiteral(literal, false).order_of({&column, binlog::Value::State::Present, data});
        return result < 0 ? '<' : result > 0 ? '>' : result == 0 ? '=' : '?';
    };
    const binlog::Column big{
        .type = binlog::ColumnType::LongLong, .kind = ValueKind::Integer, .fixed_size = 8};
    const std::string ones(8, '\xff');
    EXPECT_EQ(order(big, ones, "18446744073709551615"), '=');
    EXPECT_EQ(order(big, ones, "18446744073709551614"), '>');
    EXPECT_EQ(order(big, ones, "-1"), '=');
    EXPECT_EQ(order(big, ones, "1e20"), '<');

    const binlog::Column date{.type = binlog::ColumnType::Date, .kind = ValueKind::Date, .fixed_size = 3};
    const std::uint32_t day = 2027 << 9 | 2 << 5 | 3;
    const std::string_view stored(reinterpret_cast<const char*>(&day), 3);
    EXPECT_EQ(order(date, stored, "2027-2-3"), '=');
    EXPECT_EQ(order(date, stored, "2027-02-03T00:00:00.000"), '=');
    EXPECT_EQ(order(date, stored, "2027-02-03 00:01"), '<');
    EXPECT_EQ(order(date, stored, "0000-00-00"), '>');
    EXPECT_EQ(order(date, stored, "soon"), '?');

    const binlog::Column bytes{.type = binlog::ColumnType::Varchar, .charset = &binlog::Charset::binary()};
    EXPECT_EQ(order(bytes, "ab", "0x6162"), '=');
    EXPECT_EQ(order(bytes, "ab", "ab"), '=');
}

class FilterProperty : public testing::Test {
protected:
    /// A filter as text, and as plain code.
    struct Expression {
        std::string text;
        std::function<bool(const TransactionFacts&, const Change&)> holds;
        int precedence = 2; ///< Or is 0, and is 1.
    };

    int below(int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); }
    std::string any(std::initializer_list<std::string_view> choices) {
        return std::string(choices.begin()[below(static_cast<int>(choices.size()))]);
    }

    Change any_change() {
        const auto image = [&] {
            return Change::Image{below(4),
                                 below(3) == 0 ? std::nullopt : std::optional(any({"open", "paid"}))};
        };
        Change change{static_cast<ChangeType>(below(5)), {any({"shop", "crm"}), any({"items", "carts"})}};
        if (change.type == ChangeType::Update || change.type == ChangeType::Delete)
            change.before = image();
        if (change.type <= ChangeType::Update)
            change.after = image();
        if (change.type == ChangeType::Ddl)
            change.sql = "TRUNCATE " + change.table.name;
        if (change.type == ChangeType::Statement)
            change.sql = "DELETE FROM " + change.table.name + any({"", " LIMIT 5"});
        return change;
    }

    Expression any_term() {
        const int n = below(4);
        const auto sign = any({"=", "!=", "<", "<=", ">", ">="});
        const auto compare = [sign](auto left, auto right) {
            return std::cmp_equal(left, right)
                       ? sign.contains('=') && sign != "!="
                       : sign == "!=" || sign.contains(std::cmp_less(left, right) ? '<' : '>');
        };
        const auto word = any({"shop", "crm", "items", "carts", "open", "paid"});
        const auto either = [](const Change& c, auto test) {
            return (c.before && test(*c.before)) || (c.after && test(*c.after));
        };
        const std::vector<Expression> terms{
            {"schema:" + word, [=](auto&, auto& c) { return c.table.schema == word; }},
            {"table:" + word, [=](auto&, auto& c) { return c.table.name == word; }},
            {"table:shop.*t*s", [=](auto&, auto& c) { return c.table.schema == "shop"; }},
            {fmt::format("type:{}", std::array{"insert", "update", "delete", "ddl"}.at(n)),
             [=](auto&, auto& c) { return std::to_underlying(c.type) == n; }},
            {fmt::format("gtid:{}:1-{}", uuid, n + 1),
             [=](auto& f, auto&) { return std::get<gtid::Gtid>(*f.id).number <= n + 1; }},
            {fmt::format("rows {} {}000", sign, n + 1),
             [=](auto& f, auto&) { return compare(*f.rows, (n + 1) * 1000); }},
            {fmt::format("size{}{}MB", sign, n), [=](auto& f, auto&) { return compare(*f.size, n << 20); }},
            {fmt::format("server_id {} {}", sign, n),
             [=](auto& f, auto&) { return compare(*f.server_id, n); }},
            {fmt::format("time {} '2027-01-01 12:00:0{}.5Z'", sign, n),
             [=](auto& f, auto&) { return compare((*f.time - noon) / 1s, n); }},
            {fmt::format("row.id {} {}", sign, n),
             [=](auto&, auto& c) { return either(c, [&](auto& image) { return compare(image.id, n); }); }},
            {"after.status = null", [=](auto&, auto& c) { return c.after && !c.after->status; }},
            {"changed:status",
             [=](auto&, auto& c) { return c.before && c.after && c.before->status != c.after->status; }},
            {"sql:" + word, [=](auto&, auto& c) { return c.sql.contains(word); }},
            {"unsafe", [=](auto&, auto& c) { return c.sql.contains("LIMIT"); }},
            {word, [=](auto&, auto& c) {
                 return c.table.schema == word || c.table.name == word ||
                        either(c, [&](auto& image) { return image.status == word; });
             }}};
        return terms.at(below(static_cast<int>(terms.size())));
    }

    Expression any_expression(int depth) {
        const auto operand = [&](int precedence) {
            auto inner = any_expression(depth - 1);
            if (inner.precedence < precedence || below(8) == 0)
                inner.text = '(' + inner.text + ')';
            return inner;
        };
        const int kind = depth == 0 ? 3 : below(4);
        if (kind == 3)
            return any_term();
        const auto left = operand(kind);
        if (kind == 2)
            return {"NOT " + left.text, [=](auto& f, auto& c) { return !left.holds(f, c); }};
        const auto right = operand(kind);
        if (kind == 1)
            return {left.text + any({" ", " and "}) + right.text,
                    [=](auto& f, auto& c) { return left.holds(f, c) && right.holds(f, c); }, kind};
        return {left.text + " or " + right.text,
                [=](auto& f, auto& c) { return left.holds(f, c) || right.holds(f, c); }, kind};
    }

    std::mt19937 random{20270101}; // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
};

TEST_F(FilterProperty, AgreesWithANaiveEvaluatorAndNeverJudgesWrongly) {
    int decided = 0;
    for (int round = 0; round < 3000; ++round) {
        const auto expression = any_expression(3);
        SCOPED_TRACE(expression.text);
        const auto filter = Filter::parse(expression.text);
        auto facts = facts_numbered(1 + below(4));
        std::set<ChangeType> types;
        std::vector<sql::TableName> tables;
        bool found = false;
        for (int left = below(3); left >= 0; --left) {
            const auto change = any_change();
            ASSERT_EQ(matches(filter, facts, change), expression.holds(facts, change));
            found = found || expression.holds(facts, change);
            types.insert(change.type);
            tables.push_back(change.table);
        }
        const std::vector type_list(types.begin(), types.end());
        facts.types = below(4) == 0 ? std::span<const ChangeType>() : type_list;
        facts.tables = type_list.back() >= ChangeType::Ddl ? std::span<const sql::TableName>() : tables;
        if (below(4) == 0)
            facts = {.types = facts.types, .tables = facts.tables};
        ASSERT_NE(filter.judge(facts), found ? Verdict::No : Verdict::Yes);
        decided += filter.judge(facts) != Verdict::Unknown ? 1 : 0;
    }
    EXPECT_GT(decided, 1000);
}

TEST_F(FilterProperty, QuotesAnyTextAndParsesOrRefusesAnyInput) {
    for (int round = 0; round < 5000; ++round) {
        std::string text;
        for (int left = below(6); left >= 0; --left)
            text +=
                any({"a", "or", " ", "\"", "'", "`",    "\\",   "*",     ".",    ",",    ":", "(", ")",
                     "=", "!",  "<", "é",  "“", "row.", "size", "table", "gtid", "time", "1", "-", "null"});
        SCOPED_TRACE(text);
        const Change change{ChangeType::Insert, {text, text}, {}, {{1, text}}};
        const auto quoted =
            fmt::format("table:{0}.{0} row.status = {1} {1}", filter_name(text), filter_text(text));
        ASSERT_TRUE(matches(Filter::parse(quoted), facts_numbered(1), change)) << quoted;
        try {
            matches(Filter::parse(text), facts_numbered(1), change);
        } catch (const FilterError& mistake) {
            ASSERT_LE(mistake.column() + mistake.length(), text.size() + 2);
        }
    }
}

} // namespace
} // namespace relaylens::log
