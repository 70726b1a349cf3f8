#pragma once

#include "models/base/text.h"
#include "models/sql/statement_text.h"

#include <initializer_list>

namespace relaylens::sql {

struct Token {
    enum class Kind : std::uint8_t {
        End,
        Word,       ///< A keyword or a bare name.
        Variable,   ///< @mine, @@hostname
        Number,     ///< 15, 0xAB, 0b01, but also the bare name 2024_orders. Signs and points are symbols.
        String,     ///< With what is joined to its front: _latin1'a', N'a', X'61', b'01'.
        QuotedName, ///< In backticks, or in double quotes under ANSI_QUOTES.
        Symbol,     ///< One character.
        Blank,
        Comment,        ///< Optimizer hints too.
        ExecutableMark, ///< "/*!80000", "/*M!" or their "*/". What is between them is SQL.
    };

    std::string_view text;
    Kind kind = Kind::End;
    bool unclosed = false; ///< The text ended inside its quotes.
};

/// Splits SQL into tokens as a server does. Any bytes will do, but convert text to UTF-8 first: in sjis, gbk
/// and big5, the second byte of a character can be a backslash or a backtick. Copy it to look ahead.
class Lexer {
public:
    explicit Lexer(std::string_view text, Mode mode = {}) : rest_(text), mode_(mode) {}

    /// Passes over blanks, comments and the marks of executable comments.
    Token next();
    /// Passes over nothing.
    Token next_any();
    /// At the start: what says what the statement does, past MariaDB's SET STATEMENT ... FOR.
    Token verb();
    /// After a comma: passes over plain numbers, strings and NULLs, each with the "," or "),(" that follows
    /// it. Most of a long statement is such a list.
    void skip_listed_literals();

    /// What a String or a QuotedName stands for, and the text of any other token.
    std::string unquoted(const Token& token) const;
    Mode mode() const { return mode_; }

private:
    Token take(Token::Kind kind, std::size_t size);
    Token take_quoted(std::size_t opening);
    bool has_escapes(Token::Kind kind) const;

    std::string_view rest_;
    Mode mode_;
    bool in_executable_comment_ = false;
};

// For text that only quotes SQL, where quotes cannot be followed.

/// The keyword, bare name or number that `text` starts with, if any.
std::string_view leading_word(std::string_view text);
/// The comment that `text` starts with, if any.
std::string_view leading_comment(std::string_view text);

/// Ignores letter case.
[[gnu::always_inline]] inline bool is_one_of(std::string_view word,
                                             std::initializer_list<std::string_view> keywords) {
    bool found = false;
    for (const std::string_view keyword : keywords)
        found = found || (word.size() == keyword.size() && equals_ignoring_case(word, keyword));
    return found;
}

/// Whether a logged statement with this verb is DML. A SELECT is logged for the functions that it calls.
inline bool is_dml_verb(std::string_view verb) {
    return is_one_of(verb,
                     {"insert", "update", "delete", "replace", "load", "select", "with", "do", "call", "("});
}

/// After the verb of DDL: whether it goes on with [OR REPLACE] [TEMPORARY] TABLE.
bool continues_with_table(Lexer lexer);

} // namespace relaylens::sql
