#include "models/history/changes.h"

#include "models/history/query.h"
#include "models/history/stored_findings.h"

#include <fmt/format.h>

namespace relaylens::history {
namespace {

std::vector<FindingSpan> read_findings(SQLite::Database& database, Millis from, Millis to,
                                       std::int64_t most) {
    Query query(database, fmt::format(R"(
        SELECT identity, server, channel, code, since_ms, first_ms, last_ms IS NULL,
               coalesce(last_ms, (SELECT max(time_ms) FROM polls)), {}
        FROM findings LEFT JOIN servers ON servers.id = server_id
        CROSS JOIN finding_details ON finding_details.rowid = (
            SELECT rowid FROM finding_details WHERE finding_id = findings.id AND time_ms < ?2 AND severity != 'advice'
            ORDER BY severity = 'critical' DESC, time_ms DESC LIMIT 1)
        WHERE findings.id IN (
            SELECT id FROM findings WHERE last_ms IS NULL AND first_ms < ?2 UNION ALL SELECT * FROM (
                SELECT id FROM findings WHERE last_ms >= ?1 AND first_ms < ?2 ORDER BY first_ms - last_ms LIMIT ?3))
        ORDER BY first_ms, findings.id)",
                                      columns_of<FindingRow>()));
    std::vector<FindingSpan> spans;
    std::map<std::tuple<std::string, std::string, std::string, Millis>, std::size_t> places;
    for (query.with(from, to, most); query.next();) {
        FindingSpan span;
        std::string code;
        FindingRow row;
        Millis since = 0;
        Millis first = 0;
        Millis last = 0;
        query.read(span.identity, span.server, span.channel, code, since, first, span.open, last, row);
        if (last < from)
            continue;
        span.finding = finding_from(code, row);
        span.first = to_time(first);
        span.last = to_time(last);
        const auto [place, is_new] =
            places.try_emplace({span.server, span.channel, code, since}, spans.size());
        if (is_new || spans[place->second].last >= span.first) {
            spans.push_back(std::move(span));
            continue;
        }
        FindingSpan& earlier = spans[place->second];
        earlier.last = span.last;
        earlier.open = span.open;
        if (span.finding.severity >= earlier.finding.severity)
            earlier.finding = std::move(span.finding);
    }
    return spans;
}

/// The first values seen of a server are no change. Of a channel that comes or goes, its source is enough.
std::vector<SettingChange> read_settings(SQLite::Database& database, Millis from, Millis to) {
    Query query(database, R"(
        SELECT time_ms, identity, servers.name, channel, changes.name, before, value FROM (
            SELECT *, (SELECT value FROM settings WHERE server_id IS later.server_id AND channel IS later.channel
                       AND name = later.name AND time_ms < later.time_ms ORDER BY time_ms DESC LIMIT 1) AS before
            FROM settings AS later WHERE time_ms >= ? AND time_ms < ?) AS changes
        LEFT JOIN servers ON id = server_id
        WHERE (before IS NOT NULL AND value IS NOT NULL OR changes.name = 'source_host') AND before IS NOT value
          AND time_ms > (SELECT min(time_ms) FROM settings WHERE server_id IS changes.server_id)
        ORDER BY 1, 3, 4, 5)");
    std::vector<SettingChange> changes;
    for (query.with(from, to); query.next();) {
        Millis time = 0;
        query.read(time);
        auto& c = changes.emplace_back(to_time(time));
        query.read(c.identity, c.server, c.key.channel, c.key.name, c.before, c.after);
    }
    return changes;
}

std::vector<Restart> read_restarts(SQLite::Database& database, Millis from, Millis to) {
    Query query(database, R"(
        SELECT time_ms, started_ms, identity, name FROM starts JOIN servers ON id = server_id
        WHERE time_ms >= ? AND time_ms < ?
          AND time_ms > (SELECT min(time_ms) FROM starts WHERE server_id = id)
        ORDER BY time_ms, name)");
    std::vector<Restart> restarts;
    for (query.with(from, to); query.next();) {
        Millis time = 0;
        Millis started = 0;
        query.read(time, started);
        auto& restart = restarts.emplace_back(to_time(time), to_time(started));
        query.read(restart.identity, restart.server);
    }
    return restarts;
}

} // namespace

Changes read_changes(SQLite::Database& database, TimeRange range, std::int64_t max_findings) {
    const Millis from = to_millis(range.from);
    const Millis to = to_millis(range.to);
    return {read_findings(database, from, to, max_findings), read_settings(database, from, to),
            read_restarts(database, from, to)};
}

} // namespace relaylens::history
