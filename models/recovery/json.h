#pragma once

#include "models/binlog/json_layout.h"

#include <set>
#include <vector>

namespace relaylens::recovery {

/// Writes expressions that rebuild a JSON value with the types inside it, which its text would lose.
///
/// No expression has the type BIT, BLOB, BINARY, TIMESTAMP or YEAR; only a column does. Such a value is first
/// put into a temporary table of one row, a carrier, and read from there.
class JsonExpressions {
public:
    /// A rehearsal only finds the carriers, and writes nothing of use.
    enum class Pass : bool { Real, Rehearsal };

    /// Before each statement. Carriers are made in `schema`, a quoted name.
    void start_statement(std::string_view schema, Pass pass = Pass::Real);

    void write(TextBuffer& out, binlog::Bytes document);
    /// What `diffs` make of `column`, a quoted name.
    void write_diffs(TextBuffer& out, std::string_view column, binlog::Bytes diffs);

    /// What must run just before the statement, without a line break.
    const std::string& carrier_fills() const { return fills_; }
    /// Lines that must run before the transaction, for all statements since the last call.
    std::string take_carrier_definitions();

private:
    bool survey(const binlog::JsonNode& node, binlog::json_layout::WalkBudget& budget, int depth);
    void write_node(TextBuffer& out, const binlog::JsonNode& node);
    void write_constructor(TextBuffer& out, const binlog::JsonNode& node);
    void write_opaque(TextBuffer& out, const binlog::JsonNode::Opaque& opaque);
    void write_carried(TextBuffer& out, const binlog::JsonNode::Opaque& opaque);
    void write_as_text(TextBuffer& out, const binlog::JsonNode& node);

    std::string_view schema_;
    Pass pass_ = Pass::Real;
    /// Whether text can stand for each object and array, in the order of writing. Those inside one for which
    /// it can are left out.
    std::vector<bool> as_text_;
    std::size_t next_container_ = 0;
    unsigned carriers_used_ = 0;
    std::string fills_;
    std::set<std::string> definitions_;
    TextBuffer text_;
};

} // namespace relaylens::recovery
