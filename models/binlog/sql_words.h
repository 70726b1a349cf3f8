#pragma once

#include <string_view>

namespace relaylens::binlog {

/// Walks the keywords, bare names and punctuation of a statement. Strings, quoted names and comments are
/// passed over, but the content of a /*! version comment */ counts, as it does for the server.
class SqlWords {
public:
    explicit SqlWords(std::string_view sql) : rest_(sql) {}

    /// A word, a variable with its @, one punctuation mark, or the opening quote of something quoted.
    /// Empty at the end.
    std::string_view next();

private:
    void skip_past(std::string_view end);
    void skip_quoted(char quote);
    void skip_blanks_and_comments();

    std::string_view rest_;
};

} // namespace relaylens::binlog
