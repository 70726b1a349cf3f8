#include "models/report/summary/summary_report.h"

#include <nlohmann/json.hpp>

namespace relaylens::report {

std::string summary_json(const capture::Summary& summary) {
    using Json = nlohmann::ordered_json;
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
                          {"row_bytes", table.row_bytes}});
    Json largest = Json::array();
    for (const auto& large : summary.largest) {
        const std::string gtid = binlog::id_text(large.transaction.gtid.id);
        largest.push_back(
            {{"gtid", gtid.empty() ? Json() : Json(gtid)},
             {"time", format_iso(large.transaction.time)},
             {"file", large.transaction.file},
             {"position", large.transaction.position},
             {"bytes", large.bytes},
             {"rows", large.rows},
             {"first_table", large.first_table ? Json(large.first_table->full_name()) : Json()}});
    }
    const Json json{{"transactions", summary.transactions},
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
                    {"largest", std::move(largest)}};
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace relaylens::report
