#include "models/report/extract/csv_writer.h"

#include "models/base/csv_quoting.h"
#include "models/binlog/value_text.h"

#include <fmt/format.h>

namespace relaylens::report {
namespace {

std::string value_cell(std::span<const binlog::Value> image, std::size_t column) {
    if (image.empty() || image[column].absent())
        return {};
    const binlog::Value& value = image[column];
    std::string text = binlog::display_text(value);
    if (value.null() || binlog::is_scalar(value.column->kind))
        return text;
    return text.empty() || text == "NULL" ? '"' + text + '"' : csv_field(text);
}

} // namespace

void CsvWriter::begin(TextBuffer&, const binlog::Transaction& transaction) {
    transaction_cells_ =
        fmt::format("{},{},{},{}", csv_field(binlog::id_text(transaction.gtid.id)),
                    format_iso(transaction.time), csv_field(transaction.file), transaction.position);
    changes_ = 0;
}

void CsvWriter::row(TextBuffer& out, const binlog::Transaction&, const binlog::RowsEvent& event,
                    const binlog::Row& row) {
    const binlog::Table& table = *event.table;
    const std::string lead =
        fmt::format("{},{},{},{},{}", transaction_cells_, ++changes_, binlog::action_name(event.action),
                    csv_field(table.schema), csv_field(table.name));
    for (std::size_t i = 0; i < table.columns.size(); ++i)
        out.append(fmt::format("{},{},{},{},\n", lead, csv_field(table.columns[i].name),
                               value_cell(row.before, i), value_cell(row.after, i)));
}

void CsvWriter::statement(TextBuffer& out, const binlog::Transaction&, const binlog::Statement& statement) {
    const binlog::Query& query = statement.query;
    out.append(fmt::format("{},{},{},{},,,,,{}\n", transaction_cells_, ++changes_,
                           query.kind == binlog::QueryKind::Ddl ? "ddl" : "statement",
                           csv_field(query.schema), csv_field(binlog::sql_text(query))));
}

} // namespace relaylens::report
