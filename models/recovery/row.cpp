#include "models/recovery/row.h"

#include "models/base/byte_scan.h"
#include "models/base/digits.h"
#include "models/base/text.h"
#include "models/binlog/scalar_literal.h"
#include "models/binlog/value_text.h"
#include "models/recovery/literal.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace relaylens::recovery {
namespace {

using binlog::RowAction;
using binlog::Value;
using binlog::ValueKind;

/// A longer string is compared by its digest.
constexpr std::size_t max_compared_size = 1024;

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

bool RowStatements::surely_changes(const SqlTable& table, const RowChange& change) {
    // After a partial update, equal JSON documents may differ in their bytes.
    const auto spelling = [&](std::size_t index, const Value& value) {
        TextBuffer text;
        json_.start_statement(table.schema);
        write_value(text, table.columns[index], value);
        return std::string(text.view());
    };
    const auto any_differs = [&](bool json) {
        return std::ranges::any_of(std::views::iota(0UZ, change.after.size()), [&](std::size_t index) {
            return (change.after[index].column->kind == ValueKind::Json) == json &&
                   change.compares(table, index) &&
                   (!json || spelling(index, change.before[index]) != spelling(index, change.after[index]));
        });
    };
    return any_differs(false) || (table.has_json && any_differs(true));
}

void RowStatements::write(TextBuffer& out, const SqlTable& table, const RowChange& change,
                          const RowCondition& condition) {
    if (!table.has_json)
        return write_statement(out, table, change, condition);
    // The carriers, which must be filled first, are known only once the statement has been written.
    if (has_long_value(change.before) || has_long_value(change.after)) {
        json_.start_statement(table.schema, JsonExpressions::Pass::Rehearsal);
        TextBuffer rehearsal(long_value_size, [](std::string_view) {});
        write_statement(rehearsal, table, change, condition);
        out.append(json_.carrier_fills());
        json_.start_statement(table.schema);
        return write_statement(out, table, change, condition);
    }
    json_.start_statement(table.schema);
    draft_.clear();
    write_statement(draft_, table, change, condition);
    write_all_of(out, std::string_view(json_.carrier_fills()), draft_.view());
}

std::string RowStatements::as_expression(const SqlTable& table, auto write) {
    json_.start_statement(table.schema);
    draft_.clear();
    write();
    return std::string(json_.carrier_fills().empty() ? draft_.view() : "");
}

std::string RowStatements::row_test(const SqlTable& table, std::span<const Value> row) {
    return as_expression(table, [&] { write_row_test(draft_, table, row); });
}

std::string RowStatements::key_test(const SqlTable& table, std::span<const std::size_t> key,
                                    std::span<const Value> row) {
    if (std::ranges::any_of(key,
                            [&](std::size_t index) { return row[index].state != Value::State::Present; }))
        return {};
    return as_expression(table, [&] { write_key_test(draft_, table, key, row); });
}

std::string RowStatements::values_test(const SqlTable& table, const RowChange& change) {
    return as_expression(table, [&] {
        draft_.append("TRUE");
        write_values_test(draft_, table, change);
    });
}

void RowStatements::write_statement(TextBuffer& out, const SqlTable& table, const RowChange& change,
                                    const RowCondition& condition) {
    const auto action = change.action();
    out.append(action == RowAction::Insert   ? "INSERT INTO "
               : action == RowAction::Update ? "UPDATE "
                                             : "DELETE FROM ");
    out.append(table.name);
    if (action == RowAction::Insert) {
        write_insert(out, table, change.after, condition);
    } else {
        const bool by_key = table.has_key_in(change.before);
        const bool as_before = by_key && condition.as_before;
        if (action == RowAction::Update)
            write_assignments(out, table, change, as_before, condition.sets_all);
        out.append(" WHERE ");
        write_row_test(out, table, change.before);
        if (as_before)
            write_values_test(out, table, change);
        if (!condition.guard.empty())
            write_all_of(out, " AND ", condition.guard);
        if (!by_key)
            out.append(" LIMIT 1");
    }
    out.append(condition.guard.empty() ? ";\n" : ";");
}

void RowStatements::write_insert(TextBuffer& out, const SqlTable& table, std::span<const Value> row,
                                 const RowCondition& condition) {
    const auto write_list = [&](auto write_item) {
        Separator comma("", ", ");
        for (std::size_t index = 0; index < row.size(); ++index) {
            if (!table.columns[index].writable || row[index].absent())
                continue;
            out.append(comma());
            write_item(table.columns[index], row[index]);
        }
        return comma().empty();
    };
    out.append(" (");
    const bool of_defaults =
        write_list([&](const SqlTable::Column& column, const Value&) { out.append(column.name); });
    if (of_defaults && !condition.guard.empty())
        throw Inexact("a row of " + printable(table.table->full_name()) + " is logged without any value");
    out.append(condition.guard.empty() ? ") VALUES (" : ") SELECT ");
    write_list([&](const SqlTable::Column& column, const Value& value) { write_value(out, column, value); });
    if (condition.guard.empty())
        return out.append(')');
    write_all_of(out, " FROM DUAL WHERE ", condition.guard);
    if (condition.key_is_free && table.has_key_in(row)) {
        write_all_of(out, " AND NOT EXISTS (SELECT 1 FROM ", std::string_view(table.name));
        write_where(out, table, row);
        out.append(')');
    }
}

void RowStatements::write_assignments(TextBuffer& out, const SqlTable& table, const RowChange& change,
                                      bool as_before, bool sets_all) {
    Separator comma(" SET ", ", ");
    bool any = false;
    for (std::size_t index = 0; index < change.after.size(); ++index) {
        const auto& column = table.columns[index];
        const auto& before = change.before[index];
        const auto& value = change.after[index];
        const bool is_set = sets_all || change.changes(index);
        if (!column.writable || (!is_set && !may_update_itself(*value.column)))
            continue;
        any = true;
        write_all_of(out, comma(), std::string_view(column.name), " = ");
        if (!is_set) {
            out.append(column.name);
        } else if (as_before && column.updates_itself && !before.absent()) {
            out.append("IF(");
            write_sameness(out, column, before);
            out.append(", ");
            write_value(out, column, value);
            write_all_of(out, ", ", std::string_view(column.name), ')');
        } else {
            write_value(out, column, value);
        }
    }
    if (any)
        return;
    const auto first = std::ranges::find_if(table.columns, &SqlTable::Column::writable);
    if (first == table.columns.end())
        throw Inexact(printable(table.table->full_name()) + " has no column that an UPDATE can set");
    write_all_of(out, comma(), std::string_view(first->name), " = ", std::string_view(first->name));
}

void RowStatements::write_where(TextBuffer& out, const SqlTable& table, std::span<const Value> row) {
    out.append(" WHERE ");
    write_row_test(out, table, row);
    if (!table.has_key_in(row))
        out.append(" LIMIT 1");
}

void RowStatements::write_key_test(TextBuffer& out, const SqlTable& table, std::span<const std::size_t> key,
                                   std::span<const Value> row) {
    Separator conjunction("", " AND ");
    for (const auto index : key) {
        out.append(conjunction());
        write_equality(out, table.columns[index], row[index]);
    }
}

void RowStatements::write_row_test(TextBuffer& out, const SqlTable& table, std::span<const Value> row) {
    if (table.has_key_in(row))
        return write_key_test(out, table, table.key, row);
    Separator conjunction("", " AND ");
    // A partial image holds a unique key, perhaps a generated one.
    const bool whole = is_whole(table, row);
    for (std::size_t index = 0; index < row.size(); ++index) {
        if (row[index].absent() || row[index].column->internal || (whole && !table.columns[index].writable))
            continue;
        out.append(conjunction());
        write_identity(out, table.columns[index], row[index]);
    }
}

void RowStatements::write_values_test(TextBuffer& out, const SqlTable& table, const RowChange& change) {
    for (std::size_t index = 0; index < change.before.size(); ++index) {
        const auto& value = change.before[index];
        // The key has found the row, but 'a' finds 'A' too.
        if (!change.compares(table, index) ||
            (std::ranges::contains(table.key, index) && !is_text(*value.column)))
            continue;
        out.append(" AND ");
        write_sameness(out, table.columns[index], value);
    }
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

/// Equality, which an index can serve, is not enough without a key: 'a' equals 'A ', and in JSON 1
/// equals 1.0.
void RowStatements::write_identity(TextBuffer& out, const SqlTable::Column& column, const Value& value) {
    if (!value.null() && (value.column->kind == ValueKind::Json || is_text(*value.column))) {
        write_equality(out, column, value);
        out.append(" AND ");
    }
    write_sameness(out, column, value);
}

void RowStatements::write_sameness(TextBuffer& out, const SqlTable::Column& column, const Value& value) {
    const std::string_view name = column.name;
    const auto kind = value.column->kind;
    if (value.null())
        return write_equality(out, column, value);
    if (kind == ValueKind::Geometry || kind == ValueKind::Vector) {
        write_all_of(out, "HEX(", name, ") = '");
        write_hex(out, value.data, HexCase::Upper);
        out.append('\'');
    } else if (kind == ValueKind::String && value.data.size() > max_compared_size) {
        std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
        SHA256(reinterpret_cast<const unsigned char*>(value.data.data()), value.data.size(), digest.data());
        write_all_of(out, "SHA2(", name, ", 256) = '");
        write_hex(out, {reinterpret_cast<const char*>(digest.data()), digest.size()});
        out.append('\'');
    } else if (kind == ValueKind::Json) {
        write_all_of(out, "CAST(", name, " AS BINARY) = CAST(");
        write_value(out, column, value);
        out.append(" AS BINARY)");
    } else if (is_text(*value.column)) {
        write_all_of(out, "CAST(", name, " AS BINARY) = ");
        const auto& charset = *value.column->charset;
        const bool reads_as_utf8 =
            charset.is_utf8() ? binlog::holds_text(value) : charset.extends_ascii() && is_ascii(value.data);
        reads_as_utf8 ? write_text_literal(out, value.data) : write_bytes_literal(out, value.data);
    } else {
        write_equality(out, column, value);
    }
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

std::string RowStatements::literal(const SqlTable& table, std::size_t column, const Value& value) {
    return as_expression(table, [&] { write_value(draft_, table.columns[column], value); });
}

} // namespace relaylens::recovery
