#include "models/log/filter/selection.h"

#include "models/log/filter/filtered_source.h"

namespace relaylens::log {
namespace {

/// Passes on the matching changes of the transactions that a FilteredSource has let through.
class FilteredWriter : public ChangeWriter {
public:
    FilteredWriter(ChangeWriter& writer, const Filter& filter, FilteredSource& source)
        : writer_(writer), matcher_(filter), source_(source) {}

    void begin(TextBuffer& out, const binlog::Transaction& transaction) override {
        matcher_.begin(source_.take_facts(transaction));
        rows_query_.reset();
        writer_.begin(out, transaction);
    }
    void connection(TextBuffer& out, const binlog::Transaction& transaction, std::uint32_t id) override {
        writer_.connection(out, transaction, id);
    }
    void rows_query(TextBuffer&, const binlog::Transaction&, std::string_view sql) override {
        matcher_.set_rows_query(sql);
        rows_query_ = sql;
    }
    void row(TextBuffer& out, const binlog::Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& row) override {
        if (!matcher_.matches(event, row))
            return writer_.row_left_out(transaction, event, row);
        if (const auto sql = std::exchange(rows_query_, std::nullopt))
            writer_.rows_query(out, transaction, *sql);
        writer_.row(out, transaction, event, row);
    }
    void statement(TextBuffer& out, const binlog::Transaction& transaction,
                   const binlog::Statement& statement) override {
        const auto kind = statement.query.kind;
        const bool steers = kind != binlog::QueryKind::Ddl && kind != binlog::QueryKind::Statement;
        if (steers || matcher_.matches(statement.query))
            writer_.statement(out, transaction, statement);
    }
    void unusual_event(TextBuffer& out, const binlog::Transaction* transaction, std::string_view file,
                       const binlog::Event& event) override {
        writer_.unusual_event(out, transaction, file, event);
    }
    void end(TextBuffer& out, const binlog::Transaction& transaction, binlog::Outcome outcome) override {
        writer_.end(out, transaction, outcome);
    }
    void finish(TextBuffer& out) override { writer_.finish(out); }

private:
    ChangeWriter& writer_;
    ChangeMatcher matcher_;
    FilteredSource& source_;
    std::optional<std::string> rows_query_; ///< Until a row of it matches.
};

} // namespace

std::optional<binlog::Transaction>
write_selected_changes(EventSource& source, binlog::DefinitionSource* definitions, const Selection& selection,
                       ChangeWriter& writer, const WriteBytes& output, const std::stop_token& stop) {
    const auto& filter = selection.filter;
    if (filter.empty())
        return write_changes(source, definitions, writer, output, stop);
    const bool whole = selection.whole_transactions || !filter.needs_changes();
    FilteredSource filtered(source, filter.needs_values() ? definitions : nullptr, filter,
                            whole ? FilteredSource::Facts::Forget : FilteredSource::Facts::Keep);
    FilteredWriter matching(writer, filter, filtered);
    return write_changes(filtered, definitions, whole ? writer : matching, output, stop);
}

} // namespace relaylens::log
