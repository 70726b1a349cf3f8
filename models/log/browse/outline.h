#pragma once

#include "models/binlog/rows_event.h"
#include "models/binlog/table_definition.h"
#include "models/log/browse/event_walker.h"

#include <limits>

// One transaction as a tree, read from disk a part at a time. No node has more than `max_children`, so
// that what is in memory depends on what is looked at, and not on the size of the transaction.
namespace relaylens::log {

constexpr std::size_t max_children = 1000;
constexpr std::uint64_t no_byte_limit = std::numeric_limits<std::uint64_t>::max();

/// The tables that are mapped at some event.
using MappedTables = std::shared_ptr<const std::vector<std::shared_ptr<const binlog::Table>>>;

struct OutlineNode {
    enum class Kind : std::uint8_t {
        Transaction,
        Statement, ///< The table maps and rows events of one statement.
        Query,     ///< An event with DDL or a statement-format write.
        RowsEvent,
        OtherEvent,
        Row,
        Field,
        StatementRange,
        EventRange,
        RowRange,
    };

    Kind kind = Kind::OtherEvent;
    std::string label;
    std::string remark;
    std::string_view help;

    /// Its events, without `to`. A row or field has those of its event.
    EventPlace from, to;
    MappedTables tables;
    /// How many rows it has. Of a RowRange or Row, also the first of them in its event; of a Field, its
    /// number.
    std::uint64_t first_row = 0, row_count = 0;

    /// Empty until read.
    std::vector<OutlineNode> children;

    bool is_leaf() const { return kind == Kind::Row || kind == Kind::Field; }
};

/// Where the parts of one transaction come from. Reading throws Cancelled, or an Error if the file is gone or
/// has changed.
struct TransactionSource {
    std::shared_ptr<const TransactionIndex> index;
    IndexedTransaction transaction;
    /// May be null.
    std::shared_ptr<binlog::DefinitionSource> definitions;

    EventPlace begin() const { return {transaction.record.address}; }
    EventPlace end() const { return {transaction.record.end()}; }
};

struct Outline {
    OutlineNode root;

    bool complete = true;
};

/// Stops after about `byte_limit` bytes of events, to show the start of a huge transaction at once.
Outline read_outline(const TransactionSource& source, const std::stop_token& stop,
                     std::uint64_t byte_limit = no_byte_limit);

/// The child numbers that lead from `root` to a change, or else to the first. Reads the nodes on the way.
std::vector<int> open_path(const TransactionSource& source, OutlineNode& root,
                           const std::optional<ChangePlace>& change, const std::stop_token& stop);

std::vector<OutlineNode> read_children(const TransactionSource& source, const OutlineNode& node,
                                       const std::stop_token& stop, std::uint64_t byte_limit = no_byte_limit);

/// The event of a node, read back with its table.
class NodeEvent {
public:
    NodeEvent(const TransactionSource& source, const OutlineNode& node, const std::stop_token& stop);

    const binlog::Event& event() const { return event_; }
    const binlog::Format& format() const { return walker_.format(); }
    const std::string& log_name() const { return walker_.extent().log_name; }
    /// Of a rows event.
    binlog::RowsEvent rows();

private:
    EventWalker walker_;
    binlog::Event event_;
    MappedTables tables_;
    ByteBuffer inflated_;
};

/// The start of `text` on one line, ending in "…" if there is more.
std::string one_line(std::string_view text, std::size_t limit = 200);

} // namespace relaylens::log
