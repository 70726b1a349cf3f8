#include "models/sql/masking.h"

#include "models/base/text.h"
#include "models/sql/credentials.h"
#include "models/sql/lexer.h"

#include <simdutf.h>

#include <ranges>

namespace relaylens::sql {
namespace {

constexpr std::string_view ellipsis = "…";

/// After these, quotes hold a name.
bool introduces_name(std::string_view word) {
    return is_one_of(word, {"transaction", "table", "column", "channel", "database", "source", "master",
                            "user", "host", "log", "file", "plugin"});
}

/// After these, a bare number may be a value.
bool introduces_values(std::string_view word) {
    return is_one_of(word, {"select", "insert", "update", "delete", "replace", "call", "set", "where",
                            "value", "values", "entry", "key", "default", "do", "execute", "check",
                            "longitude", "latitude"});
}

/// Whether `mode` may not be the one in which `text` was written.
bool may_differ_from_mode(std::string_view text) {
    // A statement that sets sql_mode for itself is logged with the new one. Servers escape the password
    // hashes that they log in any mode. After an invalid byte, a backslash may be half of a character.
    return lowercase(text).contains("sql_mode") || without_credentials(text) != text ||
           !simdutf::validate_utf8(text.data(), text.size());
}

/// Whether what follows `token` may be part of a value.
bool may_end_elsewhere(const Token& token, Mode mode) {
    if (token.kind == Token::Kind::Word) // $$a quoted text$$
        return token.text.starts_with('$') && token.text.rfind('$') > 0;
    return token.unclosed ||
           (token.kind == Token::Kind::String && mode.backslash == Mode::Backslash::Unknown &&
            token.text.contains(std::string{'\\', token.text.back()}));
}

} // namespace

std::string mask_message(std::string_view message) {
    std::string kept;
    std::string_view previous; // The last word, while only spaces and colons follow it.
    bool among_values = false;
    while (!message.empty()) {
        const char c = message.front();
        auto piece = leading_word(message);
        // Applications put the customer or the request into a comment.
        if (!leading_comment(message).empty())
            return kept.append(ellipsis);
        if (!piece.empty()) {
            if (among_values && c >= '0' && c <= '9')
                return kept.append(ellipsis);
            among_values = among_values || introduces_values(piece);
            previous = piece;
        } else if (c == '\'' && !previous.empty() && previous.end() == message.begin() && !among_values &&
                   is_one_of(leading_word(message.substr(1)), {"s", "t"})) {
            piece = message.substr(0, 1); // can't, source's
        } else if (c == '\'' || c == '"') {
            const auto end = message.find(c, 1);
            if (among_values || !introduces_name(previous) || end == message.npos)
                return kept.append(ellipsis);
            piece = message.substr(0, end + 1);
            previous = {};
        } else {
            piece = message.substr(0, 1);
            if (c == '=')
                return kept.append("= ").append(ellipsis);
            if (c != ' ' && c != ':')
                previous = {};
        }
        kept += piece == "\n" ? " " : piece;
        message.remove_prefix(piece.size());
    }
    return kept;
}

std::string mask_sql(std::string_view text, Mode mode) {
    using enum Token::Kind;
    Lexer lexer(text, may_differ_from_mode(text) ? Mode() : mode);
    std::string kept;
    for (Token token = lexer.next_any(); token.kind != End; token = lexer.next_any()) {
        if (may_end_elsewhere(token, lexer.mode()))
            return kept.append(ellipsis);
        if (token.kind == Comment)
            kept += ' ';
        else if (token.kind == String)
            kept.append(leading_word(token.text)) += '?';
        else if (token.kind == Number || is_one_of(token.text, {"true", "false"}))
            kept += '?';
        else if (const auto version = token.text.find('!') + 1; token.kind == ExecutableMark && version > 0)
            kept.append(token.text.substr(0, version)) += version < token.text.size() ? "?" : "";
        else
            kept += token.text;
    }
    return std::string(trimmed(kept));
}

} // namespace relaylens::sql
