#include "models/history/journal.h"

#include <fmt/format.h>

#include <ranges>

#include "models/history/settings_lookup.h"

namespace relaylens::history {

void Journal::add(const Poll& poll, bool after_gap) {
    if (after_gap || !previous_)
        start_afresh();
    add_settings(std::nullopt, poll.thresholds, true, poll.time);
    for (const auto& server : poll.servers) {
        const Figure id = catalog_.server_id(server.identity, server.address());
        if (!id)
            continue;
        add_settings(id, server.settings, server.channels_known, poll.time);
        if (server.started_ms)
            add_start(*id, *server.started_ms, poll.time);
    }
    add_sightings(poll);
    add_findings(poll);
    previous_ = poll.time;
}

/// Nothing is taken to have lasted through a gap.
void Journal::start_afresh() {
    for (const auto* table : {"findings", "sightings"})
        Query(database_,
              fmt::format("UPDATE {} SET last_ms = max(first_ms, coalesce(?, (SELECT max(time_ms) FROM "
                          "polls), 0)) WHERE last_ms IS NULL",
                          table))
            .with(previous_)
            .run();
    findings_.clear();
    sightings_.clear();
    settings_.clear();
}

void Journal::add_settings(Figure server, const SettingsPtr& settings, bool channels_known, Millis time) {
    if (!settings || std::exchange(settings_[server], settings) == settings)
        return;
    const StoredSettings before = SettingsLookup(database_).at(server, time);
    Query add(database_,
              "INSERT INTO settings (server_id, channel, name, time_ms, value) VALUES (?, ?, ?, ?, ?)");
    for (const auto& [key, value] : *settings) {
        if (const auto old = before.find(key); old == before.end() || old->second != value)
            add.with(server, key.channel, key.name, time, value).run();
    }
    for (const auto& key : before | std::views::keys) {
        if (channels_known && !settings->contains(key))
            add.with(server, key.channel, key.name, time, Figure()).run();
    }
}

void Journal::add_start(std::int64_t server, Millis started, Millis time) {
    constexpr Millis wobble = 1500; // It is worked out from an uptime in whole seconds.
    if (std::abs(std::exchange(starts_[server], started) - started) <= wobble)
        return;
    Query(database_, "INSERT INTO starts (server_id, started_ms, time_ms) SELECT ?1, ?2, ?3 WHERE NOT EXISTS "
                     "(SELECT 1 FROM starts WHERE server_id = ?1 AND abs(started_ms - ?2) <= ?4)")
        .with(server, started, time, wobble)
        .run();
}

void Journal::add_sightings(const Poll& poll) {
    auto ended = std::exchange(sightings_, {});
    for (const auto& seen : poll.sightings) {
        if (auto going_on = ended.extract(seen))
            sightings_.insert(std::move(going_on));
        else if (!sightings_.contains(seen))
            sightings_[seen] =
                *Query(database_, "INSERT INTO sightings (first_ms, name, address, contact, source_identity) "
                                  "VALUES (?, ?, ?, ?, ?) RETURNING id")
                     .with(poll.time, seen.name, seen.address, seen.contact,
                           null_if_empty(seen.source_identity))
                     .figure();
    }
    for (const auto id : ended | std::views::values)
        Query(database_, "UPDATE sightings SET last_ms = ? WHERE id = ?").with(previous_, id).run();
}

void Journal::add_findings(const Poll& poll) {
    auto ended = std::exchange(findings_, {});
    for (const auto& finding : poll.findings) {
        FindingKey key{finding.address, finding.identity, finding.channel, finding.code, 0};
        while (findings_.contains(key))
            ++std::get<int>(key);
        if (auto going_on = ended.extract(key)) {
            findings_.insert(std::move(going_on));
        } else {
            const Figure id =
                Query(database_,
                      "INSERT INTO findings (first_ms, since_ms, server_id, server, channel, code) "
                      "VALUES (?, ?, ?, ?, ?, ?) RETURNING id")
                    .with(poll.time, finding.since, catalog_.server_id(finding.identity, finding.address),
                          finding.server, finding.channel, finding.code)
                    .figure();
            findings_[key] = {.id = *id, .first = poll.time};
        }
        add_detail(findings_[key], finding.detail, poll.time);
    }
    for (const auto& open : ended | std::views::values)
        Query(database_, "UPDATE findings SET last_ms = ? WHERE id = ?").with(previous_, open.id).run();
}

void Journal::add_detail(OpenFinding& open, const FindingRow& detail, Millis time) {
    const auto kind = [](const FindingRow& of) { return std::tie(of.severity, of.cause, of.muted); };
    const bool due = time - open.detailed >= wait_before_rewording(time - open.first);
    if (kind(open.detail) == kind(detail) && (!due || open.detail == detail))
        return;
    row_writer(database_, "finding_details", columns_of<FindingRow>(), "finding_id")
        .with(time, open.id, detail)
        .run();
    open.detail = detail;
    open.detailed = time;
}

} // namespace relaylens::history
