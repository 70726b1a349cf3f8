#include "models/history/past_snapshot.h"

#include "models/findings/catalogue.h"
#include "models/history/diagnoses.h"
#include "models/history/scan.h"
#include "models/history/settings_lookup.h"
#include "models/history/stored_findings.h"
#include "models/history/stored_lists.h"
#include "models/history/stored_words.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::history {
namespace {

using namespace replication;

constexpr std::string_view in_force = "(last_ms IS NULL OR last_ms >= ?1) AND first_ms <= ?1";
constexpr std::uint32_t first_sighting_key = 1U << 30;

std::optional<std::uint64_t> to_count(Figure figure) {
    return figure.transform([](std::int64_t count) { return static_cast<std::uint64_t>(count); });
}

LinkKind link_kind_of(const State& state) {
    // Formats 1 and 2 have no kinds, but give a group no source.
    const bool of_group = !state.receiver.empty() && state.source_address.empty();
    const auto* stored = std::ranges::find(link_kinds, state.link_kind, &LinkTraits::name);
    return stored != link_kinds.end() ? static_cast<LinkKind>(stored - link_kinds.begin())
           : of_group                 ? LinkKind::Group
                                      : LinkKind::Channel;
}

Channel make_channel(const std::string& name, const State& state, const Sample& sample) {
    const auto lag = [](Figure value, const std::string& why_unknown = {}) {
        return Lag{.value = value.transform(to_duration),
                   .why_unknown = value                 ? ""
                                  : why_unknown.empty() ? "it was not measured"
                                                        : why_unknown};
    };
    Channel channel{.status = {.name = name,
                               .receiver = thread_state_named(state.receiver),
                               .applier = thread_state_named(state.applier),
                               .receiver_error = {static_cast<unsigned>(state.receiver_errno.value_or(0)),
                                                  state.receiver_error},
                               .applier_error = {static_cast<unsigned>(state.applier_errno.value_or(0)),
                                                 state.applier_error},
                               .seconds_behind_source = sample.seconds_behind_source},
                    .kind = link_kind_of(state),
                    .health = health_named(state.health),
                    .lag = lag(sample.lag_ms, state.why_unknown),
                    .hop_lag = lag(sample.hop_lag_ms),
                    .receive_lag = lag(sample.receive_lag_ms),
                    .path_delay = to_duration(state.delay_ms.value_or(0)),
                    .transactions_behind = to_count(sample.transactions_behind),
                    .not_received = to_count(sample.not_received),
                    .not_applied = to_count(sample.not_applied),
                    .bytes_behind = to_count(sample.bytes_behind)};
    channel.lag.at_least = sample.lag_min_ms.transform(to_duration);
    channel.lag.at_most = sample.lag_max_ms.transform(to_duration);
    return channel;
}

void restore(const Position& position, Server& server, ServerStatus& status) {
    restore_gtids(position.gtid_executed, position.errant, server, status);
    status.purged = gtid::GtidSet::parse(position.gtid_purged);
    status.binlog_end = {position.binlog_file, to_count(position.binlog_position).value_or(0)};
    for (Channel& channel : server.channels)
        channel.status.workers = workers_from(position.workers, channel.status.name);
    if (server.contact != Contact::Connected)
        server.last_answer = to_time(position.read_ms);
}

/// A finding's facts are stored now and then, but lag at every poll, and its cause whenever that changes.
void bring_up_to_date(Finding& finding, const Server& replica, Channel channel) {
    const bool measured = channel.lag.value || channel.lag.at_least;
    const auto* stored = std::get_if<fact::Sentences>(&finding.details->fact);
    if (!stored || !measured)
        return;
    constexpr std::string_view lead = "Its applier says: "; // No other column has that.
    for (const auto& [line] : stored->evidence) {
        if (line.starts_with(lead))
            channel.status.applier_activity = line.substr(lead.size());
    }
    channel.oldest_missing = finding.gtids;
    const Finding then = lagging_finding(replica, channel);
    finding.details = then.details;
    finding.gtids = then.gtids;
    finding.tables = then.tables;
}

class Rebuilder {
public:
    /// Figures come from `moment`, and all else is as it was at `time`.
    Rebuilder(SQLite::Database& database, const Moment& moment, Millis time)
        : database_(database), moment_(moment), time_(time) {}

    PastSnapshot rebuild() && {
        snapshot_ = {.time = to_time(time_), .interval = to_duration(moment_.duration), .settled = true};
        SettingsLookup settings(database_);
        restore(settings.at(std::nullopt, time_), snapshot_.thresholds);
        add_servers();
        const Figure checkpoint =
            Query(database_, "SELECT max(time_ms) FROM positions WHERE time_ms <= ?").with(time_).figure();
        for (Server& server : snapshot_.servers)
            add_status(server, settings, checkpoint);
        add_sightings();
        link_sources();
        add_diagnoses();
        add_findings();
        return {std::move(snapshot_), moment_.resolution, checkpoint.transform(to_time)};
    }

private:
    struct Link {
        std::size_t server = 0;
        std::size_t channel = 0;
        std::string identity;
    };

    void add_servers() {
        const bool is_poll = moment_.resolution == Resolution::Sample;
        // A server that joined within a minute or hour has no state at its start.
        Query states(database_,
                     fmt::format("SELECT {} FROM states WHERE series_id = ?1 AND time_ms = coalesce("
                                 "(SELECT max(time_ms) FROM states WHERE series_id = ?1 AND time_ms <= ?2), "
                                 "(SELECT min(time_ms) FROM states WHERE series_id = ?1))",
                                 columns_of<State>()));
        Query rows(
            database_,
            fmt::format(
                "SELECT series_id, server_id, identity, name, channel, {} FROM {} "
                "CROSS JOIN series ON series.id = series_id CROSS JOIN servers ON servers.id = server_id "
                "WHERE time_ms = ? ORDER BY server_id, channel",
                is_poll ? columns_of<Sample>() : columns_of<LagRollup>(), tier_of(moment_.resolution).table));
        for (rows.with(moment_.time); rows.next();) {
            std::int64_t series = 0;
            std::int64_t id = 0;
            Server server;
            std::optional<std::string> channel;
            rows.read(series, id, server.identity, server.name, channel);
            server.key = static_cast<ServerKey>(id);
            Sample sample;
            if (is_poll) {
                rows.read(sample);
            } else {
                LagRollup summary;
                rows.read(summary);
                sample = summary.peak();
            }
            State state;
            if (states.with(series, time_).next())
                states.read(state);
            add_series(std::move(server), channel, state, sample);
        }
    }

    void add_series(Server named, const std::optional<std::string>& channel, const State& state,
                    const Sample& sample) {
        if (snapshot_.servers.empty() || snapshot_.servers.back().key != named.key)
            snapshot_.servers.push_back(std::move(named));
        Server& server = snapshot_.servers.back();
        server.address = state.address;
        server.contact = contact_named(state.contact);
        server.problem = state.problem;
        server.health = std::max(server.health, health_named(state.health));
        server.takes_writes = state.takes_writes;
        if (server.contact == Contact::Connected)
            server.last_answer = snapshot_.time;
        groups_[server.key] = state.group_members;
        if (sample.writes_per_minute)
            server.transactions_per_second = static_cast<double>(*sample.writes_per_minute) / 60;
        if (channel) {
            links_.push_back({snapshot_.servers.size() - 1, server.channels.size(), state.source_identity});
            server.channels.push_back(make_channel(*channel, state, sample));
        }
    }

    void add_status(Server& server, SettingsLookup& lookup, Figure checkpoint) {
        const std::int64_t id = std::to_underlying(server.key);
        const StoredSettings stored = lookup.at(id, time_);
        if (stored.empty())
            return;
        const auto settings = std::make_shared<ServerSettings>();
        const auto status = std::make_shared<ServerStatus>();
        status->settings = settings;
        restore(stored, *status, *settings);
        settings->started = to_time(started_.with(id, time_).figure().value_or(0));
        for (position_.with(checkpoint, id); position_.next();) {
            Position position;
            position_.read(position);
            restore(position, server, *status);
        }
        for (Channel& channel : server.channels) {
            restore(stored, channel.status);
            (traits_of(channel.kind).has_replica_status ? status->channels.emplace_back()
                                                        : status->group_replication_applier) = channel.status;
        }
        status->group = group_from(groups_[server.key]);
        server.uuid = status->uuid;
        server.server_id = status->server_id;
        server.group = settings->group_name;
        server.status = status;
    }

    void add_sightings() {
        Query rows(
            database_,
            fmt::format(
                "SELECT id, name, address, contact, source_identity FROM sightings WHERE {} ORDER BY id",
                in_force));
        for (rows.with(time_); rows.next();) {
            std::int64_t id = 0;
            Sighting seen;
            rows.read(id, seen.name, seen.address, seen.contact, seen.source_identity);
            const Contact contact = contact_named(seen.contact);
            const bool polled = contact != Contact::Seen && contact != Contact::Reader;
            if (polled && key_where(&Server::address, seen.address))
                continue;
            Server server{.key = static_cast<ServerKey>(first_sighting_key + id),
                          .name = seen.name,
                          .address = seen.address,
                          .contact = contact};
            if (!seen.source_identity.empty()) {
                server.seen_by = key_where(&Server::identity, seen.source_identity);
                server.channels.push_back(make_channel("", {}, {}));
                server.channels.back().source = server.seen_by;
            }
            snapshot_.servers.push_back(std::move(server));
        }
    }

    void link_sources() {
        for (const Link& link : links_) {
            Channel& channel = snapshot_.servers[link.server].channels[link.channel];
            channel.source = link.identity.empty()
                                 ? key_where(&Server::address, source_address(channel.status))
                                 : key_where(&Server::identity, link.identity);
        }
    }

    /// Where none stood at the time, figures that are peaks get the main one of their minute or hour.
    void add_diagnoses() {
        const Millis length = moment_.resolution == Resolution::Sample ? 1 : moment_.duration;
        const TimeRange range{to_time(moment_.time), to_time(moment_.time + length)};
        auto spans = read_diagnoses(database_, range);
        std::ranges::stable_sort(spans, {}, [&](const DiagnosisSpan& span) {
            return std::tuple(span.time.from <= snapshot_.time && snapshot_.time < span.time.to,
                              span.diagnosis.cause.has_value(), span.time_within(range));
        });
        for (auto& span : spans) {
            const auto key = key_where(&Server::identity, span.identity);
            Channel* channel = channel_of(key, span.channel);
            if (!channel)
                continue;
            auto& repair = span.diagnosis.repair;
            repair.status = snapshot_.find(*key)->status;
            // Once the next poll has come or is overdue, the connection may be another.
            if (has_kill(repair.steps) && !is_present())
                repair = {};
            channel->diagnosis = std::make_shared<const Diagnosis>(std::move(span.diagnosis));
        }
    }

    bool is_present() {
        return moment_.resolution == Resolution::Sample &&
               to_millis(wall_now()) - moment_.time <= max_wait(moment_.duration) &&
               Query(database_, "SELECT max(time_ms) FROM polls").figure() == moment_.time;
    }

    Channel* channel_of(std::optional<ServerKey> key, const std::string& name) {
        for (Server& server : snapshot_.servers) {
            for (Channel& channel : server.channels) {
                if (server.key == key && channel.status.name == name)
                    return &channel;
            }
        }
        return nullptr;
    }

    void add_findings() {
        Query rows(
            database_,
            fmt::format("SELECT server_id, server, channel, code, since_ms, {} FROM findings "
                        "CROSS JOIN finding_details ON finding_id = id AND time_ms = ("
                        "SELECT max(time_ms) FROM finding_details WHERE finding_id = id AND time_ms <= ?1) "
                        "WHERE {} ORDER BY id",
                        columns_of<FindingRow>(), in_force));
        for (rows.with(time_); rows.next();) {
            Figure id;
            std::string name;
            std::string series;
            std::string code;
            Millis since = 0;
            FindingRow row;
            rows.read(id, name, series, code, since, row);
            const auto key = id ? static_cast<ServerKey>(*id) : key_where(&Server::name, name);
            const Server* server = key ? snapshot_.find(*key) : nullptr;
            if (!server)
                continue;
            Finding finding = finding_from(code, row, server->status);
            finding.server = *key;
            finding.channel = series;
            finding.since = to_time(since);
            // It outlives its channel by a poll, but its KILL must not.
            if (finding.code == fact::ReplicaLagging::code) {
                const Channel* channel = channel_of(key, series);
                bring_up_to_date(finding, *server, channel ? *channel : Channel{.status = {.name = series}});
            }
            snapshot_.findings.push_back(std::move(finding));
        }
        std::ranges::stable_sort(snapshot_.findings, std::greater(), &Finding::severity);
    }

    std::optional<ServerKey> key_where(std::string Server::* field, const std::string& value) const {
        const auto found = std::ranges::find(snapshot_.servers, value, field);
        return found == snapshot_.servers.end() ? std::nullopt : std::optional(found->key);
    }

    SQLite::Database& database_;
    Moment moment_;
    Millis time_;
    Snapshot snapshot_;
    std::vector<Link> links_;
    std::map<ServerKey, std::string> groups_;
    Query started_{
        database_,
        "SELECT started_ms FROM starts WHERE server_id = ? AND time_ms <= ? ORDER BY time_ms DESC LIMIT 1"};
    Query position_{database_, fmt::format("SELECT {} FROM positions WHERE time_ms = ? AND server_id = ?",
                                           columns_of<Position>())};
};

/// What a live window showed at `time`: the last poll, for as long as the next one was not overdue.
std::optional<Moment> poll_shown_at(SQLite::Database& database, Millis time) {
    Query last(database, "SELECT time_ms, duration_ms, (SELECT NOT after_gap FROM polls WHERE time_ms > ?1 "
                         "ORDER BY time_ms LIMIT 1) "
                         "FROM polls WHERE time_ms <= ?1 ORDER BY time_ms DESC LIMIT 1");
    if (!last.with(time).next())
        return std::nullopt;
    Moment poll;
    bool followed = false;
    last.read(poll.time, poll.duration, followed);
    return followed || time - poll.time <= max_wait(poll.duration) ? std::optional(poll) : std::nullopt;
}

} // namespace

std::optional<PastSnapshot> read_snapshot(SQLite::Database& database, WallTime time) {
    if (const auto poll = poll_shown_at(database, to_millis(time)))
        return Rebuilder(database, *poll, poll->time).rebuild();
    const auto roll_ups = moments_in(database, {time, time + to_duration(1)}, Resolution::Sample);
    if (roll_ups.empty())
        return std::nullopt;
    return Rebuilder(database, roll_ups.front(), to_millis(time)).rebuild();
}

} // namespace relaylens::history
