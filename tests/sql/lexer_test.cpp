#include "models/sql/lexer.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <utility>

namespace relaylens::sql {
namespace {

constexpr Mode ansi_quotes{Mode::Backslash::Escapes, true}, no_escapes{Mode::Backslash::Ordinary};

/// Each token but blanks, after a letter for its kind. An unclosed one ends with "…".
std::string tokens_of(std::string_view text, Mode mode) {
    std::string tokens;
    Lexer lexer(text, mode);
    for (Token token = lexer.next_any(); token.kind != Token::Kind::End; token = lexer.next_any()) {
        if (token.kind != Token::Kind::Blank)
            tokens += fmt::format("{}[{}{}]", " wvnsqp cx"[std::to_underlying(token.kind)], token.text,
                                  token.unclosed ? "…" : "");
    }
    return tokens;
}

TEST(Lexer, SplitsAsAServerDoes) {
    for (const auto& [mode, text, tokens] : std::initializer_list<std::tuple<Mode, const char*, const char*>>{
             {{}, "é$_1.`a``b\\`", "w[é$_1]p[.]q[`a``b\\`]"},
             {{}, "-1.5 0xAB 0b01", "p[-]n[1]p[.]n[5]n[0xAB]n[0b01]"},
             {{}, "x'61' B'01' N'a' _latin1'b' y'c'", "s[x'61']s[B'01']s[N'a']s[_latin1'b']w[y]s['c']"},
             {{}, "@a @@b u@'h' u@10", "v[@a]v[@@b]w[u]p[@]s['h']w[u]p[@]n[10]"},
             {{}, R"('it''s' '' 'a\'b' "c\"d")", R"(s['it''s']s['']s['a\'b']s["c\"d"])"},
             {no_escapes, R"('a\' "b\")", R"(s['a\']s["b\"])"},
             {ansi_quotes, R"("a\" 'b\'')", R"(q["a\"]s['b\''])"},
             {{}, R"('a\')", R"(s['a\'…])"},
             {{}, "`a``", "q[`a``…]"},
             {{}, "a--1 -- it's\nb #'\n--", "w[a]p[-]p[-]n[1]c[-- it's]w[b]c[#']c[--]"},
             {{}, "/*+ BKA(t) */ /*/ ' */ /* open", "c[/*+ BKA(t) */]c[/*/ ' */]c[/* open]"},
             {{}, "/*!80000a '*/' */ /*M! b*/", "x[/*!80000]w[a]s['*/']x[*/]x[/*M!]w[b]x[*/]"},
             {{}, "2*/*'*/3", "n[2]p[*]c[/*'*/]n[3]"}})
        EXPECT_EQ(tokens_of(text, mode), tokens);
}

TEST(Lexer, Unquotes) {
    for (const auto& [mode, text, value] : std::initializer_list<std::tuple<Mode, const char*, const char*>>{
             {{}, R"(_utf8'a''b\'\n\\\%"')", "a'b'\n\\\\%\""},
             {no_escapes, R"('a\n')", R"(a\n)"},
             {ansi_quotes, R"("a""\n")", R"(a"\n)"},
             {{}, "`a``b", "a`b"},
             {{}, "bare", "bare"}}) {
        Lexer lexer(text, mode);
        EXPECT_EQ(lexer.unquoted(lexer.next()), value);
    }
}

TEST(Lexer, SkipsListedLiteralsToTheStartOfATokenAndPastNoWord) {
    const std::array pieces{
        "'", "'", "\\", ",", ",", "),(", "1", "-", " ", "NULL", "a", "\"", "'sixteen bytes and more',"};
    std::mt19937 random(3);
    int skips = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text;
        for (auto count = random() % 12; count > 0; --count)
            text += pieces[random() % pieces.size()];
        Lexer slow(text, round % 2 == 0 ? no_escapes : Mode());
        Lexer fast = slow;
        fast.skip_listed_literals();
        const char* landed = fast.next().text.data();
        for (Token token = slow.next(); token.text.data() != landed; token = slow.next(), ++skips) {
            ASSERT_LT(token.text.data(), landed) << text;
            ASSERT_TRUE(token.kind != Token::Kind::Word || token.text == "NULL") << text;
        }
    }
    EXPECT_GT(skips, 500);
}

} // namespace
} // namespace relaylens::sql
