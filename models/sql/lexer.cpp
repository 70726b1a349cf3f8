#include "models/sql/lexer.h"

#include "models/base/byte_scan.h"

#include <algorithm>

namespace relaylens::sql {
namespace {

bool is_digit_byte(char byte) {
    return byte >= '0' && byte <= '9';
}

bool is_word_byte(char byte) {
    const char lower = static_cast<char>(byte | 0x20);
    return (lower >= 'a' && lower <= 'z') || is_digit_byte(byte) || byte == '_' || byte == '$' ||
           (byte & 0x80) != 0;
}

bool is_blank_byte(char byte) {
    return static_cast<unsigned char>(byte) <= ' ';
}

/// The index of the first byte from `start` on that fails `test`, or else the size.
std::size_t end_of_run(std::string_view text, std::size_t start, auto test) {
    return std::ranges::find_if_not(text.substr(start), test) - text.begin();
}

/// The index after the quote that closes the one at `opening`, or else npos.
[[gnu::always_inline]] inline std::size_t end_of_quoted(std::string_view text, std::size_t opening,
                                                        bool escapes) {
    const char quote = text[opening];
    const auto closing = static_cast<signed char>(quote),
               escape = static_cast<signed char>(escapes ? '\\' : quote);
    for (std::size_t index = opening + 1; index < text.size(); index += 2) {
        index += first_byte(text.substr(index),
                            [=](ByteBlock block) { return (block == closing) | (block == escape); });
        if (index < text.size() && text[index] == quote && !text.substr(index + 1).starts_with(quote))
            return index + 1;
    }
    return text.npos;
}

char unescaped(char letter) {
    const auto index = std::string_view("0bnrtZ").find(letter);
    return index == std::string_view::npos ? letter : std::string_view("\0\b\n\r\t\x1A", 6)[index];
}

} // namespace

Token Lexer::next() {
    using enum Token::Kind;
    for (;;) {
        rest_.remove_prefix(end_of_run(rest_, 0, is_blank_byte));
        if (const Token token = next_any(); token.kind != Comment && token.kind != ExecutableMark)
            return token;
    }
}

Token Lexer::next_any() {
    using enum Token::Kind;
    if (rest_.empty())
        return take(End, 0);
    if (const auto word = leading_word(rest_); !word.empty()) {
        if (rest_.substr(word.size()).starts_with('\'') &&
            (word[0] == '_' || is_one_of(word, {"n", "x", "b"})))
            return take_quoted(word.size());
        return take(is_digit_byte(word[0]) ? Number : Word, word.size());
    }
    switch (rest_[0]) {
    case '\'':
    case '"':
    case '`': return take_quoted(0);
    case '@': {
        const std::size_t name = rest_.starts_with("@@") ? 2 : 1, end = end_of_run(rest_, name, is_word_byte);
        return end == name || is_digit_byte(rest_[name]) ? take(Symbol, 1) : take(Variable, end);
    }
    case '*':
        if (!in_executable_comment_ || !rest_.starts_with("*/"))
            return take(Symbol, 1);
        in_executable_comment_ = false;
        return take(ExecutableMark, 2);
    case '/':
        if (rest_.starts_with("/*!") || rest_.starts_with("/*M!")) {
            in_executable_comment_ = true;
            return take(ExecutableMark, end_of_run(rest_, rest_.find('!') + 1, is_digit_byte));
        }
        [[fallthrough]];
    case '-':
    case '#': {
        const auto comment = leading_comment(rest_);
        return comment.empty() ? take(Symbol, 1) : take(Comment, comment.size());
    }
    default:
        return is_blank_byte(rest_[0]) ? take(Blank, end_of_run(rest_, 0, is_blank_byte)) : take(Symbol, 1);
    }
}

Token Lexer::verb() {
    Token token = next();
    if (!is_one_of(token.text, {"set"}) || !is_one_of(next().text, {"statement"}))
        return token;
    for (; token.kind != Token::Kind::End && !is_one_of(token.text, {"for"}); token = next()) {
        // It is logged with the mode that it sets, but was parsed in the session's.
        if (is_one_of(token.text, {"sql_mode"}))
            mode_ = {};
    }
    return next();
}

void Lexer::skip_listed_literals() {
    const bool escapes = has_escapes(Token::Kind::String);
    for (std::string_view list = rest_;; rest_ = list) {
        const auto skip = [&](std::string_view text) {
            const bool found = list.starts_with(text);
            list.remove_prefix(found ? text.size() : 0);
            return found;
        };
        skip(" ");
        if (list.starts_with('\'')) {
            list.remove_prefix(std::min(end_of_quoted(list, 0, escapes), list.size()));
        } else if (!skip("NULL")) {
            skip("-");
            const auto size = first_byte(
                list, [](ByteBlock block) { return (block < '.') | (block == '/') | (block > '9'); });
            if (size == 0)
                return;
            list.remove_prefix(size);
        }
        if (!skip(",") && !skip("),(") && !skip("), ("))
            return;
    }
}

std::string Lexer::unquoted(const Token& token) const {
    if (token.kind != Token::Kind::String && token.kind != Token::Kind::QuotedName)
        return std::string(token.text);
    const auto quoted = token.text.substr(leading_word(token.text).size());
    const auto inside = quoted.substr(1, quoted.size() - (token.unclosed ? 1 : 2));
    std::string value;
    for (std::size_t index = 0; index < inside.size(); ++index) {
        if (inside[index] == '\\' && has_escapes(token.kind) && index + 1 < inside.size()) {
            const char letter = inside[++index];
            if (letter == '%' || letter == '_') // These keep their backslash, for LIKE.
                value += '\\';
            value += unescaped(letter);
        } else {
            value += inside[index];
            index += inside[index] == quoted[0] ? 1 : 0;
        }
    }
    return value;
}

Token Lexer::take(Token::Kind kind, std::size_t size) {
    const Token token{.text = rest_.substr(0, size), .kind = kind, .unclosed = size == rest_.npos};
    rest_.remove_prefix(token.text.size());
    return token;
}

Token Lexer::take_quoted(std::size_t opening) {
    const bool name = rest_[opening] == '`' || (rest_[opening] == '"' && mode_.ansi_quotes);
    const auto kind = name ? Token::Kind::QuotedName : Token::Kind::String;
    return take(kind, end_of_quoted(rest_, opening, has_escapes(kind)));
}

bool Lexer::has_escapes(Token::Kind kind) const {
    return kind == Token::Kind::String && mode_.backslash != Mode::Backslash::Ordinary;
}

std::string_view leading_word(std::string_view text) {
    return text.substr(0, end_of_run(text, 0, is_word_byte));
}

std::string_view leading_comment(std::string_view text) {
    if (text.starts_with("/*"))
        return text.substr(0, std::min(text.find("*/", 2), text.size() - 2) + 2);
    const bool dashes = text.starts_with("--") && (text.size() == 2 || is_blank_byte(text[2]));
    return text.substr(0, dashes || text.starts_with('#') ? text.find('\n') : 0);
}

bool continues_with_table(Lexer lexer) {
    auto object = lexer.next().text;
    while (is_one_of(object, {"or", "replace", "temporary"}))
        object = lexer.next().text;
    return is_one_of(object, {"table"});
}

} // namespace relaylens::sql
