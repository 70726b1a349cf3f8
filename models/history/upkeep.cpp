#include "models/history/upkeep.h"

#include <fmt/format.h>

#include <cmath>
#include <span>

namespace relaylens::history {
namespace {

/// By time and series, which is the order of the tables.
using Summaries = std::map<std::pair<Millis, std::int64_t>, LagRollup>;

void merge_into(SQLite::Database& database, Resolution resolution, const Summaries& minutes) {
    const Tier& tier = tier_of(resolution);
    Query stored(database, fmt::format("SELECT {} FROM {} WHERE time_ms = ? AND series_id = ?",
                                       columns_of<LagRollup>(), tier.table));
    Query write = row_writer(database, tier.table, columns_of<LagRollup>());
    for (const auto& [key, minute] : minutes) {
        const Millis time = start_of(key.first, tier.step);
        LagRollup summary;
        for (stored.with(time, key.second); stored.next();)
            stored.read(summary);
        summary.merge(minute);
        if (resolution == Resolution::Minute) {
            // SQLite stores a whole number in a byte or two, and a fraction in eight.
            for (auto* mean : {&summary.mean_lag_ms, &summary.mean_writes_per_minute})
                *mean = mean->transform([](double exact) { return std::round(exact); });
        }
        write.with(time, key.second, summary).run();
    }
}

void roll_up(SQLite::Database& database) {
    Summaries minutes;
    Query waiting(database,
                  fmt::format("SELECT time_ms, duration_ms, series_id, {} FROM polls CROSS JOIN samples "
                              "USING (time_ms) WHERE rolled_up = 0",
                              columns_of<Sample>()));
    while (waiting.next()) {
        Millis time = 0;
        Millis duration = 0;
        std::int64_t series = 0;
        Sample sample;
        waiting.read(time, duration, series, sample);
        minutes[{start_of(time, minute_ms), series}].merge(LagRollup::of(sample, duration));
    }
    for (const auto resolution : {Resolution::Minute, Resolution::Hour, Resolution::Day})
        merge_into(database, resolution, minutes);
    Query(database, "UPDATE polls SET rolled_up = 1 WHERE rolled_up = 0").run();
}

/// At most ten periods go for each one that is recorded. That keeps commits short.
void remove_expired(SQLite::Database& database, const Tier& tier, Millis before) {
    constexpr int periods_at_once = 10;
    Query oldest(database, fmt::format("SELECT min(time_ms) FROM {}", tier.times));
    for (int period = 0; period < periods_at_once; ++period) {
        const Figure time = oldest.figure();
        const Millis end = start_of(time.value_or(0), tier.removed_by) + tier.removed_by;
        if (!time || end > before)
            return;
        for (const auto* table : tier.step == 1 ? std::vector{"plain_samples", "packed_samples", "polls"}
                                                : std::vector{tier.table})
            Query(database, fmt::format("DELETE FROM {} WHERE time_ms < ?", table)).with(end).run();
    }
}

/// The other tables follow the tiers. What was in force at the oldest hour stays.
void remove_unreachable(SQLite::Database& database) {
    const auto remove = [&](Resolution older_than, std::initializer_list<const char*> statements) {
        const Figure oldest =
            Query(database, fmt::format("SELECT min(time_ms) FROM {}", tier_of(older_than).times)).figure();
        for (const auto* sql : statements)
            Query(database, sql).with(oldest).run();
    };
    remove(Resolution::Sample,
           {"DELETE FROM positions WHERE time_ms < ?1 AND time_ms NOT IN "
            "(SELECT min(time_ms) FROM positions WHERE time_ms < ?1 GROUP BY time_ms / 3600000)",
            "DELETE FROM diagnoses WHERE reworded AND time_ms < ?",
            // Once figures are a minute's, so is wording. Only the findings that lately passed that age are
            // looked at.
            "DELETE FROM finding_details AS old WHERE finding_id IN (SELECT id FROM findings WHERE last_ms "
            "BETWEEN ?1 - 86400000 AND ?1) "
            "AND time_ms < (SELECT max(time_ms) FROM finding_details WHERE finding_id = old.finding_id AND "
            "severity = old.severity) "
            "AND (severity, cause, muted, time_ms / 60000) IS (SELECT severity, cause, muted, time_ms / "
            "60000 FROM finding_details "
            "WHERE finding_id = old.finding_id AND time_ms < old.time_ms ORDER BY time_ms DESC LIMIT 1)"});
    remove(Resolution::Minute,
           {"DELETE FROM positions WHERE time_ms < ?", "DELETE FROM table_writes WHERE time_ms < ?"});
    remove(Resolution::Hour,
           {"DELETE FROM states WHERE (series_id, time_ms) IN ("
            "SELECT id, time_ms FROM series CROSS JOIN states ON series_id = id AND time_ms < ("
            "SELECT max(time_ms) FROM states WHERE series_id = id AND time_ms <= ?))",
            "DELETE FROM diagnoses WHERE (series_id, time_ms) IN ("
            "SELECT id, time_ms FROM series CROSS JOIN diagnoses ON series_id = id AND time_ms < ("
            "SELECT max(time_ms) FROM diagnoses WHERE series_id = id AND time_ms <= ?))",
            "DELETE FROM settings AS old WHERE time_ms < ?1 AND EXISTS (SELECT 1 FROM settings WHERE "
            "server_id IS old.server_id "
            "AND channel IS old.channel AND name = old.name AND time_ms > old.time_ms AND time_ms < ?1)",
            "DELETE FROM finding_details WHERE finding_id IN (SELECT id FROM findings WHERE last_ms < ?)",
            "DELETE FROM findings WHERE last_ms < ?", "DELETE FROM sightings WHERE last_ms < ?",
            "DELETE FROM transactions WHERE time_ms < ?", "DELETE FROM days WHERE time_ms <= ? - 86400000"});
}

} // namespace

void keep_up(SQLite::Database& database, Millis now) {
    const Figure waiting = Query(database, "SELECT min(time_ms) FROM polls WHERE rolled_up = 0").figure();
    const auto starts_another = [&](Millis period) {
        return start_of(*waiting, period) != start_of(now, period);
    };
    if (!waiting || !starts_another(minute_ms))
        return;
    roll_up(database);
    // After a leap of the clock by a month or more, somebody gets at least an hour to put it right.
    if (!Query(database, "SELECT 1 FROM hours WHERE time_ms BETWEEN ? AND ?")
             .with(now - 30 * day_ms, now - 2 * hour_ms)
             .figure())
        return;

    Millis keep = 0;
    for (const Tier& tier : std::span(tiers).first(std::to_underlying(Resolution::Day))) {
        // Readers rely on a coarser tier reaching at least as far back.
        keep = std::max(keep, retention_of(database, tier).value_or(now));
        if (starts_another(tier.removed_by))
            remove_expired(database, tier, now - keep);
    }
    if (starts_another(hour_ms))
        remove_unreachable(database);
}

Figure retention_of(SQLite::Database& database, const Tier& tier) {
    return Query(database, "SELECT keep_ms FROM retention WHERE tier = ?")
        .with(std::string(tier.table))
        .figure();
}

void set_retention(SQLite::Database& database, const Retention& retention) {
    Query set(database, "REPLACE INTO retention (tier, keep_ms) VALUES (?, ?)");
    const std::array keeps{retention.samples, retention.minutes, retention.hours};
    for (std::size_t i = 0; i < keeps.size(); ++i) {
        if (keeps[i])
            set.with(std::string(tiers[i].table), to_millis(*keeps[i])).run();
    }
}

} // namespace relaylens::history
