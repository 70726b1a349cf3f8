#include "models/recovery/drift/sql_row.h"

#include "models/binlog/value_text.h"
#include "models/mysql/cells.h"
#include "models/recovery/literal.h"
#include "models/recovery/row.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::recovery {
namespace {

using binlog::Value;
using binlog::ValueKind;

/// Text loses the types inside a document. The first character says whether this one has any to lose.
constexpr std::string_view json_with_proof =
    "CONCAT(CAST(CAST({0} AS CHAR) AS JSON) = {0} AND CAST(CAST(CAST({0} AS CHAR) AS JSON) AS CHAR) = "
    "CAST({0} AS CHAR) /*!50722 AND JSON_STORAGE_SIZE(CAST({0} AS CHAR)) = JSON_STORAGE_SIZE({0}) */, {0})";

std::string selected(const SqlTable& table, std::size_t index) {
    const std::string& name = table.columns[index].name;
    if (table.table->columns[index].internal)
        return "NULL";
    switch (table.table->columns[index].kind) {
    case ValueKind::Integer:
    case ValueKind::Decimal:
    case ValueKind::Year: return name + " + 0"; // Without ZEROFILL.
    case ValueKind::Float:
    case ValueKind::Double: return name + " + 0e0"; // With all digits.
    case ValueKind::Enum:
    case ValueKind::Set: return fmt::format("CAST({} AS UNSIGNED)", name);
    case ValueKind::Bit:
    case ValueKind::String:
    case ValueKind::Geometry:
    case ValueKind::Vector: return fmt::format("CAST({} AS BINARY)", name);
    case ValueKind::Json: return fmt::format(json_with_proof, name);
    default: return name;
    }
}

SqlValue selected_value(const SqlTable& table, std::size_t index, const mysql::Cell& cell,
                        RowStatements& statements) {
    if (!cell)
        return {"NULL"};
    const binlog::Column& column = table.table->columns[index];
    const auto as_if_logged = [&](std::string_view data) {
        return SqlValue{statements.literal(table, index, {&column, Value::State::Present, data})};
    };
    TextBuffer text;
    switch (column.kind) {
    case ValueKind::Integer:
    case ValueKind::Decimal: return {*cell};
    case ValueKind::Year: {
        const auto year = mysql::number_in(cell);
        return as_if_logged(std::string(1, static_cast<char>(year == 0 ? 0 : year - 1900)));
    }
    case ValueKind::Float:
    case ValueKind::Double:
        write_double_literal(text, mysql::number_in<double>(cell));
        return {std::string(text.view())};
    case ValueKind::Enum:
    case ValueKind::Set:
        return as_if_logged(std::string_view(std::bit_cast<std::array<char, 8>>(mysql::number_in(cell))));
    case ValueKind::Bit:
    case ValueKind::String:
    case ValueKind::Geometry:
    case ValueKind::Vector: return as_if_logged(*cell);
    case ValueKind::Json:
        write_text_literal(text, std::string_view(*cell).substr(1));
        return {cell->starts_with('1') ? fmt::format("CAST({} AS JSON)", text.view()) : "", cell->substr(1)};
    default: return {fmt::format("'{}'", *cell)};
    }
}

std::string equality(const SqlTable& table, const SqlRow& row, std::size_t index) {
    const std::string& name = table.columns[index].name;
    return row[index].is_null() ? name + " IS NULL"
                                : fmt::format("{} = {}", name, literal_of(table, row, index));
}

std::string sameness(const SqlTable& table, const SqlRow& row, std::size_t index) {
    const std::string& name = table.columns[index].name;
    const SqlValue& value = row[index];
    if (value.is_null())
        return equality(table, row, index);
    switch (table.table->columns[index].kind) {
    case ValueKind::Float:
    case ValueKind::Double: return fmt::format("{} + 0e0 = {}", name, value.literal);
    case ValueKind::String:
    case ValueKind::Geometry:
    case ValueKind::Vector: return fmt::format("CAST({} AS BINARY) = {}", name, value.literal);
    case ValueKind::Json: {
        TextBuffer text;
        write_text_literal(text, value.json_text);
        return fmt::format("CAST({} AS BINARY) = {}", name, text.view());
    }
    default: return equality(table, row, index);
    }
}

std::string all_of(const Columns& columns, auto term) {
    return fmt::to_string(fmt::join(columns | std::views::transform(term), " AND "));
}

} // namespace

binlog::RowAction RowRepair::action() const {
    using enum binlog::RowAction;
    return present.empty() ? Insert : wanted.empty() ? Delete : Update;
}

Columns RowRepair::changed_columns() const {
    Columns columns = action() == binlog::RowAction::Update ? writable_columns(*table) : Columns();
    std::erase_if(columns, [this](std::size_t index) { return present[index] == wanted[index]; });
    return columns;
}

bool has_values(const SqlRow& row, const Columns& columns, bool as_key) {
    return !row.empty() && std::ranges::none_of(columns, [&](std::size_t index) {
        return row[index].identity().empty() || (as_key && row[index].is_null());
    });
}

std::string identity_of(const SqlRow& row, const Columns& columns) {
    std::string identity;
    for (const auto index : columns)
        identity.append(row[index].identity()).push_back('\n');
    return identity;
}

const std::string& literal_of(const SqlTable& table, const SqlRow& row, std::size_t column) {
    if (row[column].literal.empty())
        throw Inexact(fmt::format("no literal has the exact value of {}", table.columns[column].name));
    return row[column].literal;
}

SqlRow logged_row(const SqlTable& table, std::span<const Value> image, const Columns* only) {
    SqlRow row(image.size());
    RowStatements statements;
    for (std::size_t index = 0; index < image.size(); ++index) {
        const Value& value = image[index];
        if (value.absent() || value.state == Value::State::JsonDiff || value.column->internal ||
            (only && !std::ranges::contains(*only, index)))
            continue;
        row[index].literal = statements.literal(table, index, value);
        if (value.column->kind == ValueKind::Json && !value.null())
            row[index].json_text = binlog::display_text(value);
    }
    return row;
}

std::vector<std::vector<SqlRow>> select_rows(mysql::Connection& connection, const SqlTable& table,
                                             std::span<const std::string> conditions) {
    if (conditions.empty())
        return {};
    const auto list = fmt::to_string(
        fmt::join(std::views::iota(0UZ, table.columns.size()) |
                      std::views::transform([&](std::size_t index) { return selected(table, index); }),
                  ", "));
    std::string sql;
    for (const auto& condition : conditions)
        sql += fmt::format("SELECT {} FROM {} WHERE {};", list, table.name, condition);
    std::vector<std::vector<SqlRow>> found;
    RowStatements statements;
    for (const auto& result : connection.query_all(sql)) {
        auto& rows = found.emplace_back();
        for (const auto& cells : result.rows) {
            SqlRow& row = rows.emplace_back();
            for (const auto& cell : cells)
                row.push_back(selected_value(table, row.size(), cell, statements));
        }
    }
    return found;
}

std::string key_condition(const SqlTable& table, const SqlRow& row, const Columns& key) {
    return all_of(key, [&](std::size_t index) { return equality(table, row, index); });
}

std::string exact_condition(const SqlTable& table, const SqlRow& row) {
    return all_of(writable_columns(table), [&](std::size_t index) {
        // Only plain equality uses an index.
        const auto exact = sameness(table, row, index);
        const auto indexed = std::ranges::contains(table.key, index) ? equality(table, row, index) : exact;
        return indexed == exact ? exact : fmt::format("{} AND {}", indexed, exact);
    });
}

} // namespace relaylens::recovery
