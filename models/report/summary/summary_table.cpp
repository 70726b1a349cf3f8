#include "models/base/text.h"
#include "models/base/text_table.h"
#include "models/report/summary/summary_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace relaylens::report {
namespace {

using log::WorkloadSummary;

constexpr auto right = TextTable::Align::Right;

std::string paragraph(const TextTable& table) {
    return fmt::format("\n{}\n", fmt::join(table.lines(), "\n"));
}

std::string totals_text(const WorkloadSummary& summary) {
    std::string text = fmt::format("{}, {}, {}{}\n", format_count(summary.transactions, "transaction"),
                                   format_count(summary.events, "event"), format_bytes(summary.bytes),
                                   summary.fault ? " (incomplete)" : "");
    if (summary.first_time)
        text += fmt::format("From {} to {} ({})\n", format_time(*summary.first_time, Zone::Utc, "%F %T"),
                            format_time(*summary.last_time, Zone::Utc, "%F %T UTC"),
                            format_duration(*summary.last_time - *summary.first_time));
    text += fmt::format("Rows: {} inserted, {} updated, {} deleted\n", format_count(summary.rows.inserted),
                        format_count(summary.rows.updated), format_count(summary.rows.deleted));
    if (summary.bytes_per_row)
        text +=
            fmt::format("{} of binlog per changed row\n", format_bytes(std::llround(*summary.bytes_per_row)));
    const auto share = [&](std::uint64_t count) {
        return 100 * static_cast<double>(count) / static_cast<double>(summary.transactions);
    };
    if (summary.transactions > 0)
        text += fmt::format(
            "Transactions: {:.1f} % in row format, {:.1f} % in statement format, {:.1f} % with DDL\n",
            share(summary.with_rows), share(summary.with_statements), share(summary.with_ddl));
    const auto mention = [&](std::uint64_t count, std::string_view noun, std::string_view remark) {
        if (count != 0)
            text += fmt::format("{}{}\n", format_count(count, noun), remark);
    };
    mention(summary.statements, "statement", " in statement format, whose rows the log does not count");
    mention(summary.unsafe, "unsafe statement", ", which may give another result on a replica");
    mention(summary.ddl, "DDL statement", "");
    mention(summary.incidents, "incident", ": changes are missing from the log");
    mention(summary.unknown_events, "event", " of unknown type");
    return text;
}

std::string tables_text(const WorkloadSummary& summary) {
    constexpr std::size_t max_shown = 30;
    TextTable table({{"TABLE"},
                     {"INSERTED", right},
                     {"UPDATED", right},
                     {"DELETED", right},
                     {"ROW DATA", right},
                     {"STATEMENTS", right}});
    for (const auto& [name, rows, bytes, statements, lacks_key] :
         summary.tables | std::views::take(max_shown))
        table.add({name.full_name(), format_count(rows.inserted), format_count(rows.updated),
                   format_count(rows.deleted), format_bytes(bytes), format_count(statements)});
    if (summary.tables.size() <= max_shown)
        return paragraph(table);
    return fmt::format("{}and {}; --format json lists all\n", paragraph(table),
                       format_count(summary.tables.size() - max_shown, "more table"));
}

/// Appends the time, position and GTID.
std::vector<std::string> with_place(std::vector<std::string> cells, const binlog::Transaction& transaction) {
    const std::string gtid = binlog::id_text(transaction.gtid.id);
    cells.insert(cells.end(),
                 {format_time(transaction.time, Zone::Utc, "%F %T"),
                  fmt::format("{}:{}", transaction.file, transaction.position), gtid.empty() ? "-" : gtid});
    return cells;
}

std::string ranking_text(const char* title, const std::vector<WorkloadSummary::Ranked>& ranking,
                         auto measure_text) {
    TextTable table(
        {{title, right}, {"ROWS", right}, {"FIRST TABLE"}, {"TIME (UTC)"}, {"POSITION"}, {"GTID"}});
    for (const WorkloadSummary::Ranked& each : ranking)
        table.add(with_place({measure_text(each), format_count(each.rows),
                              each.first_table ? each.first_table->full_name() : "-"},
                             each.transaction));
    return ranking.empty() ? "" : paragraph(table);
}

std::string statements_text(const char* title, const std::deque<WorkloadSummary::Statement>& statements) {
    TextTable table({{"TIME (UTC)"}, {"POSITION"}, {title}});
    for (const WorkloadSummary::Statement& each : statements) {
        std::vector<std::string> cells = with_place({}, each.transaction);
        cells.back() = each.unsafe_reasons.empty()
                           ? each.sql
                           : fmt::format("({}) {}", fmt::join(each.unsafe_reasons, ", "), each.sql);
        table.add(cells);
    }
    return statements.empty() ? "" : paragraph(table);
}

std::string hot_rows_text(const WorkloadSummary& summary) {
    TextTable table({{"CHANGES", right}, {"TABLE"}, {"HOT ROW"}});
    for (const auto& [name, key_terms, changes] : summary.hot_rows)
        table.add({format_count(changes), name.full_name(), key_terms});
    std::string text = summary.hot_rows.empty() ? "" : paragraph(table);
    if (summary.uncounted_changes > 0 && !text.empty())
        text += fmt::format("There are too many rows to count each: a count may be up to {} short.\n",
                            format_count(summary.uncounted_changes));
    if (const std::size_t count = summary.tables_without_key(); count > 0)
        text += fmt::format("\nNo hot rows are sought in {} with no known primary key. "
                            "--schema-from SERVER looks keys up.\n",
                            format_count(count, "table"));
    return text;
}

std::string timeline_text(const log::Timeline& timeline) {
    constexpr std::uint64_t widest_bar = 30;
    const auto& bins = timeline.bins();
    if (bins.size() < 2)
        return "";
    const log::TimeRange first = timeline.range_of(0);
    const std::uint64_t peak = std::ranges::max(bins, {}, &log::Timeline::Bin::bytes).bytes;
    TextTable table({{fmt::format("{} FROM (UTC)", format_duration(first.to - first.from))},
                     {"TRANSACTIONS", right},
                     {"ROWS", right},
                     {"BINLOG", right},
                     {""}});
    for (std::size_t i = 0; i < bins.size(); ++i)
        table.add({format_time(timeline.range_of(i).from, Zone::Utc, "%F %T"),
                   format_count(bins[i].transactions), format_count(bins[i].rows),
                   format_bytes(bins[i].bytes),
                   std::string((bins[i].bytes * widest_bar + peak - 1) / peak, '#')});
    return paragraph(table);
}

} // namespace

std::string summary_table(const WorkloadSummary& summary) {
    constexpr std::size_t max_bins = 30;
    return totals_text(summary) +
           timeline_text(summary.timeline.coarsened(max_bins, std::chrono::seconds(1))) +
           (summary.tables.empty() ? "" : tables_text(summary)) + hot_rows_text(summary) +
           ranking_text("LARGEST", summary.largest,
                        [](const auto& each) { return format_bytes(each.bytes); }) +
           ranking_text("LONGEST", summary.longest,
                        [](const auto& each) { return format_count(each.seconds) + " s"; }) +
           statements_text("LATEST DDL", summary.latest_ddl) +
           statements_text("LATEST UNSAFE STATEMENTS", summary.latest_unsafe);
}

} // namespace relaylens::report
