#pragma once

#include "models/base/text.h"

#include <initializer_list>
#include <string_view>

namespace relaylens::binlog {

/// Walks the keywords, bare names and punctuation of a statement. Strings, quoted names and comments are
/// passed over, but the content of a /*! version comment */ counts, as it does for the server.
class SqlWords {
public:
    /// Backslashes are ordinary characters under the SQL mode NO_BACKSLASH_ESCAPES.
    enum class Backslash : bool { Escapes, Ordinary };

    explicit SqlWords(std::string_view sql, Backslash backslash = Backslash::Escapes)
        : rest_(sql), backslash_(backslash) {}

    /// A word, a variable with its @, one punctuation mark, or the opening quote of something quoted.
    /// Empty at the end.
    std::string_view next();
    /// At the start: the word that says what the statement does, past MariaDB's SET STATEMENT ... FOR.
    std::string_view verb();
    /// After a comma: passes over plain numbers, strings and NULLs, each with the "," or "),(" that follows
    /// it. Most of a long statement is such a list.
    void skip_listed_literals();

private:
    void skip_past(std::string_view end);
    void skip_quoted(char quote);
    void skip_blanks_and_comments();

    std::string_view rest_;
    Backslash backslash_;
};

/// Ignores letter case.
[[gnu::always_inline]] inline bool is_one_of(std::string_view word,
                                             std::initializer_list<std::string_view> keywords) {
    bool found = false;
    for (const std::string_view keyword : keywords)
        found = found || (word.size() == keyword.size() && equals_ignoring_case(word, keyword));
    return found;
}

} // namespace relaylens::binlog
