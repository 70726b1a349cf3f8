#include "models/binlog/sql_words.h"

#include "models/base/byte_scan.h"

#include <algorithm>

namespace relaylens::binlog {
namespace {

bool is_word_byte(char byte) {
    const char lower = static_cast<char>(byte | 0x20);
    return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' || byte == '$' ||
           byte == '@' || (byte & 0x80) != 0;
}

bool is_blank_byte(char byte) {
    return static_cast<unsigned char>(byte) <= ' ';
}

} // namespace

std::string_view SqlWords::next() {
    skip_blanks_and_comments();
    const std::size_t size = std::ranges::find_if_not(rest_, is_word_byte) - rest_.begin();
    const auto word = rest_.substr(0, std::max<std::size_t>(size, 1));
    rest_.remove_prefix(word.size());
    if (word == "'" || word == "\"" || word == "`")
        skip_quoted(word[0]);
    return word;
}

std::string_view SqlWords::verb() {
    auto word = next();
    if (!is_one_of(word, {"set"}) || !is_one_of(next(), {"statement"}))
        return word;
    while (!word.empty() && !is_one_of(word, {"for"}))
        word = next();
    return next();
}

void SqlWords::skip_listed_literals() {
    const auto take = [&](std::string_view text) {
        const bool found = rest_.starts_with(text);
        rest_.remove_prefix(found ? text.size() : 0);
        return found;
    };
    const auto take_number = [&] {
        take("-");
        const auto size =
            first_byte(rest_, [](ByteBlock block) { return (block < '.') | (block == '/') | (block > '9'); });
        rest_.remove_prefix(size);
        return size > 0;
    };
    std::string_view after_last = rest_;
    for (;; after_last = rest_) {
        take(" ");
        if (take("'"))
            skip_quoted('\'');
        else if (!take("NULL") && !take_number())
            break;
        if (!take(",") && !take("),(") && !take("), ("))
            break;
    }
    rest_ = after_last;
}

void SqlWords::skip_past(std::string_view end) {
    const auto found = rest_.find(end);
    rest_.remove_prefix(found == rest_.npos ? rest_.size() : found + end.size());
}

void SqlWords::skip_quoted(char quote) {
    const bool escapes = quote != '`' && backslash_ == Backslash::Escapes;
    const auto end = static_cast<signed char>(quote),
               escape = static_cast<signed char>(escapes ? '\\' : quote);
    for (bool ended = false; !ended;) {
        const auto index =
            first_byte(rest_, [=](ByteBlock block) { return (block == end) | (block == escape); });
        ended = index == rest_.size() || rest_[index] == quote;
        rest_.remove_prefix(std::min(index + (ended ? 1 : 2), rest_.size()));
    }
}

void SqlWords::skip_blanks_and_comments() {
    while (!rest_.empty()) {
        if (is_blank_byte(rest_[0])) {
            rest_.remove_prefix(1);
        } else if (rest_.starts_with("/*!") || rest_.starts_with("/*M!")) {
            skip_past("!");
            rest_.remove_prefix(std::min(rest_.find_first_not_of("0123456789"), rest_.size()));
        } else if (rest_.starts_with("/*")) {
            rest_.remove_prefix(2);
            skip_past("*/");
        } else if (rest_.starts_with("*/")) {
            rest_.remove_prefix(2);
        } else if (rest_[0] == '#' ||
                   (rest_.starts_with("--") && rest_.size() > 2 && is_blank_byte(rest_[2]))) {
            skip_past("\n");
        } else {
            return;
        }
    }
}

} // namespace relaylens::binlog
