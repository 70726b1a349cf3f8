#include "models/log/browse/outline.h"

#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/event_description.h"
#include "models/binlog/event_fields.h"
#include "models/binlog/value_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::log {
namespace {

using NodeKind = OutlineNode::Kind;
using TableHandle = std::shared_ptr<const binlog::Table>;

std::string range_label(std::string_view noun, std::uint64_t first, std::uint64_t count) {
    return fmt::format("{} {}–{}", noun, format_count(first + 1), format_count(first + count));
}

const TableHandle& mapped_table(const MappedTables& tables, const binlog::Event& event,
                                const binlog::Format& format) {
    const std::uint64_t id = binlog::table_id_of(event, format);
    if (tables) {
        if (const auto found = std::ranges::find(*tables, id, &binlog::Table::id); found != tables->end())
            return *found;
    }
    throw Error(fmt::format("The rows event at offset {} has no table map", event.position));
}

/// Gathers the children of a node. Past `max_children` it keeps only where each range of them starts.
class Pager {
public:
    Pager(NodeKind range_kind, std::string_view noun) : range_kind_(range_kind), noun_(noun) {}

    /// Whether the next child is to be made and kept.
    bool announce(EventPlace from, const MappedTables& tables) {
        if (count_ % max_children == 0)
            ranges_.push_back({.kind = range_kind_, .from = from, .tables = tables});
        return ++count_ <= max_children;
    }
    void keep(OutlineNode child) { ranges_.front().children.push_back(std::move(child)); }
    void count_rows(std::uint64_t rows) { ranges_.back().row_count += rows; }

    std::vector<OutlineNode> finish(EventPlace end) {
        if (ranges_.size() <= 1)
            return ranges_.empty() ? std::vector<OutlineNode>() : std::move(ranges_.front().children);
        for (std::size_t i = 0; i < ranges_.size(); ++i) {
            ranges_[i].to = i + 1 < ranges_.size() ? ranges_[i + 1].from : end;
            name(ranges_[i], i * max_children, max_children);
        }
        return ranges_.size() <= max_children ? std::move(ranges_) : ranges_of_ranges();
    }

private:
    void name(OutlineNode& range, std::uint64_t first, std::uint64_t width) const {
        range.label = range_label(noun_, first, std::min(width, count_ - first));
        range.remark = range.row_count == 0 ? "" : format_count(range.row_count, "row");
    }

    std::vector<OutlineNode> ranges_of_ranges() {
        std::vector<OutlineNode> groups;
        for (std::size_t i = 0; i < ranges_.size(); ++i) {
            if (i % max_children == 0)
                groups.push_back({.kind = range_kind_, .from = ranges_[i].from});
            groups.back().to = ranges_[i].to;
            groups.back().row_count += ranges_[i].row_count;
            groups.back().children.push_back(std::move(ranges_[i]));
        }
        for (std::size_t i = 0; i < groups.size(); ++i)
            name(groups[i], i * max_children * max_children, max_children * max_children);
        return groups;
    }

    NodeKind range_kind_;
    std::string_view noun_;
    std::uint64_t count_ = 0;
    std::vector<OutlineNode> ranges_;
};

bool belongs_to_rows_statement(binlog::EventType type) {
    using enum binlog::EventType;
    return type == TableMap || type == RowsQuery || type == AnnotateRows || binlog::is_rows(type);
}

/// One pass over the events of a node.
class OutlineScan {
public:
    OutlineScan(const TransactionSource& source, const OutlineNode& node, const std::stop_token& stop,
                std::uint64_t byte_limit)
        : source_(source), walker_(*source.index, node.from, node.to, stop), end_(node.to),
          bytes_left_(byte_limit), tables_(node.tables) {
        advance();
    }

    bool complete() const { return complete_; }

    /// Statements, and the events that are part of none.
    std::vector<OutlineNode> statements() {
        Pager pager(NodeKind::StatementRange, "Steps");
        while (event_) {
            const bool keep = pager.announce(here(), {});
            if (belongs_to_rows_statement(event_->type())) {
                OutlineNode node = statement(keep);
                pager.count_rows(node.row_count);
                if (keep)
                    pager.keep(std::move(node));
            } else {
                if (keep)
                    pager.keep(event_node(0));
                advance();
            }
        }
        return pager.finish(here());
    }

    /// From here to the end of the statement.
    OutlineNode statement(bool with_children) {
        OutlineNode node{.kind = NodeKind::Statement, .from = here()};
        Pager pager(NodeKind::EventRange, "Events");
        std::vector<std::pair<binlog::RowAction, TableHandle>> changes;
        for (bool ended = false; !ended && event_ && belongs_to_rows_statement(event_->type()); advance()) {
            const bool keep = pager.announce(here(), tables_) && with_children;
            std::uint64_t row_count = 0;
            if (event_->type() == binlog::EventType::TableMap) {
                map_table();
            } else if (binlog::is_rows(event_->type())) {
                const TableHandle& table = mapped_table(tables_, *event_, walker_.format());
                const binlog::RowsEvent rows =
                    binlog::parse_rows(*event_, walker_.format(), table, inflated_);
                row_count = binlog::count_rows(rows);
                ended = (rows.flags & binlog::rows_flag::statement_end) != 0;
                if (std::pair change(rows.action, table); !std::ranges::contains(changes, change))
                    changes.push_back(std::move(change));
            }
            node.row_count += row_count;
            pager.count_rows(row_count);
            if (keep)
                pager.keep(event_node(row_count));
        }
        tables_.reset();
        if (with_children) {
            node.to = here();
            node.label = statement_label(changes);
            node.remark = (complete_ ? "" : "at least ") + format_count(node.row_count, "row");
            node.children = pager.finish(node.to);
        }
        return node;
    }

private:
    static std::string
    statement_label(const std::vector<std::pair<binlog::RowAction, TableHandle>>& changes) {
        constexpr std::array verbs{"INSERT", "UPDATE", "DELETE"};
        std::vector<std::string> parts;
        parts.reserve(changes.size());
        for (const auto& [action, table] : changes)
            parts.push_back(fmt::format("{} {}", verbs[std::to_underlying(action)], table->full_name()));
        return parts.empty() ? "Statement" : fmt::to_string(fmt::join(parts, ", "));
    }

    EventPlace here() const { return event_ ? walker_.place() : end_; }

    void advance() {
        event_ = walker_.next();
        if (!event_ || event_->type() == binlog::EventType::TransactionPayload)
            return;
        if (bytes_left_ == 0) {
            end_ = walker_.place();
            event_.reset();
            complete_ = false;
            return;
        }
        bytes_left_ -= std::min<std::uint64_t>(bytes_left_, event_->bytes.size());
    }

    void map_table() {
        auto known = parsed_maps_.find(event_->body);
        if (known == parsed_maps_.end())
            known = parsed_maps_.emplace(event_->body, parse_table()).first;
        auto tables = tables_ ? *tables_ : std::vector<TableHandle>();
        std::erase_if(tables, [&](const TableHandle& table) { return table->id == known->second->id; });
        tables.push_back(known->second);
        tables_ = std::make_shared<const std::vector<TableHandle>>(std::move(tables));
    }

    TableHandle parse_table() const {
        binlog::Table table = binlog::parse_table_map(*event_, walker_.format());
        // A definition also reveals MariaDB's UUID and INET columns.
        if (source_.definitions && (table.names == binlog::NameOrigin::None || table.written_by_mariadb)) {
            const IndexedTransaction& indexed = source_.transaction;
            auto answer = source_.definitions->find(table, {.gtid = {.id = indexed.id()},
                                                            .file = indexed.place().file,
                                                            .position = indexed.place().position,
                                                            .server_id = event_->server_id(),
                                                            .time = indexed.record.time});
            if (answer.definition)
                binlog::apply_definition(table, std::move(answer.definition));
            else
                table.definition_problem = std::move(answer.problem);
        }
        return std::make_shared<const binlog::Table>(std::move(table));
    }

    OutlineNode event_node(std::uint64_t row_count) {
        const binlog::EventType type = event_->type();
        OutlineNode node{.label = binlog::event_name(type),
                         .from = here(),
                         .to = {here().address, here().inner + 1},
                         .tables = tables_,
                         .row_count = row_count};
        if (binlog::is_rows(type)) {
            node.kind = NodeKind::RowsEvent;
            node.remark = format_count(row_count, "row");
        } else if (binlog::is_query(type)) {
            const binlog::Query query = binlog::parse_query(*event_, walker_.format(), inflated_);
            if (query.kind == binlog::QueryKind::Ddl || query.kind == binlog::QueryKind::Statement)
                node.kind = NodeKind::Query;
            node.remark = one_line(binlog::sql_text(query));
            if (query.kind == binlog::QueryKind::Begin)
                node.remark += fmt::format(" (connection {})", query.thread_id);
        } else {
            node.remark = one_line(binlog::describe(*event_, walker_.format()));
        }
        return node;
    }

    const TransactionSource& source_;
    EventWalker walker_;
    EventPlace end_;
    std::uint64_t bytes_left_;
    bool complete_ = true;
    std::optional<binlog::Event> event_;
    MappedTables tables_;
    std::map<std::string, TableHandle, std::less<>> parsed_maps_;
    ByteBuffer inflated_;
};

/// By its key; without one, by its first columns.
std::string row_label(const binlog::Table& table, const binlog::Row& row) {
    constexpr std::size_t columns_without_key = 3;
    constexpr std::size_t value_limit = 40;
    const auto image = row.before.empty() ? row.after : row.before;
    std::vector<std::string> parts;
    const auto add = [&](const binlog::Value& value) {
        if (!value.absent())
            parts.push_back(fmt::format("{} = {}", value.column->name, display_text(value, value_limit)));
    };
    for (const std::size_t column : table.primary_key)
        add(image[column]);
    if (parts.empty()) {
        for (std::size_t i = 0; i < image.size() && parts.size() < columns_without_key; ++i)
            add(image[i]);
    }
    return parts.empty() ? "Row of default values" : one_line(fmt::to_string(fmt::join(parts, ", ")));
}

OutlineNode part_of(const OutlineNode& event, NodeKind kind, std::string label) {
    return {
        .kind = kind, .label = std::move(label), .from = event.from, .to = event.to, .tables = event.tables};
}

std::vector<OutlineNode> row_ranges(const OutlineNode& node) {
    std::uint64_t width = max_children;
    while (width * max_children < node.row_count)
        width *= max_children;
    std::vector<OutlineNode> ranges;
    for (std::uint64_t done = 0; done < node.row_count; done += width) {
        const std::uint64_t first = node.first_row + done, count = std::min(width, node.row_count - done);
        OutlineNode& range =
            ranges.emplace_back(part_of(node, NodeKind::RowRange, range_label("Rows", first, count)));
        range.first_row = first;
        range.row_count = count;
    }
    return ranges;
}

std::vector<OutlineNode> row_nodes(NodeEvent stored, const OutlineNode& node) {
    const binlog::RowsEvent rows = stored.rows();
    binlog::RowReader reader(rows);
    std::vector<OutlineNode> nodes;
    for (std::uint64_t number = 0; number < node.first_row + node.row_count; ++number) {
        const binlog::Row* row = reader.next();
        if (!row)
            break;
        if (number < node.first_row)
            continue;
        OutlineNode& child = nodes.emplace_back(part_of(node, NodeKind::Row, row_label(*rows.table, *row)));
        child.first_row = number;
        child.row_count = 1;
    }
    return nodes;
}

std::vector<OutlineNode> field_nodes(const NodeEvent& stored, const OutlineNode& node) {
    std::vector<OutlineNode> nodes;
    for (binlog::Field& field : binlog::fields_of(stored.event(), stored.format())) {
        OutlineNode& child = nodes.emplace_back(part_of(node, NodeKind::Field, std::move(field.name)));
        child.remark = one_line(field.text);
        child.help = field.help;
        child.first_row = nodes.size() - 1;
    }
    return nodes;
}

bool holds(const OutlineNode& node, const ChangePlace& change) {
    if (node.kind == NodeKind::Row || node.kind == NodeKind::RowRange)
        return change.row - node.first_row < node.row_count;
    return node.from <= change.event && change.event < node.to;
}

bool leads_to_change(const OutlineNode& node) {
    return node.kind != NodeKind::OtherEvent && node.kind != NodeKind::Field;
}

} // namespace

Outline read_outline(const TransactionSource& source, const std::stop_token& stop, std::uint64_t byte_limit) {
    Outline outline{.root = {.kind = NodeKind::Transaction,
                             .label = "Transaction",
                             .from = source.begin(),
                             .to = source.end()}};
    OutlineScan scan(source, outline.root, stop, byte_limit);
    outline.root.children = scan.statements();
    outline.complete = scan.complete();

    for (const OutlineNode& child : outline.root.children)
        outline.root.row_count += child.row_count;
    return outline;
}

std::vector<int> open_path(const TransactionSource& source, OutlineNode& root,
                           const std::optional<ChangePlace>& change, const std::stop_token& stop) {
    std::vector<int> path;
    for (OutlineNode* node = &root; !node->is_leaf() && node->kind != NodeKind::Query;) {
        if (node->children.empty())
            node->children = read_children(source, *node, stop);
        const auto next = std::ranges::find_if(node->children, [&](const OutlineNode& child) {
            return change ? holds(child, *change) : leads_to_change(child);
        });
        if (next == node->children.end())
            break;
        path.push_back(static_cast<int>(next - node->children.begin()));
        node = &*next;
    }
    return path;
}

std::vector<OutlineNode> read_children(const TransactionSource& source, const OutlineNode& node,
                                       const std::stop_token& stop, std::uint64_t byte_limit) {
    switch (node.kind) {
    case NodeKind::Transaction:
    case NodeKind::StatementRange: return OutlineScan(source, node, stop, byte_limit).statements();
    case NodeKind::Statement:
    case NodeKind::EventRange: return OutlineScan(source, node, stop, byte_limit).statement(true).children;
    case NodeKind::RowsEvent:
    case NodeKind::RowRange:
        return node.row_count > max_children ? row_ranges(node)
                                             : row_nodes(NodeEvent(source, node, stop), node);
    case NodeKind::Query:
    case NodeKind::OtherEvent: return field_nodes(NodeEvent(source, node, stop), node);
    case NodeKind::Row:
    case NodeKind::Field: break;
    }
    return {};
}

NodeEvent::NodeEvent(const TransactionSource& source, const OutlineNode& node, const std::stop_token& stop)
    : walker_(*source.index, node.from, {node.from.address, node.from.inner + 1}, stop),
      tables_(node.tables) {
    const std::optional<binlog::Event> event = walker_.next();
    if (!event)
        throw Error("The file has changed since it was opened. Open it again.");
    event_ = *event;
}

binlog::RowsEvent NodeEvent::rows() {
    return binlog::parse_rows(event_, format(), mapped_table(tables_, event_, format()), inflated_);
}

std::string one_line(std::string_view text, std::size_t limit) {
    constexpr std::size_t max_character = 4;
    std::string line;
    for (const char byte : trimmed(text)) {
        if (line.size() >= limit + (continues_character(byte) ? max_character : 0))
            return printable(line) + "…";
        if (!std::string_view(" \t\r\n").contains(byte))
            line += byte;
        else if (!line.ends_with(' '))
            line += ' ';
    }
    return printable(line);
}

} // namespace relaylens::log
