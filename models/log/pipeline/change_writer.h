#pragma once

#include "models/base/text_buffer.h"
#include "models/log/event_source.h"
#include "models/platform/io/files.h"

namespace relaylens::log {

/// Puts changes into words. A filter is a ChangeWriter that passes some calls on to another.
class ChangeWriter {
public:
    virtual ~ChangeWriter() = default;

    virtual void begin(TextBuffer&, const binlog::Transaction&) {}
    /// The id of the connection that wrote it, with each statement and BEGIN. MariaDB logs no BEGIN.
    virtual void connection(TextBuffer&, const binlog::Transaction&, std::uint32_t /*id*/) {}
    /// The statement behind the rows that follow, where the server logs it.
    virtual void rows_query(TextBuffer&, const binlog::Transaction&, std::string_view /*sql*/) {}
    virtual void row(TextBuffer&, const binlog::Transaction&, const binlog::RowsEvent&,
                     const binlog::Row&) = 0;
    /// In place of `row`, for one that a filter has left out of a transaction that it passes on.
    virtual void row_left_out(const binlog::Transaction&, const binlog::RowsEvent&, const binlog::Row&) {}
    virtual void statement(TextBuffer&, const binlog::Transaction&, const binlog::Statement&) = 0;
    /// An Incident, the file contents of LOAD DATA, or an event of unknown type. The transaction is null
    /// between transactions.
    virtual void unusual_event(TextBuffer&, const binlog::Transaction*, std::string_view /*file*/,
                               const binlog::Event&) {}
    virtual void end(TextBuffer&, const binlog::Transaction&, binlog::Outcome) {}
    /// After the last call, unless reading failed. A transaction may have begun and not ended.
    virtual void finish(TextBuffer&) {}

    /// A writer whose text for a call does not depend on earlier calls returns a clone. The two then take
    /// blocks in turn, on threads of their own. Any other sees every call, in order.
    virtual std::unique_ptr<ChangeWriter> clone() const { return nullptr; }
};

/// Decodes all of `source` and passes the writer's text to `output` in log order, as soon as each block is
/// done. At a fault, what came before it is written, and then the Error is thrown.
/// Returns the transaction that a log still being written leaves unfinished, if any.
std::optional<binlog::Transaction> write_changes(EventSource& source, binlog::DefinitionSource* definitions,
                                                 ChangeWriter& writer, const WriteBytes& output,
                                                 const std::stop_token& stop);

} // namespace relaylens::log
