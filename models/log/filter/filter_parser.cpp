#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/log/filter/filter_scanner.h"
#include "models/log/size_unit.h"
#include "models/sql/folded.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace relaylens::log {
namespace {

using Token = FilterScanner::Token;

constexpr int max_depth = 100;
constexpr std::array<std::string_view, 5> type_names{"insert", "update", "delete", "ddl", "statement"};

/// Splits at `separator` outside backticks.
std::vector<std::string_view> split_names(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    bool in_backticks = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (text[i] == separator && !in_backticks)) {
            parts.push_back(trimmed(text.substr(start, i - start)));
            start = i + 1;
        } else if (text[i] == '`') {
            in_backticks = !in_backticks;
        }
    }
    return parts;
}

NamePattern parse_pattern(std::string_view text) {
    NamePattern pattern{.pieces = {}};
    for (auto piece : split_names(text, '*')) {
        if (piece.size() >= 2 && piece.starts_with('`') && piece.ends_with('`'))
            piece = piece.substr(1, piece.size() - 2);
        std::string name;
        for (std::size_t i = 0; i < piece.size(); i += piece.substr(i).starts_with("``") ? 2 : 1)
            name += piece[i];
        pattern.pieces.push_back(sql::folded(name));
    }
    return pattern;
}

ColumnReference parse_column(std::string_view text) {
    const auto number = text.starts_with('@') ? parse_number<std::size_t>(text.substr(1)) : std::nullopt;
    return {parse_pattern(text), number > 0U ? std::optional(*number - 1) : std::nullopt, std::string(text)};
}

/// Reads "1000" or "1,000".
std::optional<std::uint64_t> parse_count(std::string_view text) {
    std::string digits(text);
    std::erase(digits, ',');
    const auto number = parse_number<std::uint64_t>(digits);
    return number && (digits == text || format_count(*number) == text) ? number : std::nullopt;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
    const auto unit_start = std::min(text.find_first_not_of("0123456789.,"), text.size());
    const auto unit = size_unit(trimmed(text.substr(unit_start)));
    const auto whole = parse_count(text.substr(0, unit_start));
    const auto number =
        whole ? static_cast<double>(*whole) : parse_number<double>(text.substr(0, unit_start));
    if (!unit || !number || *number * *unit >= 0x1p63)
        return std::nullopt;
    return std::llround(*number * *unit);
}

bool is_size_unit(std::string_view so_far, std::string_view next) {
    return std::isdigit(static_cast<unsigned char>(so_far.back())) && size_unit(next);
}

/// The "14:00" of 2027-01-01 14:00.
bool is_time_of_day(std::string_view so_far, std::string_view next) {
    return so_far.size() >= 8 && parse_number<unsigned>(so_far.substr(0, 4)) && !so_far.contains(':') &&
           next.contains(':') && parse_number<unsigned>(next.substr(0, next.find(':')));
}

bool is_time_zone(std::string_view, std::string_view next) {
    return equals_ignoring_case(next, "UTC") || equals_ignoring_case(next, "Z") ||
           (next.size() > 1 && (next[0] == '+' || next[0] == '-') &&
            next.find_first_not_of("0123456789:", 1) == std::string_view::npos);
}

bool is_rest_of_list(std::string_view so_far, std::string_view) {
    return so_far.ends_with(',');
}

/// Reads "0-1-100" or "0-1-100-200".
std::optional<term::MariadbGtids> parse_mariadb_gtids(std::string_view text) {
    if (const auto one = gtid::MariadbGtid::parse(text))
        return term::MariadbGtids{*one, one->sequence};
    const auto dash = text.rfind('-');
    const auto first = gtid::MariadbGtid::parse(text.substr(0, dash));
    const auto last = parse_number<std::uint64_t>(text.substr(dash + 1));
    if (!first || !last || *last < first->sequence)
        return std::nullopt;
    return term::MariadbGtids{*first, *last};
}

FilterNode negated(FilterNode node) {
    return {term::Not{std::make_unique<FilterNode>(std::move(node))}};
}

template <typename Junction>
FilterNode joined(std::vector<FilterNode> operands) {
    return operands.size() == 1 ? std::move(operands.front()) : FilterNode{Junction{std::move(operands)}};
}

class Parser {
public:
    Parser(std::string_view text, WallTime now, Zone zone, std::vector<TextSpan>* keywords = nullptr)
        : scanner_(text, keywords), now_(now), zone_(zone) {}

    FilterNode parse_all() {
        auto root = parse_any(0);
        if (!scanner_.at_end())
            scanner_.fail_expecting("a term, \"and\" or \"or\"");
        return root;
    }

private:
    FilterNode parse_any(int depth) {
        std::vector<FilterNode> operands;
        do
            operands.push_back(parse_neighbours(depth));
        while (scanner_.take_keyword("or", "||"));
        return joined<term::Any>(std::move(operands));
    }

    FilterNode parse_neighbours(int depth) {
        std::vector<FilterNode> operands;
        do
            operands.push_back(parse_operand(depth));
        while (scanner_.take_keyword("and", "&&") ||
               !(scanner_.at_end() || scanner_.sees(')') || scanner_.sees_keyword("or", "||")));
        return joined<term::All>(std::move(operands));
    }

    FilterNode parse_operand(int depth) {
        if (depth > max_depth)
            scanner_.fail_expecting(fmt::format("at most {} levels of brackets and \"not\"", max_depth));
        if (scanner_.take_keyword("not", "!"))
            return negated(parse_operand(depth + 1));
        if (scanner_.take('(')) {
            auto inner = parse_any(depth + 1);
            if (!scanner_.take(')'))
                scanner_.fail_expecting("a )");
            return inner;
        }
        if (scanner_.sees_keyword("and", "&&") || scanner_.sees_keyword("or", "||"))
            scanner_.fail_expecting("a term");
        if (scanner_.take_keyword("unsafe"))
            return {term::Unsafe()};
        if (const auto field = scanner_.take_field())
            return parse_field(*field);
        const auto word = scanner_.take_value("a term");
        if (!word.quoted && word.text.contains(':') &&
            gtid::Uuid::parse(word.text.substr(0, word.text.find(':'))))
            return parse_gtids(word);
        return {term::Word{sql::folded(word.text)}};
    }

    FilterNode parse_field(const Token& field) {
        const auto dot = field.text.find('.');
        const auto name = lowercase(field.text.substr(0, dot == std::string::npos ? dot : dot + 1));
        auto relation = Relation::Equal;
        const auto sign = scanner_.take_relation(relation).value();
        if (name == "row." || name == "before." || name == "after.")
            return parse_value_test(field, name, sign, relation);

        const bool contains = relation == Relation::Contains;
        relation = contains ? Relation::Equal : relation;
        if (name == "rows" || name == "server_id")
            return parse_count_test(name == "rows" ? term::Count::Of::Rows : term::Count::Of::ServerId,
                                    relation);
        if (name == "size")
            return parse_size_test(relation);
        if (name == "time")
            return parse_time_test(relation);
        if (name == "position")
            return parse_position_test(relation);

        constexpr std::array<std::string_view, 6> matched{"schema", "table",   "type",
                                                          "gtid",   "changed", "sql"};
        if (!std::ranges::contains(matched, name))
            scanner_.fail(
                field,
                fmt::format("expected schema, table, type, gtid, server_id, rows, size, time, position, "
                            "row.COLUMN, before.COLUMN, after.COLUMN, changed or sql, not {}. "
                            "To search for text, put it in quotes",
                            field.text));
        if (relation != Relation::Equal && relation != Relation::Unequal)
            scanner_.fail(sign, fmt::format("expected : or != after {}, not {}", name, sign.text));
        auto node = parse_match(name);
        return relation == Relation::Equal ? std::move(node) : negated(std::move(node));
    }

    FilterNode parse_match(const std::string& field) {
        if (field == "sql")
            return {term::Sql{sql::folded(scanner_.take_value("text to search statements for").text)}};
        auto list = scanner_.take_value(field == "type"      ? "a type of change"
                                        : field == "gtid"    ? "GTIDs"
                                        : field == "changed" ? "a column"
                                                             : "a " + field);
        for (std::size_t size = 0; size != list.text.size();) {
            size = list.text.size();
            scanner_.extend(list, is_rest_of_list);
        }
        if (field == "gtid")
            return parse_gtids(list);
        std::vector<FilterNode> choices;
        for (const auto item : split_names(list.text, ',')) {
            if (item.empty())
                scanner_.fail(list, "expected a name, or names with commas between them");
            choices.push_back(field == "schema"    ? FilterNode{term::Table{parse_pattern(item)}}
                              : field == "changed" ? FilterNode{term::Changed{parse_column(item)}}
                              : field == "table"   ? parse_table(item, list)
                                                   : parse_type(item, list));
        }
        return joined<term::Any>(std::move(choices));
    }

    FilterNode parse_table(std::string_view text, const Token& token) const {
        const auto parts = split_names(text, '.');
        if (parts.size() > 2 || std::ranges::contains(parts, ""))
            scanner_.fail(token, "expected TABLE or SCHEMA.TABLE. Put a name that has a dot in backticks");
        return {term::Table{parts.size() == 2 ? parse_pattern(parts[0]) : NamePattern(),
                            parse_pattern(parts.back())}};
    }

    FilterNode parse_type(std::string_view text, const Token& token) const {
        const auto* found = std::ranges::find(type_names, lowercase(text));
        if (found == type_names.end())
            scanner_.fail(token,
                          fmt::format("expected insert, update, delete, ddl or statement, not {}", text));
        return {term::Type{static_cast<ChangeType>(found - type_names.begin())}};
    }

    FilterNode parse_gtids(const Token& token) const {
        const auto expected = "expected GTIDs such as UUID:100-200, or MariaDB's 0-1-100-200";
        if (token.text.contains(':')) {
            try {
                return {term::Gtids{gtid::GtidSet::parse(token.text)}};
            } catch (const UsageError& mistake) {
                scanner_.fail(token, fmt::format("{}. {}", expected, mistake.what()));
            }
        }
        std::vector<FilterNode> choices;
        for (const auto item : split_names(token.text, ',')) {
            const auto gtids = parse_mariadb_gtids(item);
            if (!gtids)
                scanner_.fail(token, expected);
            choices.push_back({*gtids});
        }
        return joined<term::Any>(std::move(choices));
    }

    FilterNode parse_count_test(term::Count::Of of, Relation relation) {
        const auto value = scanner_.take_value("a number");
        const auto number = parse_count(value.text);
        if (!number)
            scanner_.fail(value, fmt::format("expected a whole number, not {}", value.text));
        return {term::Count{of, relation, *number}};
    }

    FilterNode parse_size_test(Relation relation) {
        auto value = scanner_.take_value("a size such as 1MB");
        scanner_.extend(value, is_size_unit);
        const auto bytes = parse_size(value.text);
        if (!bytes)
            scanner_.fail(value,
                          fmt::format("expected a size such as 500, 64KB or 1.5GB, not {}", value.text));
        return {term::Count{term::Count::Of::Size, relation, *bytes}};
    }

    FilterNode parse_time_test(Relation relation) {
        auto value = scanner_.take_value("a time");
        scanner_.extend(value, is_time_of_day);
        scanner_.extend(value, is_time_zone);
        try {
            return {term::Time{relation, parse_time(value.text, now_, zone_)}};
        } catch (const UsageError& mistake) {
            scanner_.fail(value, fmt::format("expected a time. {}", mistake.what()));
        }
    }

    FilterNode parse_position_test(Relation relation) {
        const auto value = scanner_.take_value("FILE:POS");
        const auto colon = value.text.rfind(':');
        const auto position = parse_count(std::string_view(value.text).substr(colon + 1));
        if (colon == 0 || colon == std::string::npos || !position)
            scanner_.fail(value, fmt::format("expected a place such as bin.000042:6720, not {}", value.text));
        return {term::Position{relation, {value.text.substr(0, colon), *position}}};
    }

    FilterNode parse_value_test(const Token& field, const std::string& image, const Token& sign,
                                Relation relation) {
        const auto column = std::string_view(field.text).substr(image.size());
        if (column.empty())
            scanner_.fail(field, fmt::format("expected a column after {}", image));
        auto value = scanner_.take_value("a value");
        scanner_.extend(value, is_time_of_day);
        FilterLiteral literal(value.text, value.quoted);
        if (literal.null() && relation != Relation::Equal && relation != Relation::Unequal)
            scanner_.fail(sign, fmt::format("expected = or != before NULL, not {}", sign.text));
        return {term::Value{image != "after.", image != "before.", parse_column(column), relation,
                            std::move(literal)}};
    }

    FilterScanner scanner_;
    WallTime now_;
    Zone zone_;
};

} // namespace

FilterNode parse_filter(std::string_view text, WallTime now, Zone zone) {
    return Parser(text, now, zone).parse_all();
}

std::vector<TextSpan> filter_keyword_spans(std::string_view text) {
    std::vector<TextSpan> spans;
    try {
        Parser(text, wall_now(), Zone::Local, &spans).parse_all();
    } catch (const FilterError& mistake) {
        // What was taken for a field may be the mistake.
        if (!spans.empty() && count_characters(text.substr(0, spans.back().start)) + 1 == mistake.column())
            spans.pop_back();
    }
    return spans;
}

std::span<const std::string_view> filter_keywords() {
    static constexpr auto keywords = std::to_array<std::string_view>(
        {"schema:",        "table:", "type:insert", "type:update", "type:delete", "type:ddl",
         "type:statement", "gtid:",  "server_id",   "rows",        "size",        "time",
         "position",       "row.",   "before.",     "after.",      "changed:",    "sql:",
         "unsafe",         "and",    "or",          "not"});
    return keywords;
}

} // namespace relaylens::log
