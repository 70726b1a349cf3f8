#include "models/log/filter/filter_scanner.h"

#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/base/utf8.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// Chat and word processors turn plain quotes and spaces into the others.
constexpr std::array<Pair, 4> quotes{{{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}};
constexpr std::array<std::string_view, 5> spaces{" ", "\t", "\n", "\r", "\u00a0"};

constexpr std::array<std::pair<std::string_view, Relation>, 9> relations{{{"<=", Relation::LessOrEqual},
                                                                          {">=", Relation::GreaterOrEqual},
                                                                          {"!=", Relation::Unequal},
                                                                          {"<>", Relation::Unequal},
                                                                          {"==", Relation::Equal},
                                                                          {"=", Relation::Equal},
                                                                          {"<", Relation::Less},
                                                                          {">", Relation::Greater},
                                                                          {":", Relation::Contains}}};

std::size_t space_at(std::string_view text) {
    const auto* space = std::ranges::find_if(spaces, [&](auto each) { return text.starts_with(each); });
    return space == spaces.end() ? 0 : space->size();
}

const auto* relation_at(std::string_view text) {
    const auto* found =
        std::ranges::find_if(relations, [&](const auto& each) { return text.starts_with(each.first); });
    return found == relations.end() ? nullptr : found;
}

bool is_name_byte(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

} // namespace

FilterError::FilterError(std::size_t column, std::size_t length, const std::string& problem)
    : UsageError(fmt::format("Column {} of the filter: {}", column, problem)), column_(column),
      length_(length) {}

void FilterScanner::skip_spaces() {
    while (const auto size = space_at(rest()))
        position_ += size;
}

bool FilterScanner::at_end() {
    skip_spaces();
    return rest().empty();
}

bool FilterScanner::sees(char sign) {
    return !at_end() && rest().front() == sign;
}

bool FilterScanner::take(char sign) {
    const bool seen = sees(sign);
    position_ += seen ? 1 : 0;
    return seen;
}

bool FilterScanner::sees_keyword(std::string_view keyword, std::string_view sign) {
    FilterScanner ahead = *this;
    ahead.keywords_ = nullptr;
    return ahead.take_keyword(keyword, sign);
}

void FilterScanner::mark_keyword(std::size_t start, std::size_t end) {
    if (keywords_)
        keywords_->push_back({start, end});
}

bool FilterScanner::take_keyword(std::string_view keyword, std::string_view sign) {
    skip_spaces();
    if (!sign.empty() && rest().starts_with(sign) && !relation_at(rest())) {
        mark_keyword(position_, position_ + sign.size());
        position_ += sign.size();
        return true;
    }
    const auto end = word_end(position_);
    if (!equals_ignoring_case(text_.substr(position_, end - position_), keyword))
        return false;
    mark_keyword(std::exchange(position_, end), end);
    return true;
}

std::size_t FilterScanner::word_end(std::size_t start) const {
    bool in_backticks = false;
    auto end = start;
    for (; end < text_.size(); ++end) {
        in_backticks = in_backticks != (text_[end] == '`');
        const auto here = text_.substr(end);
        if (!in_backticks && (space_at(here) != 0 || std::string_view("()\"").contains(here[0]) ||
                              (here[0] != ':' && relation_at(here))))
            break;
    }
    if (in_backticks)
        fail({.start = text_.rfind('`'), .end = end}, "expected a ` to end this name");
    return end;
}

std::optional<FilterScanner::Token> FilterScanner::take_field() {
    skip_spaces();
    const auto start = position_;
    auto word = text_.substr(start, word_end(start) - start);
    const auto colon = word.find(':', word.substr(0, word.find(':')).contains('`') ? word.rfind('`') : 0);
    word = word.substr(0, colon);
    const auto head = word.substr(0, word.find('.'));
    if (head.empty() || !std::isalpha(static_cast<unsigned char>(head[0])) ||
        !std::ranges::all_of(head, is_name_byte))
        return std::nullopt;
    position_ += word.size();
    if (!at_end() && relation_at(rest())) {
        // The column in "row.id" is no keyword.
        mark_keyword(start, start + head.size() + (head.size() < word.size() || colon != word.npos ? 1 : 0));
        return Token{.text = std::string(word), .start = start, .end = start + word.size()};
    }
    position_ = start;
    return std::nullopt;
}

std::optional<FilterScanner::Token> FilterScanner::take_relation(Relation& relation) {
    skip_spaces();
    const auto* found = relation_at(rest());
    if (!found)
        return std::nullopt;
    relation = found->second;
    position_ += found->first.size();
    return Token{
        .text = std::string(found->first), .start = position_ - found->first.size(), .end = position_};
}

FilterScanner::Token FilterScanner::take_value(std::string_view expected) {
    skip_spaces();
    for (const auto& [opening, closing] : quotes) {
        if (rest().starts_with(opening))
            return take_quoted(opening, closing);
    }
    const auto end = word_end(position_);
    if (end == position_)
        fail_expecting(expected);
    const auto start = std::exchange(position_, end);
    return {.text = std::string(text_.substr(start, end - start)), .start = start, .end = end};
}

FilterScanner::Token FilterScanner::take_quoted(std::string_view opening, std::string_view closing) {
    Token token{.quoted = true, .start = position_, .end = text_.size()};
    for (position_ += opening.size(); position_ < text_.size(); token.text += text_[position_++]) {
        if (rest().starts_with('\\') &&
            (rest().substr(1).starts_with(closing) || rest().starts_with("\\\\"))) {
            ++position_;
        } else if (rest().starts_with(closing)) {
            position_ += closing.size();
            if (!rest().starts_with(closing)) { // Twice stands for itself, as in SQL.
                token.end = position_;
                return token;
            }
        }
    }
    fail(token, fmt::format("expected a {} to end this text", closing));
}

void FilterScanner::extend(Token& value, bool (*belongs)(std::string_view, std::string_view)) {
    skip_spaces();
    const auto end = word_end(position_);
    const auto next = text_.substr(position_, end - position_);
    if (value.quoted || next.empty() || !belongs(value.text, next))
        return;
    value.text.append(" ").append(next);
    value.end = position_ = end;
}

void FilterScanner::fail(const Token& token, const std::string& problem) const {
    throw FilterError(
        count_characters(text_.substr(0, token.start)) + 1,
        std::max<std::size_t>(count_characters(text_.substr(token.start, token.end - token.start)), 1),
        problem);
}

void FilterScanner::fail_expecting(std::string_view expected) {
    if (at_end())
        fail({.start = position_, .end = position_}, fmt::format("expected {} at the end", expected));
    const Token next{.start = position_, .end = std::max(word_end(position_), position_ + 1)};
    fail(next, fmt::format("expected {}, not {}", expected, text_.substr(next.start, next.end - next.start)));
}

std::string filter_text(std::string_view text) {
    constexpr std::array<std::string_view, 7> reserved{"and", "or", "not", "unsafe", "null", "true", "false"};
    const auto is_plain = [](char byte) { return (is_name_byte(byte) && (byte & 0x80) == 0) || byte == '.'; };
    if (!text.empty() && std::ranges::all_of(text, is_plain) &&
        !std::ranges::contains(reserved, lowercase(text)))
        return std::string(text);
    std::string quoted = "\"";
    for (const char byte : text)
        quoted.append(byte == '"' || byte == '\\' ? "\\" : "") += byte;
    return quoted + '"';
}

std::string filter_name(std::string_view name) {
    return filter_text(name) == name && !name.contains('.') ? std::string(name) : sql_name(name);
}

} // namespace relaylens::log
