#include "models/history/activity_rows.h"

#include "models/base/utf8.h"
#include "models/history/tiers.h"
#include "models/sql/masking.h"

#include <fmt/ranges.h>

namespace relaylens::history {

void write_activity(SQLite::Database& database, const StreamActivity& activity) {
    constexpr std::size_t max_statement = 2000;
    const Figure server =
        Query(database, "SELECT id FROM servers WHERE identity = ?").with(activity.identity).figure();
    if (!server)
        return;

    Query writes(database,
                 "INSERT INTO table_writes (time_ms, server_id, schema_name, table_name, transactions, "
                 "inserted, updated, deleted, bytes) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) "
                 "ON CONFLICT DO UPDATE SET transactions = ?5, inserted = ?6, updated = ?7, "
                 "deleted = ?8, bytes = ?9 WHERE transactions <= ?5");
    for (const auto& w : activity.tables)
        writes
            .with(start_of(to_millis(w.minute), minute_ms), server, w.schema, w.table, w.transactions,
                  w.inserted, w.updated, w.deleted, w.bytes)
            .run();

    Query notable = row_writer(
        database, "transactions",
        "binlog_file, binlog_position, gtid, kind, tables, row_count, bytes, duration_ms, statement",
        "server_id");
    for (const auto& t : activity.transactions)
        notable
            .with(to_millis(t.time), server, t.file, t.position, null_if_empty(t.gtid), t.kind,
                  null_if_empty(fmt::to_string(fmt::join(t.tables, "\n"))), t.rows, t.bytes,
                  t.duration ? Figure(to_millis(*t.duration)) : Figure(),
                  null_if_empty(sql::mask_sql(whole_characters(t.statement, max_statement), t.sql_mode)))
            .run();
}

std::vector<StreamActivity> read_activity(SQLite::Database& database, TimeRange range) {
    std::map<std::string, StreamActivity> by_identity;
    std::string identity;
    Millis time = 0;

    Query writes(database,
                 "SELECT identity, time_ms, schema_name, table_name, transactions, inserted, updated, "
                 "deleted, bytes FROM table_writes CROSS JOIN servers ON id = server_id "
                 "WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms");
    for (writes.with(start_of(to_millis(range.from), minute_ms), to_millis(range.to)); writes.next();) {
        writes.read(identity, time);
        auto& w = by_identity[identity].tables.emplace_back(to_time(time));
        writes.read(w.schema, w.table, w.transactions, w.inserted, w.updated, w.deleted, w.bytes);
    }

    Query notable(database,
                  "SELECT identity, time_ms, binlog_file, binlog_position, gtid, kind, tables, row_count, "
                  "bytes, duration_ms, statement FROM transactions CROSS JOIN servers ON id = server_id "
                  "WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms");
    for (notable.with(to_millis(range.from), to_millis(range.to)); notable.next();) {
        notable.read(identity, time);
        auto& t = by_identity[identity].transactions.emplace_back(to_time(time));
        std::string tables;
        Figure duration;
        notable.read(t.file, t.position, t.gtid, t.kind, tables, t.rows, t.bytes, duration, t.statement);
        t.tables = lines_of(tables);
        t.duration = duration.transform(to_duration);
    }

    std::vector<StreamActivity> activities;
    for (auto& [server, activity] : by_identity) {
        activity.identity = server;
        activities.push_back(std::move(activity));
    }
    return activities;
}

} // namespace relaylens::history
