#include "models/report/extract/extract.h"

#include "models/log/filter/selection.h"
#include "models/log/index/indexed_source.h"
#include "models/report/changes/json_changes.h"
#include "models/report/extract/csv_writer.h"

#include <algorithm>
#include <ranges>

namespace relaylens::report {
namespace {

using binlog::Transaction;

class SomeRows : public log::ChangeWriter {
public:
    SomeRows(log::ChangeWriter& writer, Extract::Rows rows) : writer_(writer), rows_(rows) {}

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
    log::ChangeWriter& writer_;
    Extract::Rows rows_;
    std::uint64_t seen_ = 0;
};

void run(const Extract& extract, log::ChangeWriter& writer, const WriteBytes& output,
         const std::stop_token& stop) {
    std::vector<log::TransactionNumber> numbers = extract.transactions();
    std::ranges::sort(numbers);
    log::IndexedSource source(*extract.index);
    for (const log::TransactionNumber number : numbers) {
        const auto transaction = extract.index->find(number);
        if (!transaction)
            throw log::DroppedFromCapture();
        source.add(transaction->record);
    }
    SomeRows some_rows(writer, extract.rows.value_or(Extract::Rows()));
    log::write_selected_changes(source, extract.schema.get(), {extract.filter},
                                extract.rows ? some_rows : writer, output, stop);
}

/// All that is indexed from the first picked transaction on, up to any gap.
std::unique_ptr<log::EventSource> from_first_on(const Extract& extract) {
    const log::TransactionIndex& index = *extract.index;
    const log::TransactionNumber first = std::ranges::min(extract.transactions());
    log::TransactionNumber end = index.bounds().end;
    for (const log::Gap& gap : index.gaps()) {
        if (gap.next > first)
            end = std::min(end, gap.next);
    }
    auto source = std::make_unique<log::IndexedSource>(index);
    for (log::TransactionNumber next = first; next < end;) {
        const auto run = index.run_from(next);
        if (run.first != next)
            throw log::DroppedFromCapture();
        for (const auto& record : run.records | std::views::take(end - next))
            source->add(record);
        next = run.end();
    }
    return source;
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
        recovery::ScriptOptions options{
            .undo = format == ExtractFormat::UndoSql,
            .conflicts = extract.conflicts,
            .stop = stop,
            .reopen_log = [&](const log::FilePosition&) { return from_first_on(extract); },
            .definitions = extract.schema.get(),
            .print = output,
            .caution = [&](std::string_view caution) { cautions.emplace_back(caution); }};
        if (extract.schema)
            options.server = extract.schema->server();
        const std::unique_ptr<recovery::SqlScript> script = recovery::make_sql_script(std::move(options));
        run(extract, *script, output, stop);
        script->print();
    }
    return cautions;
}

} // namespace relaylens::report
