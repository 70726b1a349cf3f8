#include "models/base/text.h"
#include "models/base/text_table.h"
#include "models/report/summary/summary_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace relaylens::report {
namespace {

using capture::Summary;

constexpr auto right = TextTable::Align::Right;

std::string paragraph(const TextTable& table) {
    return fmt::format("\n{}\n", fmt::join(table.lines(), "\n"));
}

std::string totals_text(const Summary& summary) {
    std::string text = fmt::format("{}, {}, {}{}\n", format_count(summary.transactions, "transaction"),
                                   format_count(summary.events, "event"), format_bytes(summary.bytes),
                                   summary.fault ? ", before reading failed" : "");
    if (summary.first_time)
        text += fmt::format("From {} to {} ({})\n", format_time(*summary.first_time, Zone::Utc, "%F %T"),
                            format_time(*summary.last_time, Zone::Utc, "%F %T UTC"),
                            format_duration(*summary.last_time - *summary.first_time));
    text += fmt::format("Rows: {} inserted, {} updated, {} deleted\n", format_count(summary.rows.inserted),
                        format_count(summary.rows.updated), format_count(summary.rows.deleted));
    const auto mention = [&](std::uint64_t count, std::string_view noun, std::string_view remark) {
        if (count != 0)
            text += fmt::format("{}{}\n", format_count(count, noun), remark);
    };
    mention(summary.statements, "statement", " in statement format, whose rows the log does not count");
    mention(summary.ddl, "DDL statement", "");
    mention(summary.incidents, "incident", ": changes are missing from the log");
    mention(summary.unknown_events, "event", " of unknown type");
    return text;
}

std::string tables_text(const Summary& summary) {
    constexpr std::size_t most_shown = 30;
    TextTable table(
        {{"TABLE"}, {"INSERTED", right}, {"UPDATED", right}, {"DELETED", right}, {"ROW DATA", right}});
    for (const auto& [name, rows, bytes] : summary.tables | std::views::take(most_shown))
        table.add({name.schema + '.' + name.name, format_count(rows.inserted), format_count(rows.updated),
                   format_count(rows.deleted), format_bytes(bytes)});
    if (summary.tables.size() <= most_shown)
        return paragraph(table);
    return fmt::format("{}and {}; --format json lists all\n", paragraph(table),
                       format_count(summary.tables.size() - most_shown, "more table"));
}

std::string largest_text(const Summary& summary) {
    TextTable table(
        {{"LARGEST", right}, {"ROWS", right}, {"FIRST TABLE"}, {"TIME (UTC)"}, {"POSITION"}, {"GTID"}});
    for (const auto& [transaction, bytes, rows, first_table] : summary.largest) {
        const std::string gtid = binlog::id_text(transaction.gtid.id);
        table.add({format_bytes(bytes), format_count(rows), first_table ? first_table->full_name() : "-",
                   format_time(transaction.time, Zone::Utc, "%F %T"),
                   fmt::format("{}:{}", transaction.file, transaction.position), gtid.empty() ? "-" : gtid});
    }
    return paragraph(table);
}

} // namespace

std::string summary_table(const Summary& summary) {
    return totals_text(summary) + (summary.tables.empty() ? "" : tables_text(summary)) +
           (summary.largest.empty() ? "" : largest_text(summary));
}

} // namespace relaylens::report
