#include "models/history/catalog.h"

#include <algorithm>
#include <ranges>

namespace relaylens::history {

std::map<std::int64_t, const PolledSeries*> Catalog::place(const Poll& poll) {
    std::map<std::int64_t, const PolledSeries*> placed;
    for (const auto& server : poll.servers) {
        if (server.identity.empty())
            continue;
        Entry& entry = entry_for(server, poll.time);
        if (server.channels_known || entry.active.empty())
            activate_channels(entry, server);
        if (server.channels_known) {
            for (const auto& series : server.series)
                placed[entry.active.at(series.channel)] = &series;
        } else {
            for (const auto id : entry.active | std::views::values)
                placed.try_emplace(id, &server.series.front());
        }
    }
    for (const auto& server : poll.servers) {
        if (server.identity.empty()) {
            for (const auto id : active_series(server_id({}, server.address())))
                placed.try_emplace(id, &server.series.front());
        }
    }
    return placed;
}

Catalog::Entry& Catalog::entry_for(const PolledServer& server, Millis time) {
    const auto [place, first_sight] = by_identity_.try_emplace(server.identity);
    Entry& entry = place->second;
    // An address at which the server no longer answers must not displace the one at which it does.
    const bool renamed =
        server.channels_known && (entry.name != server.name || entry.address != server.address());
    if (!first_sight && !renamed)
        return entry;

    entry.name = server.name;
    entry.address = server.address();
    entry.id =
        *Query(database_,
               "INSERT INTO servers (identity, name, address, found_ms) VALUES (?1, ?2, ?3, ?4) "
               "ON CONFLICT (identity) DO UPDATE SET name = ?2, address = ?3, found_ms = ?4 RETURNING id")
             .with(server.identity, entry.name, entry.address, time)
             .figure();
    Query active(database_, "SELECT channel, id FROM series WHERE server_id = ? AND active");
    for (active.with(entry.id); active.next();) {
        std::optional<std::string> channel;
        active.read(channel);
        active.read(entry.active[channel]);
    }
    return entry;
}

void Catalog::activate_channels(Entry& entry, const PolledServer& server) {
    const auto is_active = [&](const PolledSeries& series) { return entry.active.contains(series.channel); };
    if (entry.active.size() == server.series.size() && std::ranges::all_of(server.series, is_active))
        return;

    entry.active.clear();
    Query(database_, "UPDATE series SET active = 0 WHERE server_id = ?").with(entry.id).run();
    Query revive(database_, "UPDATE series SET active = 1 WHERE server_id = ? AND channel IS ? RETURNING id");
    Query create(database_, "INSERT INTO series (server_id, channel, active) VALUES (?, ?, 1) RETURNING id");
    for (const auto& series : server.series) {
        const Figure id = revive.with(entry.id, series.channel).figure();
        entry.active[series.channel] = id ? *id : *create.with(entry.id, series.channel).figure();
    }
}

Figure Catalog::server_id(const std::string& identity, const std::string& address) {
    if (const auto known = by_identity_.find(identity); known != by_identity_.end())
        return known->second.id;
    return Query(database_, "SELECT id FROM servers WHERE address = ? ORDER BY found_ms DESC LIMIT 1")
        .with(address)
        .figure();
}

std::vector<std::int64_t> Catalog::active_series(Figure server) {
    Query query(database_, "SELECT id FROM series WHERE active AND server_id = ?");
    std::vector<std::int64_t> ids;
    for (query.with(server); query.next();)
        query.read(ids.emplace_back());
    return ids;
}

} // namespace relaylens::history
