#pragma once

#include "models/log/browse/json_changes.h"
#include "models/log/browse/outline.h"

// What is shown of one node of an outline. It is all text, so that showing it needs no decoding.
namespace relaylens::log {

/// Longer values, statements and events are cut.
constexpr std::size_t max_shown_bytes = 1 << 20;
/// A longer value is not put into a filter. No shown value is cut shorter, as it would then match nothing.
constexpr std::size_t max_filter_value = 4000;

/// A part of ShownBytes, by the offsets that are shown for them.
struct ByteRange {
    std::uint64_t offset = 0, size = 0;

    bool contains(std::uint64_t at) const { return at - offset < size; }
    bool operator==(const ByteRange&) const = default;
};

struct ShownBytes {
    /// "bin.000042", or for inflated bytes, whose offsets count from 0, where they are stored.
    std::string origin;
    std::uint64_t offset = 0;
    std::string bytes;
    ByteRange focus;
};

struct ShownValue {
    binlog::Value::State state = binlog::Value::State::Absent;
    std::string text;
    ByteRange bytes;
};

/// Without its bytes, and cut after about `limit` bytes of text.
ShownValue shown_value(const binlog::Value& value, std::size_t limit);

struct ValueChange {
    ShownValue before, after;
    /// In an update: the values differ, or the column was set and its old value is not logged.
    bool changed = false;
};

struct RowDetail {
    std::shared_ptr<const binlog::Table> table;
    binlog::RowAction action = binlog::RowAction::Insert;
    std::vector<ValueChange> columns;
    /// By column.
    std::map<std::size_t, std::vector<JsonChange>> json;
};

/// The first rows of a statement or range. Of several tables, those of the first.
struct RowGrid {
    struct Row {
        binlog::RowAction action = binlog::RowAction::Insert;
        std::vector<ValueChange> columns;
    };

    std::shared_ptr<const binlog::Table> table;
    std::vector<Row> rows;
    std::uint64_t rows_in_all = 0;
};

struct EventDetail {
    struct Field {
        std::string name;
        std::string text;
        std::string_view help;
        ByteRange bytes;
    };

    std::string name;
    std::string place; ///< "bin.000042:6720"
    std::vector<Field> fields;
};

struct NodeDetail {
    std::variant<EventDetail, RowDetail, RowGrid> content;
    std::string sql; ///< Empty if none was logged.
    ShownBytes bytes;
    std::vector<std::string_view> unsafe_reasons;
};

/// A node of several events that are no statement is shown by the first of them.
NodeDetail read_detail(const TransactionSource& source, const OutlineNode& node, const std::stop_token& stop);

/// The DDL and statement-format writes of a transaction, for its line in a list.
struct StatementPreview {
    std::vector<sql::TableName> tables;
    std::string sql; ///< Of the first unsafe one, or else the first, on one line.
    std::vector<std::string_view> unsafe_reasons;
};

/// Of those among its first thousand events.
StatementPreview read_preview(const TransactionSource& source, const std::stop_token& stop);

} // namespace relaylens::log
