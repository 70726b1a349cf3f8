#include "models/binlog/rows_event.h"

#include "models/base/text.h"
#include "models/binlog/inflate.h"
#include "models/binlog/input_limits.h"
#include "models/binlog/json.h"

#include <fmt/format.h>

namespace relaylens::binlog {
namespace {

RowAction action_of(EventType type) {
    switch (type) {
        using enum EventType;
    case WriteRows:
    case WriteRowsV1:
    case CompressedWriteRows:
    case CompressedWriteRowsV1: return RowAction::Insert;
    case DeleteRows:
    case DeleteRowsV1:
    case CompressedDeleteRows:
    case CompressedDeleteRowsV1: return RowAction::Delete;
    default: return RowAction::Update;
    }
}

/// An image starts with a NULL bit for each column that it has.
std::size_t nulls_size_of(Bytes columns, std::size_t width) {
    if (columns.size() == 1)
        return (columns[0] & ((1 << width) - 1)) != 0 ? 1 : 0;
    std::size_t present = 0;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const unsigned bits = std::min<std::size_t>(width - 8 * index, 8) & 15;
        present += std::popcount(static_cast<std::uint8_t>(columns[index] & ((1 << bits) - 1)));
    }
    return bitmap_size(present);
}

[[gnu::always_inline]] inline Bytes take_value(Cursor& cursor, const Column& column) {
    return cursor.take(column.length_size == 0 ? column.fixed_size : cursor.number(column.length_size));
}

/// A bit for each JSON column of the table, set if the image holds diffs; empty if it holds none.
Bytes take_partial_columns(Cursor& cursor, const Table& table) {
    if ((cursor.packed() & 1) == 0)
        return {};
    return cursor.take(bitmap_size(std::ranges::count(table.columns, ValueKind::Json, &Column::kind)));
}

void skip_image(Cursor& cursor, const Table& table, Bytes columns, std::size_t nulls_size) {
    const Bytes nulls = cursor.take(nulls_size);
    std::size_t index = 0, present = 0;
    for (const Column& column : table.columns) {
        if (bit_at(columns, index++) && !bit_at(nulls, present++))
            take_value(cursor, column);
    }
}

/// In a minimal image, INSERT INTO t VALUES () can be a row without a single byte.
bool is_row_of_defaults(const RowsEvent& event, std::size_t after_nulls_size) {
    return after_nulls_size == 0 && event.action == RowAction::Insert && event.rows.empty();
}

[[noreturn]] void throw_empty_row() {
    throw DecodeError("the event has row data, but no columns");
}

/// The log drops the trailing zeros of a BINARY.
bool lacks_padding(const Column& column, Bytes data) {
    return column.type == ColumnType::Char && column.charset && column.charset->is_binary() &&
           data.size() < column.max_bytes;
}

bool is_compressed(const Column& column) {
    return column.type == ColumnType::CompressedBlob || column.type == ColumnType::CompressedVarchar;
}

/// Each value may be a thousand times its stored size, so all are added up before the first is inflated.
void require_inflatable(std::span<const Value> image) {
    std::size_t size = 0;
    for (const Value& value : image) {
        if (is_compressed(*value.column) && !value.data.empty() && !value.data.starts_with('\0'))
            size += Deflated(value.data).size();
    }
    if (size > max_event_size)
        throw DecodeError(fmt::format("the compressed columns of a row claim to hold {}; the limit is {}",
                                      format_bytes(size), format_bytes(max_event_size)));
}

std::string inflated_value(const Deflated& deflated) {
    try {
        std::string value(deflated.size(), '\0');
        deflated.inflate_into(value.data());
        return value;
    } catch (const std::bad_alloc&) {
        throw DecodeError("there is not enough memory for a value of " + format_bytes(deflated.size()));
    }
}

/// MariaDB's old temporal types may have a fraction of a second, which changes their size and their encoding.
/// Only a definition tells.
bool has_unknown_times(const Table& table) {
    return table.written_by_mariadb && !table.definition &&
           std::ranges::any_of(table.columns, &Column::is_old_temporal);
}

[[noreturn]] void throw_unknown_times(const Table& table) {
    throw DecodeError(
        fmt::format("{} has times in MariaDB's old format, which the log does not describe. Give "
                    "--schema-from a server that has the table",
                    table.full_name()));
}

/// Rows can still be counted where they add up without fractions.
void require_known_sizes(const RowsEvent& event) {
    try {
        count_rows(event);
    } catch (const DecodeError&) {
        throw_unknown_times(*event.table);
    }
}

} // namespace

RowsLayout parse_rows_layout(const Event& event, const Format& format) {
    const EventType type = event.type();
    RowsLayout layout;
    Cursor body(event.body);
    body.take(table_id_size(event, format));
    layout.flags = body.u16();
    if ((type >= EventType::WriteRows && type <= EventType::PartialUpdateRows) ||
        type >= EventType::CompressedWriteRows)
        layout.extra_data = body.take(std::max<std::size_t>(Cursor(body).u16(), 2));
    layout.width = body.packed();
    if (action_of(type) != RowAction::Insert)
        layout.before_columns = body.take(bitmap_size(layout.width));
    if (action_of(type) != RowAction::Delete)
        layout.after_columns = body.take(bitmap_size(layout.width));
    layout.rows = body.rest();
    return layout;
}

RowsEvent parse_rows(const Event& event, const Format& format, const std::shared_ptr<const Table>& table,
                     ByteBuffer& inflated) {
    const EventType type = event.type();
    const RowsLayout layout = parse_rows_layout(event, format);
    if (layout.width != table->columns.size()) [[unlikely]]
        throw DecodeError(fmt::format("the rows have {} columns, but the map of {} has {}", layout.width,
                                      table->full_name(), table->columns.size()));
    RowsEvent rows{.shared_table = &table,
                   .table = table.get(),
                   .action = action_of(type),
                   .flags = layout.flags,
                   .partial_json = type == EventType::PartialUpdateRows,
                   .before_columns = layout.before_columns,
                   .after_columns = layout.after_columns,
                   .rows = layout.rows};
    if (type >= EventType::CompressedWriteRowsV1) {
        const Deflated deflated(rows.rows);
        inflated.resize(deflated.size());
        deflated.inflate_into(inflated.data());
        rows.rows = inflated.view();
    }
    if (has_unknown_times(*table))
        require_known_sizes(rows);
    return rows;
}

bool ends_statement(const Event& event, const Format& format) {
    Cursor body(event.body);
    body.take(table_id_size(event, format));
    return (body.u16() & rows_flag::statement_end) != 0;
}

std::size_t count_rows(const RowsEvent& event) {
    const Table& table = *event.table;
    const auto before_nulls_size = nulls_size_of(event.before_columns, table.columns.size());
    const auto after_nulls_size = nulls_size_of(event.after_columns, table.columns.size());
    std::size_t count = is_row_of_defaults(event, after_nulls_size) ? 1 : 0;
    for (Cursor cursor(event.rows); !cursor.at_end(); ++count) {
        if (before_nulls_size + after_nulls_size == 0)
            throw_empty_row();
        if (before_nulls_size != 0)
            skip_image(cursor, table, event.before_columns, before_nulls_size);
        if (event.partial_json)
            take_partial_columns(cursor, table);
        if (after_nulls_size != 0)
            skip_image(cursor, table, event.after_columns, after_nulls_size);
    }
    return count;
}

void RowReader::start(const RowsEvent& event) {
    if (has_unknown_times(*event.table))
        throw_unknown_times(*event.table);
    event_ = event;
    const std::size_t width = event.table->columns.size();
    before_nulls_size_ = nulls_size_of(event.before_columns, width);
    after_nulls_size_ = nulls_size_of(event.after_columns, width);
    has_row_of_defaults_ = is_row_of_defaults(event, after_nulls_size_);
    if (before_.size() < width) {
        before_.resize(width);
        after_.resize(width);
    }
    row_.before = {before_.data(), event.before_columns.empty() ? 0 : width};
    row_.after = {after_.data(), event.after_columns.empty() ? 0 : width};
}

const Row* RowReader::next() {
    rebuilt_.clear();
    if (event_.rows.empty() && !std::exchange(has_row_of_defaults_, false))
        return nullptr;
    if (before_nulls_size_ + after_nulls_size_ == 0 && !event_.rows.empty())
        throw_empty_row();
    Cursor cursor(event_.rows);
    if (!row_.before.empty())
        read_image(cursor, event_.before_columns, before_nulls_size_, before_);
    const Bytes partial_columns = event_.partial_json ? take_partial_columns(cursor, *event_.table) : Bytes();
    if (!row_.after.empty())
        read_image(cursor, event_.after_columns, after_nulls_size_, after_);
    if (!partial_columns.empty())
        apply_diffs(partial_columns);
    row_.stored = cursor.since(event_.rows.data());
    event_.rows = cursor.rest();
    return &row_;
}

void RowReader::read_image(Cursor& image, Bytes columns, std::size_t nulls_size, std::vector<Value>& values) {
    Cursor cursor = image; // A copy can stay in registers.
    const Bytes nulls = cursor.take(nulls_size);
    Value* value = values.data();
    std::size_t index = 0, present = 0;
    bool needs_restoring = false;
    for (const Column& column : event_.table->columns) {
        const char* start = cursor.here();
        if (!bit_at(columns, index++)) {
            *value = {&column, Value::State::Absent, {}, cursor.since(start)};
        } else if (bit_at(nulls, present++)) {
            *value = {&column, Value::State::Null, {}, cursor.since(start)};
        } else {
            const Bytes data = take_value(cursor, column);
            *value = {&column, Value::State::Present, data, cursor.since(start)};
            if (column.length_size != 0 && (is_compressed(column) || lacks_padding(column, data)))
                [[unlikely]]
                needs_restoring = true;
        }
        ++value;
    }
    image = cursor;
    if (needs_restoring) [[unlikely]] {
        const std::span read(values.data(), value);
        require_inflatable(read);
        for (Value& each : read)
            restore(each);
    }
}

void RowReader::restore(Value& value) {
    if (value.state != Value::State::Present)
        return;
    if (lacks_padding(*value.column, value.data)) {
        std::string& padded = rebuilt_.emplace_front(value.data);
        padded.resize(value.column->max_bytes);
        value.data = padded;
    } else if (!is_compressed(*value.column)) {
        return;
    } else if (value.data.starts_with('\0')) { // Too short to be worth compressing.
        value.data.remove_prefix(1);
    } else if (!value.data.empty()) {
        value.data = rebuilt_.emplace_front(inflated_value(Deflated(value.data)));
    }
}

void RowReader::apply_diffs(Bytes partial_columns) {
    for (std::size_t index = 0, json_index = 0; index < row_.after.size(); ++index) {
        Value& value = after_[index];
        if (value.column->kind != ValueKind::Json || !bit_at(partial_columns, json_index++) ||
            value.state != Value::State::Present)
            continue;
        if (before_[index].state == Value::State::Present)
            value.data = rebuilt_.emplace_front(apply_json_diffs(before_[index].data, value.data));
        else
            value.state = Value::State::JsonDiff;
    }
}

} // namespace relaylens::binlog
