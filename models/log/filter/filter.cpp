#include "models/base/text.h"
#include "models/binlog/value_text.h"
#include "models/log/filter/filter_tree.h"
#include "models/sql/folded.h"
#include "models/sql/statement_tables.h"
#include "models/sql/unsafe_statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::log {
namespace {

using enum Verdict;

Verdict verdict(bool holds) {
    return holds ? Yes : No;
}

bool satisfies(std::partial_ordering order, Relation relation) {
    switch (relation) {
    case Relation::Unequal: return order != 0;
    case Relation::Less: return order < 0;
    case Relation::LessOrEqual: return order <= 0;
    case Relation::Greater: return order > 0;
    case Relation::GreaterOrEqual: return order >= 0;
    default: return order == 0;
    }
}

std::string complaint_about(const ColumnReference& column, const binlog::Table& table) {
    constexpr std::size_t max_named = 20;
    const std::string start = fmt::format("No row that the filter tested has a column {}.", column.typed);
    if (table.names == binlog::NameOrigin::None)
        return fmt::format("{} The names in {} are unknown, so its columns are @1 to @{}.", start,
                           table.full_name(), table.columns.size());
    const auto names =
        table.columns | std::views::take(max_named) | std::views::transform(&binlog::Column::name);
    return fmt::format("{} {} has {}{}.", start, table.full_name(), fmt::join(names, ", "),
                       table.columns.size() > max_named ? " and more" : "");
}

Error untestable(const binlog::Table& table) {
    std::string_view problem = table.definition_problem;
    if (problem.ends_with('.'))
        problem.remove_suffix(1);
    return Error(fmt::format(
        "The filter names a column, but the names in {} are unknown: {}. Leave that table out with a table: "
        "term, or name the column by position, as in row.@1",
        table.full_name(),
        problem.empty() ? "the log has none, and no server was named to ask (--schema-from)" : problem));
}

void note_search(const ColumnReference& column, const binlog::Table& table, bool found) {
    ColumnSearch& search = *column.search;
    if (search.found.load(std::memory_order_relaxed))
        return;
    if (found)
        search.found = true;
    else if (!search.missed)
        std::call_once(search.first_miss, [&] {
            search.complaint = complaint_about(column, table);
            search.missed = true;
        });
}

/// A change of which some things are known, and the verdict of each kind of term on it.
struct Subject {
    const TransactionFacts& facts;
    std::optional<ChangeType> type;
    /// Of rows.
    std::optional<std::pair<std::string_view, std::string_view>> table;
    const binlog::Table* described = nullptr;
    const binlog::Row* row = nullptr;
    /// The filter's texts that are in the statement itself, or in the one behind the rows.
    const std::vector<const std::string*>* in_sql = nullptr;
    /// Of a statement.
    const binlog::Query* query = nullptr;

    Verdict test(const FilterNode& node) const { return std::visit(*this, node.term); }
    bool is_statement() const { return type == ChangeType::Ddl || type == ChangeType::Statement; }

    Verdict operator()(const term::All& all) const {
        auto result = Yes;
        for (auto operand = all.operands.begin(); operand != all.operands.end() && result != No; ++operand)
            result = std::min(result, test(*operand));
        return result;
    }
    Verdict operator()(const term::Any& any) const {
        auto result = No;
        for (auto operand = any.operands.begin(); operand != any.operands.end() && result != Yes; ++operand)
            result = std::max(result, test(*operand));
        return result;
    }
    Verdict operator()(const term::Not& negation) const {
        const auto inner = test(*negation.operand);
        return inner == Unknown ? Unknown : verdict(inner == No);
    }

    Verdict operator()(const term::Gtids& gtids) const {
        if (!facts.id)
            return Unknown;
        const auto* id = std::get_if<gtid::Gtid>(&*facts.id);
        return verdict(id && gtids.set.contains(*id));
    }
    Verdict operator()(const term::MariadbGtids& gtids) const {
        if (!facts.id)
            return Unknown;
        const auto* id = std::get_if<gtid::MariadbGtid>(&*facts.id);
        return verdict(id && id->domain == gtids.first.domain && id->server_id == gtids.first.server_id &&
                       id->sequence >= gtids.first.sequence && id->sequence <= gtids.last_sequence);
    }
    Verdict operator()(const term::Count& count) const {
        using enum term::Count::Of;
        const auto known = count.of == Rows   ? facts.rows
                           : count.of == Size ? facts.size
                                              : std::optional<std::uint64_t>(facts.server_id);
        return known ? verdict(satisfies(*known <=> count.number, count.relation)) : Unknown;
    }
    Verdict operator()(const term::Time& term) const {
        using std::chrono::floor, std::chrono::seconds;
        if (!facts.time)
            return Unknown;
        const bool any_time_that_second =
            term.time == floor<seconds>(term.time) &&
            (term.relation == Relation::Equal || term.relation == Relation::Unequal);
        const WallTime time = any_time_that_second ? floor<seconds>(*facts.time) : *facts.time;
        return verdict(satisfies(time <=> term.time, term.relation));
    }
    Verdict operator()(const term::Position& term) const {
        if (!facts.place)
            return Unknown;
        const auto order = compare_log_names(facts.place->file, term.place.file);
        return verdict(
            satisfies(order != 0 ? order : facts.place->position <=> term.place.position, term.relation));
    }

    Verdict operator()(const term::Table& wanted) const {
        const auto matches = [&](std::string_view schema, std::string_view name) {
            return (!wanted.name || (!name.empty() && wanted.name->matches(name))) &&
                   wanted.schema.matches(schema);
        };
        if (table)
            return verdict(matches(table->first, table->second));
        if (!query)
            return Unknown;
        const auto tables = sql::tables_changed_by(binlog::SqlText(*query));
        if (tables.empty())
            return verdict(matches(query->schema, ""));
        return verdict(std::ranges::any_of(
            tables, [&](const sql::TableName& each) { return matches(each.schema, each.name); }));
    }
    Verdict operator()(const term::Type& wanted) const {
        return type ? verdict(type == wanted.type) : Unknown;
    }
    Verdict operator()(const term::Unsafe&) const {
        if (type && type != ChangeType::Statement && type != ChangeType::Ddl)
            return No;
        return query ? verdict(!sql::unsafe_reasons(binlog::SqlText(*query)).empty()) : Unknown;
    }
    Verdict operator()(const term::Sql& wanted) const {
        return in_sql ? verdict(std::ranges::contains(*in_sql, &wanted.folded)) : Unknown;
    }
    Verdict operator()(const term::Word& word) const {
        if (in_sql && std::ranges::contains(*in_sql, &word.folded))
            return Yes;
        if (query)
            return verdict(contains_folded(query->schema, word.folded));
        if (table && names_table(word.folded))
            return Yes;
        if (!row)
            return Unknown;
        const auto has_word = [&](const binlog::Value& value) { return shows_text(value, word.folded); };
        return verdict(std::ranges::any_of(row->before, has_word) ||
                       std::ranges::any_of(row->after, has_word));
    }

    bool names_table(std::string_view word) const {
        const auto& [schema, name] = *table;
        return word.contains('.') ? contains_folded(fmt::format("{}.{}", schema, name), word)
                                  : contains_folded(schema, word) || contains_folded(name, word);
    }

    /// Whether `holds` for the index of any column of `image` that `column` stands for.
    Verdict for_column(std::span<const binlog::Value> image, const ColumnReference& column,
                       auto holds) const {
        if (!column.index && !image.empty() && described->names == binlog::NameOrigin::None)
            return Unknown;
        bool found = column.index && *column.index < image.size();
        bool held = found && holds(*column.index);
        for (std::size_t i = 0; !column.index && !held && i < image.size(); ++i) {
            if (column.name.matches(image[i].column->name)) {
                found = true;
                held = holds(i);
            }
        }
        if (!image.empty())
            note_search(column, *described, found);
        return verdict(held);
    }
    Verdict operator()(const term::Changed& changed) const {
        if (type && type != ChangeType::Update)
            return No;
        if (!row)
            return Unknown;
        return for_column(row->after, changed.column, [&](std::size_t i) {
            return !row->after[i].absent() && !row->after[i].same_as(row->before[i]);
        });
    }
    Verdict operator()(const term::Value& wanted) const {
        if (is_statement())
            return No;
        if (!row)
            return Unknown;
        const auto in_image = [&](std::span<const binlog::Value> image) {
            return for_column(image, wanted.column, [&](std::size_t i) { return fits(image[i], wanted); });
        };
        const Verdict before = wanted.in_before ? in_image(row->before) : No;
        return before == Yes || !wanted.in_after ? before : std::max(before, in_image(row->after));
    }
    static bool fits(const binlog::Value& value, const term::Value& wanted) {
        if (wanted.relation == Relation::Contains)
            return shows_text(value, wanted.literal.text());
        if (value.absent())
            return false;
        if (wanted.literal.null())
            return value.null() == (wanted.relation == Relation::Equal);
        return value.state == binlog::Value::State::Present &&
               satisfies(wanted.literal.order_of(value), wanted.relation);
    }
};

template <typename Visit>
void for_each_term(const FilterNode& node, const Visit& visit) {
    std::visit(
        [&]<typename Term>(const Term& term) {
            if constexpr (requires { term.operands; }) {
                for (const auto& operand : term.operands)
                    for_each_term(operand, visit);
            } else if constexpr (std::is_same_v<Term, term::Not>) {
                for_each_term(*term.operand, visit);
            } else {
                visit(term);
            }
        },
        node.term);
}

std::vector<const std::string*> texts_in(std::string_view sql, const FilterNode& filter) {
    std::vector<const std::string*> found;
    for_each_term(filter, [&](const auto& term) {
        if constexpr (requires { term.folded; }) {
            if (contains_folded(sql, term.folded))
                found.push_back(&term.folded);
        }
    });
    return found;
}

} // namespace

bool NamePattern::matches(std::string_view name) const {
    // This is asked of every column of every row, and most names are plain.
    if (pieces.size() == 1 && std::ranges::none_of(name, [](char byte) { return (byte & 0x80) != 0; }))
        return equals_ignoring_case(name, pieces.front());
    const auto text = sql::folded(name);
    if (pieces.size() == 1)
        return text == pieces.front();
    std::string_view rest = text;
    if (!rest.starts_with(pieces.front()))
        return false;
    rest.remove_prefix(pieces.front().size());
    for (const auto& piece : std::span(pieces).subspan(1, pieces.size() - 2)) {
        const auto found = rest.find(piece);
        if (found == std::string_view::npos)
            return false;
        rest.remove_prefix(found + piece.size());
    }
    return rest.ends_with(pieces.back());
}

TransactionFacts facts_of(const binlog::Transaction& transaction) {
    return {.id = transaction.gtid.id,
            .time = transaction.time,
            .server_id = transaction.server_id,
            .place = FilePosition{transaction.file, transaction.position}};
}

Filter Filter::parse(std::string_view text, WallTime now, Zone zone) {
    Filter filter;
    if (trimmed(text).empty())
        return filter;
    filter.root_ = std::make_shared<const FilterNode>(parse_filter(text, now, zone));
    for_each_term(*filter.root_, [&]<typename Term>(const Term& term) {
        if constexpr (std::is_same_v<Term, term::Count>)
            filter.needs_totals_ |= term.of != term::Count::Of::ServerId;
        if constexpr (requires { term.column; })
            filter.needs_column_names_ |= !term.column.index;
        filter.needs_changes_ |= !std::is_same_v<Term, term::Count> && !std::is_same_v<Term, term::Time> &&
                                 !std::is_same_v<Term, term::Position> &&
                                 !std::is_same_v<Term, term::Gtids> &&
                                 !std::is_same_v<Term, term::MariadbGtids>;
        filter.needs_values_ |= std::is_same_v<Term, term::Word> || requires { term.column; };
        filter.quotes_data_ |= std::is_same_v<Term, term::Word> || std::is_same_v<Term, term::Sql> ||
                               std::is_same_v<Term, term::Value>;
    });
    return filter;
}

std::vector<std::string> Filter::missing_columns() const {
    std::vector<std::string> complaints;
    if (!root_)
        return complaints;
    for_each_term(*root_, [&](const auto& term) {
        if constexpr (requires { term.column; }) {
            const ColumnSearch& search = *term.column.search;
            if (search.missed && !search.found && !std::ranges::contains(complaints, search.complaint))
                complaints.push_back(search.complaint);
        }
    });
    return complaints;
}

Verdict Filter::judge(const TransactionFacts& facts) const {
    if (!root_)
        return Yes;
    const auto overall = Subject{facts}.test(*root_);
    if (overall != Unknown)
        return overall;
    // Which type of change is on which table is not known, so a Yes must hold for one whatever the other.
    const auto test = [&](std::optional<ChangeType> type, const sql::TableName* table) {
        Subject subject{facts, type};
        if (table)
            subject.table.emplace(table->schema, table->name);
        return subject.test(*root_);
    };
    const auto type_count = std::max<std::size_t>(facts.types.size(), 1);
    const auto table_count = std::max<std::size_t>(facts.tables.size(), 1);
    bool possible = false;
    std::uint32_t types_in_doubt = 0;
    for (std::size_t i = 0; i < table_count; ++i) {
        bool table_in_doubt = false;
        for (std::size_t j = 0; j < type_count; ++j) {
            const auto result = test(facts.types.empty() ? std::nullopt : std::optional(facts.types[j]),
                                     facts.tables.empty() ? nullptr : &facts.tables[i]);
            possible |= result != No;
            table_in_doubt |= result != Yes;
            types_in_doubt |= result != Yes ? 1U << j : 0;
        }
        if (!table_in_doubt)
            return Yes;
    }
    if (std::cmp_less(std::popcount(types_in_doubt), type_count))
        return Yes;
    return possible ? Unknown : No;
}

void ChangeMatcher::begin(TransactionFacts facts) {
    facts_ = std::move(facts);
    set_rows_query({});
}

void ChangeMatcher::set_rows_query(std::string_view sql) {
    if (filter_.quotes_data_)
        in_rows_query_ = texts_in(sql, *filter_.root_);
}

Verdict ChangeMatcher::judge(const binlog::RowsEvent& event) const {
    return judge(event, nullptr);
}

bool ChangeMatcher::matches(const binlog::RowsEvent& event, const binlog::Row& row) const {
    const Verdict verdict = judge(event, &row);
    if (verdict == Unknown && filter_.needs_column_names_ && event.table->names == binlog::NameOrigin::None)
        throw untestable(*event.table);
    return verdict == Yes;
}

Verdict ChangeMatcher::judge(const binlog::RowsEvent& event, const binlog::Row* row) const {
    if (filter_.empty())
        return Yes;
    return Subject{.facts = facts_,
                   .type = static_cast<ChangeType>(event.action),
                   .table = {{event.table->schema, event.table->name}},
                   .described = event.table,
                   .row = row,
                   .in_sql = &in_rows_query_}
        .test(*filter_.root_);
}

bool ChangeMatcher::matches(const binlog::Query& query) const {
    const bool ddl = query.kind == binlog::QueryKind::Ddl;
    if (!ddl && query.kind != binlog::QueryKind::Statement)
        return false;
    if (filter_.empty())
        return true;
    const auto found = filter_.quotes_data_ ? texts_in(binlog::SqlText(query).view(), *filter_.root_)
                                            : std::vector<const std::string*>();
    const Subject subject{.facts = facts_,
                          .type = ddl ? ChangeType::Ddl : ChangeType::Statement,
                          .in_sql = &found,
                          .query = &query};
    return subject.test(*filter_.root_) == Yes;
}

} // namespace relaylens::log
