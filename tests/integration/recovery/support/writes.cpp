#include "tests/integration/recovery/support/writes.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test::undo {
namespace {

std::string where(RowId id) {
    return fmt::format(" WHERE tag = {}", id.tag);
}

} // namespace

WriteGenerator::RowIds WriteGenerator::rows_in(TableNumber table) const {
    return std::views::keys(subject_.rows()) |
           std::views::filter([&](RowId id) { return id.table == table; }) | std::ranges::to<RowIds>();
}

WriteGenerator::RowIds WriteGenerator::addressable_rows() const {
    RowIds ids;
    for (const auto& [id, copies] : subject_.rows()) {
        if (id.table != Schema::audit_table && copies.size() >= copies_of(oracle_.rows(), id).size())
            ids.push_back(id);
    }
    return ids;
}

WriteGenerator::RowIds WriteGenerator::mistaken_rows() const {
    return differing_rows(subject_.rows(), oracle_.rows()) |
           std::views::filter([](RowId id) { return id.table != Schema::audit_table; }) |
           std::ranges::to<RowIds>();
}

bool WriteGenerator::is_mistaken(RowId id, ColumnNumber column) const {
    const auto& right = copies_of(oracle_.rows(), id);
    return right.empty() || right.front()[column] != row_of(id)[column];
}

bool WriteGenerator::is_new(RowId id, ColumnNumber column, const std::string& literal) const {
    return !subject_.has_held(id, column, literal) && !oracle_.has_held(id, column, literal);
}

Row WriteGenerator::new_row(TableNumber table) {
    Row row;
    for (auto& column : schema_.tables[table].columns) {
        if (column.role == Role::Tag)
            row.push_back(std::to_string(++last_tag_));
        else if (!column.is_writable() || column.role == Role::Reference ||
                 (column.nullable && dice_.percent(15)))
            row.emplace_back("NULL");
        else
            row.push_back(column.new_value());
    }
    if (const auto& key = schema_.tables[table].foreign_key) {
        if (const auto parents = rows_in(key->parent); !parents.empty() && dice_.percent(80)) {
            for (const auto& [column, literal] : reference_to(table, dice_.pick(parents)))
                row[column] = literal;
        }
    }
    return row;
}

WriteGenerator::Assignments WriteGenerator::reference_to(TableNumber table, RowId parent) const {
    const auto& key = *schema_.tables[table].foreign_key;
    Assignments assignments;
    for (const auto [column, referred] : std::views::zip(key.columns, key.parent_columns))
        assignments[column] = row_of(parent)[referred];
    return assignments;
}

Write WriteGenerator::insert(TableNumber table, const Copies& rows, std::string_view verb) const {
    const auto& target = schema_.tables[table];
    const auto columns = target.writable_columns();
    std::vector<std::string> tuples;
    for (const auto& row : rows)
        tuples.push_back(fmt::format("({})", fmt::join(cells_of(row, columns), ", ")));
    return {table, fmt::format("{} INTO {} ({}) VALUES {}", verb, target.quoted_name(),
                               target.names_of(columns), fmt::join(tuples, ", "))};
}

Write WriteGenerator::update(TableNumber table, const Assignments& assignments,
                             const std::string& condition) const {
    const auto& target = schema_.tables[table];
    std::vector<std::string> parts;
    for (const auto& [column, value] : assignments)
        parts.push_back(target.names_of({column}) + " = " + value);
    return {table,
            fmt::format("UPDATE {} SET {}{}", target.quoted_name(), fmt::join(parts, ", "), condition)};
}

Write WriteGenerator::remove(TableNumber table, const std::string& condition) const {
    return {table, "DELETE FROM " + schema_.tables[table].quoted_name() + condition};
}

Write WriteGenerator::insertion(TableNumber table) {
    auto& target = schema_.tables[table];
    const auto rows = rows_in(table);
    if (target.has_key() || rows.empty() || dice_.percent(60))
        return insert(table, {new_row(table)});
    auto duplicate = row_of(dice_.pick(rows));
    if (dice_.percent(40)) {
        const auto column = dice_.pick(target.columns_of(Role::Payload));
        duplicate[column] = target.columns[column].new_value();
    }
    for (const auto column : target.columns_of(Role::Unique))
        duplicate[column] = "NULL";
    return insert(table, {duplicate});
}

std::string WriteGenerator::mistaken_condition(TableNumber table) {
    const auto id = dice_.pick(rows_in(table));
    return dice_.one_of<std::string>(
        {"", where(id) + " LIMIT 1", fmt::format(" WHERE tag >= {}", id.tag), " WHERE tag % 2 = 0"});
}

Writes WriteGenerator::mistake(TableNumber table) {
    auto& target = schema_.tables[table];
    const auto kind = dice_.below(20);
    if (kind < 3 || rows_in(table).empty())
        return {dice_.percent(30) ? insert(table, {new_row(table), new_row(table)}) : insertion(table)};
    if (kind < 7)
        return {remove(table, mistaken_condition(table))};
    const auto id = dice_.pick(rows_in(table));
    if (kind < 10)
        return mistaken_key_change(id);
    if (kind < 12 && target.foreign_key)
        return move_to_other_parent(id);
    if (kind == 12 && target.has_key()) {
        auto row = row_of(id);
        for (const auto column : target.columns_of(Role::Payload))
            row[column] = target.columns[column].new_value();
        if (dice_.percent(50))
            return {insert(table, {row}, "REPLACE")};
        return {remove(table, where(id)), insert(table, {row})};
    }
    Assignments assignments;
    for (auto count = 1 + dice_.below(2); count > 0; --count) {
        const auto number = dice_.pick(target.columns_of(Role::Payload));
        auto& column = target.columns[number];
        assignments[number] = column.nullable && dice_.percent(20) ? "NULL" : column.new_value();
    }
    return {update(table, assignments, mistaken_condition(table))};
}

Writes WriteGenerator::mistaken_key_change(RowId id) {
    auto& target = schema_.tables[id.table];
    auto columns = target.columns_of(Role::Key);
    columns.append_range(target.columns_of(Role::Unique));
    if (columns.empty())
        return {};
    const auto column = dice_.pick(columns);
    const auto name = target.names_of({column});
    const auto& type = target.columns[column].type.sql;
    // Each row takes the value that its neighbour had.
    if (type == "INT" && dice_.percent(50))
        return {update(id.table, {{column, name + " + 10"}}, " ORDER BY " + name + " DESC")};
    if (type.starts_with("VARCHAR") && dice_.percent(50))
        return {update(id.table, {{column, "UPPER(" + name + ")"}}, mistaken_condition(id.table))};
    return set_new_value(id, column);
}

Writes WriteGenerator::set_new_value(RowId id, ColumnNumber number) {
    auto& column = schema_.tables[id.table].columns[number];
    if (column.role == Role::Reference)
        return move_to_other_parent(id);
    if (column.role == Role::Tag)
        return {};
    const auto value = column.nullable && dice_.percent(15) ? "NULL" : column.new_value();
    return is_new(id, number, value) ? Writes{update(id.table, {{number, value}}, where(id))} : Writes{};
}

Writes WriteGenerator::move_to_other_parent(RowId id) {
    const auto& key = schema_.tables[id.table].foreign_key;
    if (!key || rows_in(key->parent).empty())
        return {};
    const auto assignments = reference_to(id.table, dice_.pick(rows_in(key->parent)));
    if (!std::ranges::all_of(assignments, [&](auto& cell) { return is_new(id, cell.first, cell.second); }))
        return {};
    return {update(id.table, assignments, where(id))};
}

Writes WriteGenerator::add_child(RowId parent) {
    for (TableNumber table = schema_.tables.size(); table-- > 0;) {
        const auto& key = schema_.tables[table].foreign_key;
        if (!key || key->parent != parent.table)
            continue;
        auto row = new_row(table);
        for (const auto& [column, literal] : reference_to(table, parent))
            row[column] = literal;
        return {insert(table, {row})};
    }
    return {};
}

Writes WriteGenerator::take_freed_value(RowId id) {
    const auto& former = copies_of(oracle_.rows(), id);
    const auto columns = schema_.tables[id.table].columns_of(dice_.one_of({Role::Key, Role::Unique}));
    if (former.empty() || columns.empty())
        return {};
    auto row = new_row(id.table);
    for (const auto column : columns) {
        row[column] = former.front()[column];
        if (row[column].starts_with("'k") && dice_.percent(50))
            row[column][1] = 'K';
    }
    return {insert(id.table, {row})};
}

Writes WriteGenerator::remove_former_parent(RowId id) {
    const auto& former = copies_of(oracle_.rows(), id);
    const auto& key = schema_.tables[id.table].foreign_key;
    if (former.empty() || !key)
        return {};
    for (const auto parent : addressable_rows()) {
        if (parent.table == key->parent &&
            cells_of(row_of(parent), key->parent_columns) == cells_of(former.front(), key->columns))
            return {remove(parent.table, where(parent))};
    }
    return {};
}

Writes WriteGenerator::bystander() {
    const auto rows = addressable_rows();
    if (rows.empty() || dice_.percent(20))
        return {insertion(1 + dice_.below(schema_.tables.size() - 1))};
    const auto mistaken = mistaken_rows();
    const auto id = dice_.pick(!mistaken.empty() && dice_.percent(50) ? mistaken : rows);
    if (!std::ranges::contains(rows, id))
        return {};
    const auto& table = schema_.tables[id.table];
    const auto column = dice_.pick(table.writable_columns());
    if (!std::ranges::contains(mistaken, id))
        return dice_.percent(25) ? Writes{remove(id.table, where(id))} : set_new_value(id, column);
    if (dice_.percent(20))
        return add_child(id);
    const bool identifies = !table.has_key() || table.columns[column].role == Role::Key;
    return identifies || is_mistaken(id, column) ? Writes{} : set_new_value(id, column);
}

Writes WriteGenerator::rival(bool may_change_back) {
    const auto mistaken = mistaken_rows();
    if (mistaken.empty())
        return {};
    const auto id = dice_.pick(mistaken);
    const auto kind = dice_.below(16);
    if (kind == 0)
        return take_freed_value(id);
    if (kind == 1)
        return remove_former_parent(id);
    if (!std::ranges::contains(addressable_rows(), id))
        return {};
    if (kind == 2)
        return add_child(id);
    if (kind == 3)
        return {remove(id.table, where(id))};
    if (kind == 4 && may_change_back)
        return {remove(id.table, where(id)), insert(id.table, subject_.rows().at(id))};
    const auto column = dice_.pick(schema_.tables[id.table].writable_columns());
    if (kind > 6 && !is_mistaken(id, column))
        return {};
    auto writes = set_new_value(id, column);
    if (may_change_back && !writes.empty() &&
        schema_.tables[id.table].columns[column].role != Role::Reference && dice_.percent(35))
        writes.push_back(update(id.table, {{column, row_of(id)[column]}}, where(id)));
    return writes;
}

} // namespace relaylens::test::undo
