#include "models/report/extract/extract.h"

#include "models/capture/filter/selection.h"
#include "models/capture/index/indexed_source.h"
#include "models/report/changes/json_changes.h"
#include "models/report/extract/csv_writer.h"
#include "models/report/sql/script.h"

#include <algorithm>

namespace relaylens::report {
namespace {

using binlog::Transaction;

class SomeRows : public capture::ChangeWriter {
public:
    SomeRows(capture::ChangeWriter& writer, Extract::Rows rows) : writer_(writer), rows_(rows) {}

    void begin(TextBuffer& out, const Transaction& transaction) override { writer_.begin(out, transaction); }
    void row(TextBuffer& out, const Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& changed) override {
        if (seen_++ - rows_.first < rows_.count)
            writer_.row(out, transaction, event, changed);
        else
            writer_.row_left_out(transaction, event, changed);
    }
    /// A savepoint or an XA statement decides whether the rows count.
    void statement(TextBuffer& out, const Transaction& transaction,
                   const binlog::Statement& logged) override {
        if (logged.query.kind != binlog::QueryKind::Ddl && logged.query.kind != binlog::QueryKind::Statement)
            writer_.statement(out, transaction, logged);
    }
    void end(TextBuffer& out, const Transaction& transaction, binlog::Outcome outcome) override {
        writer_.end(out, transaction, outcome);
    }
    void finish(TextBuffer& out) override { writer_.finish(out); }

private:
    capture::ChangeWriter& writer_;
    Extract::Rows rows_;
    std::uint64_t seen_ = 0;
};

void run(const Extract& extract, capture::ChangeWriter& writer, const WriteBytes& output,
         const std::stop_token& stop) {
    std::vector<capture::Serial> serials = extract.transactions();
    std::ranges::sort(serials);
    capture::IndexedSource source(*extract.index);
    for (const capture::Serial serial : serials) {
        const auto transaction = extract.index->find(serial);
        if (!transaction)
            throw capture::DroppedFromCapture();
        source.add(transaction->record);
    }
    SomeRows some_rows(writer, extract.rows.value_or(Extract::Rows()));
    capture::write_selected_changes(source, extract.schema.get(), {extract.filter},
                                    extract.rows ? some_rows : writer, output, stop);
}

} // namespace

std::vector<std::string> write_extract(const Extract& extract, ExtractFormat format, const WriteBytes& output,
                                       const std::stop_token& stop) {
    std::vector<std::string> cautions;
    if (format == ExtractFormat::Json) {
        run(extract, *json_change_writer(), output, stop);
    } else if (format == ExtractFormat::Csv) {
        CsvWriter writer;
        output(CsvWriter::header);
        run(extract, writer, output, stop);
    } else {
        ScriptOptions options{.undo = format == ExtractFormat::UndoSql,
                              .print = output,
                              .caution = [&](std::string_view caution) { cautions.emplace_back(caution); }};
        if (extract.schema)
            options.side_effects = extract.schema->side_effect_source();
        const std::unique_ptr<SqlScript> script = make_sql_script(std::move(options));
        run(extract, *script, output, stop);
        script->print();
    }
    return cautions;
}

} // namespace relaylens::report
