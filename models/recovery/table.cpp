#include "models/recovery/table.h"

#include "models/base/text.h"
#include "models/binlog/table_definition.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::recovery {
namespace {

using binlog::ValueKind;

/// No collation is known here, so anything beyond letter case counts as doubtful.
bool has_distinct_labels(const binlog::Column& column) {
    std::set<std::string> seen;
    return !column.labels.empty() && std::ranges::all_of(column.labels, [&](const std::string& label) {
        return !label.empty() &&
               std::ranges::all_of(label, [](char c) { return c >= ' ' && c <= 'z' && c != '\\'; }) &&
               seen.insert(lowercase(label)).second;
    });
}

/// MariaDB's other generated columns cannot be NOT NULL.
std::optional<SqlTable::Period> period_of(const binlog::Table& table) {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; table.written_by_mariadb && index < table.columns.size(); ++index) {
        const auto& column = table.columns[index];
        const bool is_servers = table.definition ? column.generated || column.internal
                                                 : column.name == "row_start" || column.name == "row_end";
        if (is_servers && !column.nullable && column.type == binlog::ColumnType::Timestamp &&
            column.scale == 6)
            found.push_back(index);
    }
    return found.size() == 2 ? std::optional(SqlTable::Period{found[0], found[1]}) : std::nullopt;
}

WallTime time_of(const binlog::Value& timestamp) {
    if (timestamp.state != binlog::Value::State::Present)
        throw Inexact("a row of a system-versioned table is logged without its period");
    return WallTime(std::chrono::seconds(binlog::big_endian(timestamp.data.substr(0, 4))) +
                    Duration(binlog::big_endian(timestamp.data.substr(4))));
}

/// A current row ends at the largest TIMESTAMP, which MariaDB 11.5 moved from 2038 to 2106.
bool is_current(const binlog::Value& end) {
    const auto next_second = time_of(end).time_since_epoch() + Duration(1);
    return next_second == std::chrono::seconds(1LL << 31) || next_second == std::chrono::seconds(1LL << 32);
}

} // namespace

SqlTable::SqlTable(std::shared_ptr<const binlog::Table> logged)
    : table(std::move(logged)), schema(script_name(table->schema)),
      name(schema + '.' + script_name(table->name)), key(table->primary_key), period(period_of(*table)) {
    if (table->names == binlog::NameOrigin::None) {
        throw Inexact(fmt::format("the column names of {} are unknown: {}", printable(table->full_name()),
                                  table->definition_problem.empty()
                                      ? "the log has none. Add --schema-from SERVER"
                                      : printable(table->definition_problem)));
    }
    for (const auto& column : table->columns) {
        columns.push_back({.name = script_name(column.name),
                           .writable = !column.generated && !column.internal,
                           .by_label = has_distinct_labels(column)});
        if (table->definition && columns.size() <= table->definition->columns.size())
            columns.back().updates_itself = table->definition->columns[columns.size() - 1].updates_itself;
        has_json |= column.kind == ValueKind::Json;
    }
    is_sequence =
        table->written_by_mariadb && columns.size() == 8 && table->columns[0].name == "next_not_cached_value";
    if (period) {
        columns[period->start].writable = columns[period->end].writable = false;
        std::erase(key, period->end);
    }
    if (std::ranges::any_of(key, [&](std::size_t index) { return table->columns[index].internal; }))
        key.clear();
}

std::vector<std::size_t> writable_columns(const SqlTable& table) {
    return std::views::iota(0UZ, table.columns.size()) |
           std::views::filter([&](std::size_t index) { return table.columns[index].writable; }) |
           std::ranges::to<std::vector>();
}

bool is_whole(const SqlTable& table, std::span<const binlog::Value> image) {
    for (std::size_t index = 0; index < image.size(); ++index) {
        if (table.columns[index].writable &&
            (image[index].absent() || image[index].state == binlog::Value::State::JsonDiff))
            return false;
    }
    return true;
}

std::optional<VersionedChange> as_user_made_it(const SqlTable::Period& period, const binlog::Row& row) {
    if (!row.before.empty() && !is_current(row.before[period.end]))
        throw Inexact("history of a system-versioned table was deleted, which no statement does row by row");
    if (row.after.empty())
        return VersionedChange{{row.before, {}}, time_of(row.before[period.start])};
    if (row.after[period.end].absent() || is_current(row.after[period.end]))
        return VersionedChange{{row.before, row.after}, time_of(row.after[period.start])};
    if (row.before.empty())
        return std::nullopt;
    return VersionedChange{{row.before, {}}, time_of(row.after[period.end])};
}

std::optional<RowChange> change_in(const SqlTable& table, const binlog::Row& row) {
    if (!table.period)
        return RowChange{row.before, row.after};
    return as_user_made_it(*table.period, row).transform([](const VersionedChange& each) {
        return each.change;
    });
}

bool same_columns(const binlog::Table& left, const binlog::Table& right) {
    const auto facts = [](const binlog::Column& column) {
        return std::tie(column.type, column.kind, column.fixed_size, column.length_size, column.precision,
                        column.scale, column.signedness, column.generated, column.max_bytes, column.charset,
                        column.name, column.labels);
    };
    return left.primary_key == right.primary_key &&
           std::ranges::equal(left.columns, right.columns, {}, facts, facts);
}

} // namespace relaylens::recovery
