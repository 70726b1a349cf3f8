#include "models/report/json.h"
#include "models/report/summary/summary_report.h"

namespace relaylens::report {

namespace {

using log::WorkloadSummary;

Json place_json(const binlog::Transaction& transaction) {
    return {{"gtid", or_null(binlog::id_text(transaction.gtid.id))},
            {"time", format_iso(transaction.time)},
            {"file", transaction.file},
            {"position", transaction.position}};
}

Json ranking_json(const std::vector<WorkloadSummary::Ranked>& ranking) {
    Json list = Json::array();
    for (const WorkloadSummary::Ranked& each : ranking) {
        Json& entry = list.emplace_back(place_json(each.transaction));
        entry["bytes"] = each.bytes;
        entry["rows"] = each.rows;
        entry["first_table"] = each.first_table ? Json(each.first_table->full_name()) : Json();
        entry["seconds"] = each.seconds;
    }
    return list;
}

Json statements_json(const std::deque<WorkloadSummary::Statement>& statements) {
    Json list = Json::array();
    for (const WorkloadSummary::Statement& each : statements) {
        Json& entry = list.emplace_back(place_json(each.transaction));
        entry["sql"] = each.sql;
        if (!each.unsafe_reasons.empty())
            entry["unsafe"] = each.unsafe_reasons;
    }
    return list;
}

Json timeline_json(const log::Timeline& timeline) {
    Json list = Json::array();
    for (const log::Timeline::Bin& bin : timeline.bins()) {
        const log::TimeRange range = timeline.range_of(list.size());
        list.push_back({{"from", format_iso(range.from)},
                        {"to", format_iso(range.to)},
                        {"transactions", bin.transactions},
                        {"rows", bin.rows},
                        {"bytes", bin.bytes}});
    }
    return list;
}

} // namespace

std::string summary_json(const WorkloadSummary& summary) {
    constexpr std::size_t max_bins = 300;
    const auto time_or_null = [](const std::optional<WallTime>& time) {
        return time ? Json(format_iso(*time)) : Json();
    };
    Json tables = Json::array();
    for (const auto& table : summary.tables)
        tables.push_back({{"schema", table.name.schema},
                          {"table", table.name.name},
                          {"inserted", table.rows.inserted},
                          {"updated", table.rows.updated},
                          {"deleted", table.rows.deleted},
                          {"row_bytes", table.row_bytes},
                          {"statements", table.statements},
                          {"key_unknown", table.lacks_key}});
    Json hot_rows = Json::array();
    for (const log::HotRow& row : summary.hot_rows)
        hot_rows.push_back({{"schema", row.table.schema},
                            {"table", row.table.name},
                            {"key", row.key_terms},
                            {"changes", row.changes}});
    const Json json{
        {"transactions", summary.transactions},
        {"events", summary.events},
        {"bytes", summary.bytes},
        {"inserted", summary.rows.inserted},
        {"updated", summary.rows.updated},
        {"deleted", summary.rows.deleted},
        {"statements", summary.statements},
        {"ddl", summary.ddl},
        {"incidents", summary.incidents},
        {"unknown_events", summary.unknown_events},
        {"first_time", time_or_null(summary.first_time)},
        {"last_time", time_or_null(summary.last_time)},
        {"complete", !summary.fault},
        {"tables", std::move(tables)},
        {"largest", ranking_json(summary.largest)},
        {"longest", ranking_json(summary.longest)},
        {"hot_rows", std::move(hot_rows)},
        {"uncounted_changes", summary.uncounted_changes},
        {"latest_ddl", statements_json(summary.latest_ddl)},
        {"unsafe", summary.unsafe},
        {"latest_unsafe", statements_json(summary.latest_unsafe)},
        {"transactions_with",
         {{"rows", summary.with_rows}, {"statements", summary.with_statements}, {"ddl", summary.with_ddl}}},
        {"bytes_per_row", or_null(summary.bytes_per_row)},
        {"timeline", timeline_json(summary.timeline.coarsened(max_bins))}};
    return json_text(json) + '\n';
}

} // namespace relaylens::report
