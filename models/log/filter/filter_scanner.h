#pragma once

#include "models/log/filter/filter_tree.h"

namespace relaylens::log {

/// Reads the words, values and signs of a filter, and words mistakes with their column.
class FilterScanner {
public:
    struct Token {
        std::string text; ///< Without its quotes. Backticks stay.
        bool quoted = false;
        std::size_t start = 0;
        std::size_t end = 0;
    };

    /// `keywords` may be null. It receives the place of each keyword and field that is taken.
    FilterScanner(std::string_view text, std::vector<TextSpan>* keywords)
        : text_(text), keywords_(keywords) {}

    /// All of these skip spaces first.
    bool at_end();
    bool sees(char sign);
    bool take(char sign);
    /// A whole word in any letter case, or `sign` if that is not empty.
    bool sees_keyword(std::string_view keyword, std::string_view sign = {});
    bool take_keyword(std::string_view keyword, std::string_view sign = {});
    /// A name that a colon or a comparison follows, as in "table:" and "row.id =".
    std::optional<Token> take_field();
    /// A colon is Relation::Contains.
    std::optional<Token> take_relation(Relation& relation);
    /// A word or a quoted phrase. `expected` names it for the message if there is none.
    Token take_value(std::string_view expected);
    /// Adds the next word to a value without quotes if `belongs`, as "MB" does after "10".
    void extend(Token& value, bool (*belongs)(std::string_view so_far, std::string_view next));

    [[noreturn]] void fail(const Token& token, const std::string& problem) const;
    /// Points at what comes next.
    [[noreturn]] void fail_expecting(std::string_view expected);

private:
    std::string_view rest() const { return text_.substr(position_); }
    void skip_spaces();
    void mark_keyword(std::size_t start, std::size_t end);
    std::size_t word_end(std::size_t start) const;
    Token take_quoted(std::string_view opening, std::string_view closing);

    std::string_view text_;
    std::vector<TextSpan>* keywords_;
    std::size_t position_ = 0;
};

} // namespace relaylens::log
