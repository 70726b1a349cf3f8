#include "models/log/browse/node_detail.h"

#include "models/base/utf8.h"
#include "models/binlog/event_fields.h"
#include "models/binlog/small_events.h"
#include "models/binlog/value_text.h"
#include "models/sql/statement_tables.h"
#include "models/sql/unsafe_statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace relaylens::log {
namespace {

/// Gives the offsets under which the bytes of an event, or its inflated rows, are shown.
class ByteMap {
public:
    explicit ByteMap(const NodeEvent& stored) : ByteMap(stored, stored.event().bytes) {}
    ByteMap(const NodeEvent& stored, binlog::Bytes rows) : bytes_(stored.event().bytes) {
        const binlog::Event& event = stored.event();
        const bool compressed_rows = !holds(rows);
        if (compressed_rows)
            bytes_ = rows;
        if (compressed_rows || event.inside_payload) {
            origin_ = fmt::format("inflated from {}:{}", stored.log_name(), event.position);
        } else {
            origin_ = stored.log_name();
            base_ = event.position;
        }
    }

    ByteRange range_of(binlog::Bytes part) const {
        return holds(part) ? ByteRange{base_ + (part.data() - bytes_.data()), part.size()} : ByteRange();
    }

    ShownBytes shown(binlog::Bytes focus = {}) const {
        const std::size_t at = holds(focus) ? focus.data() - bytes_.data() : 0;
        const std::size_t skipped = at < max_shown_bytes / 2 ? 0 : at;
        return {origin_, base_ + skipped, std::string(bytes_.substr(skipped, max_shown_bytes)),
                range_of(focus)};
    }

private:
    bool holds(binlog::Bytes part) const {
        return std::greater_equal()(part.data(), bytes_.begin()) &&
               std::less_equal()(part.end(), bytes_.end());
    }

    binlog::Bytes bytes_;
    std::string origin_;
    std::uint64_t base_ = 0;
};

std::vector<JsonChange> json_changes_in(const binlog::Row& row, std::size_t column, std::size_t limit) {
    return json_changes(binlog::JsonNode::root(row.before[column].data),
                        binlog::JsonNode::root(row.after[column].data), limit);
}

bool has_two_documents(const binlog::Row& row, std::size_t column) {
    using enum binlog::Value::State;
    return row.after[column].column->kind == binlog::ValueKind::Json && row.before[column].state == Present &&
           row.after[column].state == Present;
}

bool is_changed(const binlog::Row& row, std::size_t column) {
    if (row.before.empty() || row.after.empty() || row.after[column].absent() ||
        row.after[column].same_as(row.before[column]))
        return false;
    // Equal JSON documents can differ in their bytes.
    return !has_two_documents(row, column) || !json_changes_in(row, column, 1).empty();
}

std::vector<ValueChange> value_changes(const binlog::Row& row, const ByteMap& map, std::size_t text_limit) {
    const auto shown = [&](std::span<const binlog::Value> image, std::size_t column) {
        if (image.empty())
            return ShownValue();
        ShownValue value = shown_value(image[column], text_limit);
        value.bytes = map.range_of(image[column].stored);
        return value;
    };
    std::vector<ValueChange> changes(std::max(row.before.size(), row.after.size()));
    for (std::size_t i = 0; i < changes.size(); ++i)
        changes[i] = {shown(row.before, i), shown(row.after, i), is_changed(row, i)};
    return changes;
}

const binlog::Row& skip_to_row(binlog::RowReader& reader, std::uint64_t number) {
    const binlog::Row* row = reader.next();
    for (; row && number > 0; --number)
        row = reader.next();
    if (!row)
        throw Error("The file has changed since it was opened. Open it again.");
    return *row;
}

NodeDetail row_detail(NodeEvent& stored, std::uint64_t row_number) {
    constexpr std::size_t json_changes_shown = 200;
    const binlog::RowsEvent rows = stored.rows();
    binlog::RowReader reader(rows);
    const binlog::Row& row = skip_to_row(reader, row_number);
    const ByteMap map(stored, rows.rows);
    RowDetail detail{*rows.shared_table, rows.action, value_changes(row, map, max_shown_bytes)};
    for (std::size_t i = 0; i < detail.columns.size(); ++i) {
        if (detail.columns[i].changed && has_two_documents(row, i))
            detail.json[i] = json_changes_in(row, i, json_changes_shown);
    }
    return {.content = std::move(detail), .bytes = map.shown(row.stored)};
}

void add_sql(NodeDetail& detail, const NodeEvent& stored) {
    const binlog::Event& event = stored.event();
    if (event.type() == binlog::EventType::RowsQuery || event.type() == binlog::EventType::AnnotateRows) {
        detail.sql = beginning_of(binlog::parse_rows_query(event), max_shown_bytes);
    } else if (binlog::is_query(event.type())) {
        ByteBuffer inflated;
        const binlog::Query query = binlog::parse_query(event, stored.format(), inflated);
        const binlog::SqlText sql(query);
        detail.sql = beginning_of(sql.view(), max_shown_bytes);
        detail.unsafe_reasons = sql::unsafe_reasons(sql);
    }
}

NodeDetail event_detail(const NodeEvent& stored, const OutlineNode& node) {
    const binlog::Event& event = stored.event();
    const ByteMap map(stored);
    EventDetail detail{binlog::event_name(event.type()),
                       fmt::format("{}{}:{}", event.inside_payload ? "in the payload at " : "",
                                   stored.log_name(), event.position)};
    binlog::Bytes focus;
    for (binlog::Field& field : binlog::fields_of(event, stored.format())) {
        if (node.kind == OutlineNode::Kind::Field && detail.fields.size() == node.first_row)
            focus = field.bytes;
        detail.fields.push_back(
            {std::move(field.name), std::move(field.text), field.help, map.range_of(field.bytes)});
    }
    NodeDetail result{.content = std::move(detail), .bytes = map.shown(focus)};
    add_sql(result, stored);
    return result;
}

/// Fills a grid from a node and what is below it, until the grid is full.
class GridReader {
public:
    GridReader(const TransactionSource& source, const std::stop_token& stop) : source_(source), stop_(stop) {}

    RowGrid grid;

    void add(const OutlineNode& node) {
        using enum OutlineNode::Kind;
        if (node.kind == RowsEvent || node.kind == RowRange)
            return add_rows(node);
        if (node.kind != Statement && node.kind != EventRange)
            return;
        for (const OutlineNode& child : read_children(source_, node, stop_, max_shown_bytes)) {
            if (!full())
                add(child);
        }
    }

private:
    bool full() const {
        return grid.rows.size() == max_children || cells_ >= max_cells || bytes_ >= max_bytes;
    }

    void add_rows(const OutlineNode& node) {
        NodeEvent stored(source_, node, stop_);
        const binlog::RowsEvent rows = stored.rows();
        if (!grid.table)
            grid.table = *rows.shared_table;
        if (rows.table->id != grid.table->id)
            return;
        const ByteMap map(stored, rows.rows);
        binlog::RowReader reader(rows);
        for (std::uint64_t i = 0; i < node.row_count && !full(); ++i) {
            const binlog::Row& row = skip_to_row(reader, i == 0 ? node.first_row : 0);
            grid.rows.push_back({rows.action, value_changes(row, map, max_filter_value + 1)});
            cells_ += rows.table->columns.size();
            bytes_ += std::min(row.stored.size(), rows.table->columns.size() * max_filter_value);
        }
    }

    static constexpr std::size_t max_cells = 50'000;
    static constexpr std::size_t max_bytes = 8 << 20;

    const TransactionSource& source_;
    const std::stop_token& stop_;
    std::size_t cells_ = 0, bytes_ = 0;
};

} // namespace

ShownValue shown_value(const binlog::Value& value, std::size_t limit) {
    return {value.state, display_text(value, limit)};
}

NodeDetail read_detail(const TransactionSource& source, const OutlineNode& node,
                       const std::stop_token& stop) {
    using enum OutlineNode::Kind;
    NodeEvent stored(source, node, stop);
    if (node.kind == Row)
        return row_detail(stored, node.first_row);
    NodeDetail detail = event_detail(stored, node);
    if (node.kind == Statement || node.kind == EventRange || node.kind == RowRange) {
        GridReader reader(source, stop);
        reader.add(node);
        reader.grid.rows_in_all = node.row_count;
        if (reader.grid.table)
            detail.content = std::move(reader.grid);
    }
    return detail;
}

StatementPreview read_preview(const TransactionSource& source, const std::stop_token& stop) {
    constexpr int events_to_search = 1000;
    EventWalker walker(*source.index, source.begin(), source.end(), stop);
    ByteBuffer inflated;
    StatementPreview preview;
    std::set<sql::TableName> seen;
    for (int i = 0; i < events_to_search; ++i) {
        const std::optional<binlog::Event> event = walker.next();
        if (!event)
            break;
        if (!binlog::is_query(event->type()))
            continue;
        using enum binlog::QueryKind;
        const binlog::Query query = binlog::parse_query(*event, walker.format(), inflated);
        if (query.kind != Ddl && query.kind != Statement && query.kind != XaCommit &&
            query.kind != XaRollback)
            continue;
        const binlog::SqlText sql(query);
        for (sql::TableName& table : sql::tables_changed_by(sql)) {
            if (seen.insert(table).second)
                preview.tables.push_back(std::move(table));
        }
        if (!preview.unsafe_reasons.empty())
            continue;
        preview.unsafe_reasons = sql::unsafe_reasons(sql);
        if (preview.sql.empty() || !preview.unsafe_reasons.empty())
            preview.sql = one_line(sql.view());
    }
    return preview;
}

} // namespace relaylens::log
