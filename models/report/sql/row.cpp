#include "models/report/sql/row.h"

#include "models/base/byte_scan.h"
#include "models/base/digits.h"
#include "models/base/text.h"
#include "models/binlog/scalar_literal.h"
#include "models/binlog/value_text.h"
#include "models/report/sql/literal.h"

#include <algorithm>
#include <cmath>

namespace relaylens::report {
namespace {

using binlog::RowAction;
using binlog::Value;
using binlog::ValueKind;

void write_all_of(TextBuffer& out, auto... parts) {
    (out.append(parts), ...);
}

/// Gives `first`, then `rest` ever after.
class Separator {
public:
    Separator(std::string_view first, std::string_view rest) : next_(first), rest_(rest) {}

    std::string_view operator()() { return std::exchange(next_, rest_); }

private:
    std::string_view next_, rest_;
};

bool is_text(const binlog::Column& column) {
    return column.kind == ValueKind::String && column.charset && !column.charset->is_binary();
}

bool has_long_value(std::span<const Value> image) {
    return std::ranges::any_of(image, [](const Value& value) { return value.data.size() > long_value_size; });
}

/// Left out of an UPDATE, it might be set by ON UPDATE CURRENT_TIMESTAMP.
bool may_update_itself(const binlog::Column& column) {
    return column.kind == ValueKind::Timestamp || column.kind == ValueKind::DateTime;
}

/// FLOAT(9,3) stores its largest value, 999999.999, as 1000000, which it then neither takes nor finds.
bool may_be_rounded_limit(float number) {
    const double size = std::abs(number);
    return size >= 1 && static_cast<float>(std::pow(10.0, std::round(std::log10(size)))) == size;
}

/// A FLOAT is widened, since the server compares and rounds it as a DOUBLE.
void write_floating(TextBuffer& out, const Value& value) {
    const double number = value.column->kind == ValueKind::Float ? binlog::load<float>(value.data.data())
                                                                 : binlog::load<double>(value.data.data());
    if (!std::isfinite(number))
        throw Inexact(printable(value.column->name) + " holds what is not a number");
    write_double_literal(out, number);
}

void write_exact_scalar(TextBuffer& out, const Value& value) {
    if (value.ambiguous())
        throw Inexact("it is unknown whether " + printable(value.column->name) +
                      " is unsigned. Add --schema-from SERVER");
    binlog::write_scalar_literal(out, value);
}

} // namespace

bool RowStatements::needs_lenient_mode(const SqlTable& table, const RowChange& change) {
    // A column that a minimal image leaves out may have no default.
    if (change.action() == RowAction::Insert && !is_whole(table, change.after))
        return true;
    const auto is_invalid = [&](const Value& value) {
        if (value.state != Value::State::Present)
            return false;
        if (value.column->kind == ValueKind::Float)
            return may_be_rounded_limit(binlog::load<float>(value.data.data()));
        if (value.column->kind == ValueKind::Enum)
            return value.as_unsigned() == 0;
        return is_text(*value.column) && !binlog::holds_text(value);
    };
    return std::ranges::any_of(change.after, is_invalid);
}

void RowStatements::write(TextBuffer& out, const SqlTable& table, const RowChange& change) {
    if (!table.has_json)
        return write_statement(out, table, change);
    // The carriers, which must be filled first, are known only once the statement has been written.
    if (has_long_value(change.before) || has_long_value(change.after)) {
        json_.start_statement(table.schema, JsonExpressions::Pass::Rehearsal);
        TextBuffer rehearsal(long_value_size, [](std::string_view) {});
        write_statement(rehearsal, table, change);
        out.append(json_.carrier_fills());
        json_.start_statement(table.schema);
        return write_statement(out, table, change);
    }
    json_.start_statement(table.schema);
    draft_.clear();
    write_statement(draft_, table, change);
    write_all_of(out, std::string_view(json_.carrier_fills()), draft_.view());
}

void RowStatements::write_statement(TextBuffer& out, const SqlTable& table, const RowChange& change) {
    const auto action = change.action();
    out.append(action == RowAction::Insert   ? "INSERT INTO "
               : action == RowAction::Update ? "UPDATE "
                                             : "DELETE FROM ");
    out.append(table.name);
    if (action == RowAction::Insert)
        write_insert(out, table, change.after);
    if (action == RowAction::Update)
        write_assignments(out, table, change);
    if (action != RowAction::Insert)
        write_where(out, table, change.before);
    out.append(";\n");
}

void RowStatements::write_insert(TextBuffer& out, const SqlTable& table, std::span<const Value> row) {
    const auto write_list = [&](auto write_item) {
        Separator comma("", ", ");
        for (std::size_t index = 0; index < row.size(); ++index) {
            if (!table.columns[index].writable || row[index].absent())
                continue;
            out.append(comma());
            write_item(table.columns[index], row[index]);
        }
    };
    out.append(" (");
    write_list([&](const SqlTable::Column& column, const Value&) { out.append(column.name); });
    out.append(") VALUES (");
    write_list([&](const SqlTable::Column& column, const Value& value) { write_value(out, column, value); });
    out.append(')');
}

void RowStatements::write_assignments(TextBuffer& out, const SqlTable& table, const RowChange& change) {
    Separator comma(" SET ", ", ");
    bool any = false;
    for (std::size_t index = 0; index < change.after.size(); ++index) {
        const auto& column = table.columns[index];
        const auto& value = change.after[index];
        if (!column.writable || (!change.changes(index) && !may_update_itself(*value.column)))
            continue;
        any = true;
        write_all_of(out, comma(), std::string_view(column.name), " = ");
        value.absent() ? out.append(column.name) : write_value(out, column, value);
    }
    if (any)
        return;
    const auto first = std::ranges::find_if(table.columns, &SqlTable::Column::writable);
    if (first == table.columns.end())
        throw Inexact(printable(table.table->full_name()) + " has no column that an UPDATE can set");
    write_all_of(out, comma(), std::string_view(first->name), " = ", std::string_view(first->name));
}

void RowStatements::write_where(TextBuffer& out, const SqlTable& table, std::span<const Value> row) {
    Separator conjunction(" WHERE ", " AND ");
    if (!table.key.empty() &&
        std::ranges::none_of(table.key, [&](std::size_t index) { return row[index].absent(); })) {
        for (const auto index : table.key) {
            out.append(conjunction());
            write_equality(out, table.columns[index], row[index]);
        }
        return;
    }
    // A partial image holds a unique key, perhaps a generated one.
    const bool whole = is_whole(table, row);
    for (std::size_t index = 0; index < row.size(); ++index) {
        if (row[index].absent() || row[index].column->internal || (whole && !table.columns[index].writable))
            continue;
        out.append(conjunction());
        write_identity(out, table.columns[index], row[index]);
    }
    out.append(" LIMIT 1");
}

void RowStatements::write_equality(TextBuffer& out, const SqlTable::Column& column, const Value& value) {
    const std::string_view name = column.name;
    if (value.null())
        return write_all_of(out, name, " IS NULL");
    if (value.column->kind == ValueKind::Set && !column.by_label)
        write_all_of(out, "CAST(", name, " AS UNSIGNED) = ");
    else if (value.column->kind == ValueKind::Float &&
             may_be_rounded_limit(binlog::load<float>(value.data.data())))
        write_all_of(out, name, " + 0e0 = ");
    else
        write_all_of(out, name, " = ");
    write_value(out, column, value);
}

/// Equality is not enough without a key: 'a' equals 'A ', and in JSON 1 equals 1.0.
void RowStatements::write_identity(TextBuffer& out, const SqlTable::Column& column, const Value& value) {
    const std::string_view name = column.name;
    const auto kind = value.column->kind;
    if (!value.null() && (kind == ValueKind::Geometry || kind == ValueKind::Vector)) {
        write_all_of(out, "HEX(", name, ") = '");
        write_hex(out, value.data, HexCase::Upper);
        return out.append('\'');
    }
    write_equality(out, column, value);
    if (value.null() || (kind != ValueKind::Json && !is_text(*value.column)))
        return;
    write_all_of(out, " AND CAST(", name, " AS BINARY) = CAST(");
    if (kind == ValueKind::Json || value.column->charset->is_utf8())
        write_value(out, column, value);
    else
        write_bytes_literal(out, value.data);
    out.append(" AS BINARY)");
}

void RowStatements::write_value(TextBuffer& out, const SqlTable::Column& column, const Value& value) {
    if (value.null())
        return out.append("NULL");
    if (value.state == Value::State::JsonDiff)
        return json_.write_diffs(out, column.name, value.data);
    switch (value.column->kind) {
    case ValueKind::Float:
    case ValueKind::Double: return write_floating(out, value);
    case ValueKind::String: return write_string(out, value);
    case ValueKind::Json: return json_.write(out, value.data);
    case ValueKind::Geometry:
    case ValueKind::Vector: return write_bytes_literal(out, value.data);
    case ValueKind::Enum:
    case ValueKind::Set:
        if (const auto text = binlog::text_of(value, scratch_);
            text && column.by_label && value.as_unsigned() != 0)
            return write_text_literal(out, *text);
        return out.advance_to(write_unsigned(out.room(max_number_size), value.as_unsigned()));
    default: return write_exact_scalar(out, value);
    }
}

void RowStatements::write_string(TextBuffer& out, const Value& value) {
    if (is_text(*value.column) && binlog::holds_text(value)) {
        const auto& charset = *value.column->charset;
        // Beyond these, the way to Unicode and back may end at other bytes.
        const auto is_doubtful = [](ByteBlock block) {
            return (block < 0) | (block == '\\') | (block > '}');
        };
        if (charset.is_utf8() || (charset.extends_ascii() && !any_byte(value.data, is_doubtful)))
            return write_text_literal(out, value.data);
        write_all_of(out, '_', charset.name(), ' ');
    }
    write_bytes_literal(out, value.data);
}

} // namespace relaylens::report
