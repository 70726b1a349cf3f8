#include "models/trace/excerpt/excerpt.h"

#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/value_text.h"
#include "models/log/browse/outline.h"
#include "models/sql/credentials.h"
#include "models/sql/lexer.h"
#include "models/sql/statement_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace relaylens::trace {
namespace {

constexpr std::size_t max_value = 200;
constexpr std::size_t max_statement = 20'000;

std::optional<std::string> words_for(std::span<const binlog::Value> image, std::size_t column) {
    if (image.empty() || image[column].absent())
        return std::nullopt;
    return printable(binlog::display_text(image[column], max_value));
}

/// By its key, or without one by its first columns.
std::string subject_of(const std::vector<Field>& fields) {
    constexpr std::size_t max_columns = 3;
    const bool keyed = std::ranges::any_of(fields, &Field::key);
    std::vector<std::string> terms;
    for (const Field& field : fields) {
        const auto& value = field.before ? field.before : field.after;
        if (value && (keyed ? field.key : terms.size() < max_columns))
            terms.push_back(fmt::format("{} = {}", field.column, *value));
    }
    return fmt::to_string(fmt::join(terms, ", "));
}

} // namespace

KeptRow::KeptRow(const binlog::RowsEvent& event, const binlog::Row& row)
    : table_(*event.shared_table), action_(event.action), partial_json_(event.partial_json),
      before_columns_(event.before_columns), after_columns_(event.after_columns), bytes_(row.stored) {}

const binlog::Row& KeptRow::read(binlog::RowReader& reader) const {
    reader.start({.shared_table = &table_,
                  .table = table_.get(),
                  .action = action_,
                  .partial_json = partial_json_,
                  .before_columns = before_columns_,
                  .after_columns = after_columns_,
                  .rows = bytes_});
    return *reader.next();
}

std::string Excerpt::place() const {
    const auto id = binlog::id_text(head.gtid.id);
    return id.empty() ? fmt::format("{}:{}", head.file, head.position) : id;
}

std::uint64_t Excerpt::change_count() const {
    std::uint64_t count = statements + ddl + maintenance;
    for (const binlog::TableRows& table : rows.tables())
        count += table.rows.total();
    return count;
}

std::string describe_changes(std::span<const Excerpt> transactions) {
    constexpr std::size_t max_parts = 4;
    std::map<std::string, std::uint64_t> rows; // by "inserted into shop.orders"
    Excerpt sum;
    for (const Excerpt& each : transactions) {
        for (const binlog::TableRows& counted : each.rows.tables()) {
            const std::string table = printable(counted.table->full_name());
            rows["inserted into " + table] += counted.rows.inserted;
            rows["updated in " + table] += counted.rows.updated;
            rows["deleted from " + table] += counted.rows.deleted;
        }
        sum.statements += each.statements;
        sum.ddl += each.ddl;
        sum.maintenance += each.maintenance;
    }
    std::vector<std::pair<std::string, std::uint64_t>> largest(rows.begin(), rows.end());
    std::ranges::stable_sort(largest, std::greater(), [](const auto& entry) { return entry.second; });
    std::vector<std::string> parts;
    const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view rest = {}) {
        if (count > 0)
            parts.push_back(format_count(count, noun) + (rest.empty() ? "" : " ") + std::string(rest));
    };
    std::uint64_t other_rows = 0;
    for (const auto& [what, count] : largest) {
        if (parts.size() < max_parts)
            add(count, "row", what);
        else
            other_rows += count;
    }
    add(other_rows, "other row");
    add(sum.statements, "statement", "logged as SQL");
    add(sum.ddl, "DDL statement");
    add(sum.maintenance, "maintenance statement");
    if (parts.empty())
        return "nothing";
    const std::string last = std::move(parts.back());
    parts.pop_back();
    return fmt::format("{}{}{}{}", std::ranges::all_of(transactions, &Excerpt::whole) ? "" : "at least ",
                       fmt::join(parts, ", "), parts.empty() ? "" : " and ", last);
}

Change change_of(const binlog::RowsEvent& event, const binlog::Row& row) {
    const binlog::Table& table = *event.table;
    Change change{.verb = std::array{"INSERT", "UPDATE", "DELETE"}[std::to_underlying(event.action)],
                  .table = printable(table.full_name()),
                  .row = KeptRow(event, row)};
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        Field& field = change.fields.emplace_back(printable(table.columns[column].name),
                                                  std::ranges::contains(table.primary_key, column));
        field.before = words_for(row.before, column);
        field.after = words_for(row.after, column);
        field.changed = event.action == binlog::RowAction::Update && field.after &&
                        !row.after[column].same_as(row.before[column]);
    }
    change.subject = subject_of(change.fields);
    return change;
}

std::optional<Change> change_of(const binlog::Query& query) {
    if (query.kind != binlog::QueryKind::Ddl && query.kind != binlog::QueryKind::Statement)
        return std::nullopt;
    const binlog::SqlText sql(query);
    std::vector<std::string> tables;
    for (const auto& [schema, name] : sql::tables_changed_by(sql))
        tables.push_back(printable(name.empty() ? schema : fmt::format("{}.{}", schema, name)));
    return Change{.verb = query.kind == binlog::QueryKind::Ddl ? "DDL" : "SQL",
                  .table = fmt::to_string(fmt::join(tables, ", ")),
                  .subject = sql::without_credentials(log::one_line(sql.view())),
                  .sql = sql::without_credentials(beginning_of(sql.view(), max_statement))};
}

bool is_maintenance(const binlog::Query& query) {
    return sql::is_one_of(sql::Lexer(query.sql).next().text, {"flush", "analyze", "optimize"});
}

} // namespace relaylens::trace
