#include "models/report/lag/csv_report.h"

#include "models/base/csv_quoting.h"
#include "models/report/lag/request.h"
#include "models/report/lag/row_columns.h"

#include <algorithm>

namespace relaylens::report {

std::string csv_header(const std::vector<history::Series>& replicas) {
    const bool beyond_ascii = std::ranges::any_of(replicas, [](const history::Series& replica) {
        return std::ranges::any_of(replica_name(replica), [](char c) { return c & 0x80; });
    });
    std::string header = beyond_ascii ? "\xef\xbb\xbftime" : "time";
    for (const auto& column : row_columns())
        header.append(",").append(column.name);
    return header + ",time_utc\n";
}

void append_csv_row(std::string& text, const history::LagRow& row) {
    const std::string time = format_iso(history::to_time(row.moment.time));
    text += time;
    for (const auto& column : row_columns()) {
        text += ',';
        const Cell cell = column.cell(row);
        if (!append_number(text, cell) && std::holds_alternative<std::string_view>(cell))
            text += csv_field(std::get<std::string_view>(cell));
    }
    // Spreadsheets take ISO 8601 for text, and this for a time.
    text.append(",").append(time, 0, 10).append(" ").append(time, 11, 8).append("\n");
}

} // namespace relaylens::report
