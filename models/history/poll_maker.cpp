#include "models/history/poll_maker.h"

#include "models/findings/catalogue.h"
#include "models/history/stored_findings.h"
#include "models/history/stored_lists.h"
#include "models/history/stored_words.h"
#include "models/sql/masking.h"
#include "models/topology/wording.h"

#include <cmath>

namespace relaylens::history {
namespace {

using replication::Contact;

/// Up, so that 0 still means that nothing was waiting.
Figure rounded_up(const std::optional<Duration>& duration) {
    return duration.transform([](Duration known) { return -to_millis(-known); });
}

Figure to_figure(const std::optional<std::uint64_t>& count) {
    return count.transform([](std::uint64_t known) {
        return static_cast<std::int64_t>(std::min<std::uint64_t>(known, INT64_MAX));
    });
}

Figure error_number(const replication::ThreadError& error) {
    return error.code == 0 ? Figure() : Figure(error.code);
}

void add_channel(PolledSeries& series, const replication::Channel& channel,
                 const replication::Snapshot& snapshot) {
    const auto& status = channel.status;
    series.channel = status.name;
    if (channel.diagnosis)
        series.diagnosis = std::make_shared<const DiagnosisRow>(row_of(*channel.diagnosis));

    State& state = series.state;
    state.health = name_of(channel.health);
    state.receiver = name_of(status.receiver);
    state.applier = name_of(status.applier);
    state.receiver_errno = error_number(status.receiver_error);
    state.applier_errno = error_number(status.applier_error);
    state.receiver_error = sql::mask_message(status.receiver_error.message);
    state.applier_error = sql::mask_message(status.applier_error.message);
    state.why_unknown = channel.lag.why_unknown;
    state.link_kind = traits_of(channel.kind).name;
    if (traits_of(channel.kind).reads_binlog)
        state.source_address = source_address(status);
    if (const auto* source = channel.source ? snapshot.find(*channel.source) : nullptr)
        state.source_identity = source->identity;
    state.delay_ms = to_millis(channel.path_delay);

    Sample& sample = series.sample;
    sample.lag_ms = rounded_up(channel.lag.value);
    sample.lag_min_ms = channel.lag.at_least.transform([](Duration bound) { return to_millis(bound); });
    sample.lag_max_ms = rounded_up(channel.lag.at_most);
    sample.hop_lag_ms = rounded_up(channel.hop_lag.value);
    sample.receive_lag_ms = rounded_up(channel.receive_lag.value);
    sample.seconds_behind_source = status.seconds_behind_source;
    sample.transactions_behind = to_figure(channel.transactions_behind);
    sample.not_received = to_figure(channel.not_received);
    sample.not_applied = to_figure(channel.not_applied);
    sample.bytes_behind = to_figure(channel.bytes_behind);
}

PolledServer make_polled_server(const replication::Server& server, const replication::Snapshot& snapshot) {
    PolledServer polled{.identity = server.identity, .name = server.name};
    PolledSeries common{.state = {.address = server.address,
                                  .contact = word_for(server.contact),
                                  .health = std::string(name_of(server.health)),
                                  .takes_writes = server.takes_writes,
                                  .problem = server.problem}};
    if (server.contact == Contact::Connected) {
        if (server.transactions_per_second)
            common.sample.writes_per_minute = std::llround(*server.transactions_per_second * 60);
        if (server.status)
            common.state.group_members = group_text(server.status->group);
        polled.channels_known =
            !server.status || !server.status->missing_grants.contains(replication::Privilege::ReplicaStatus);
    }

    if (polled.channels_known) {
        for (const auto& channel : server.channels)
            add_channel(polled.series.emplace_back(common), channel, snapshot);
    }
    if (polled.series.empty())
        polled.series.push_back(std::move(common));
    return polled;
}

bool has_been_polled(const replication::Server& server) {
    return server.contact == Contact::Connected || server.contact == Contact::Unreachable ||
           server.contact == Contact::LoginRefused;
}

Sighting make_sighting(const replication::Server& server, const replication::Snapshot& snapshot) {
    Sighting sighting{.name = server.name, .address = server.address, .contact = word_for(server.contact)};
    for (const auto& channel : server.channels) {
        if (const auto* source = channel.source ? snapshot.find(*channel.source) : nullptr)
            sighting.source_identity = source->identity;
    }
    return sighting;
}

PolledFinding make_finding(const replication::Finding& finding, const replication::Server& server) {
    FindingRow row = row_of(finding);
    // Its facts are in the samples and the diagnosis. A copy would add a tenth to a busy history.
    if (finding.code == replication::fact::ReplicaLagging::code)
        row.facts.clear();
    return {.identity = server.identity,
            .address = server.address,
            .server = server.name,
            .channel = finding.channel,
            .code = std::string(finding.code.name),
            .since = to_millis(finding.since),
            .detail = std::move(row)};
}

Position make_position(const replication::Server& server, Millis time) {
    const auto& status = *server.status;
    Position position{.read_ms = server.last_answer ? to_millis(*server.last_answer) : time,
                      .gtid_executed = executed_gtids(status),
                      .gtid_purged = status.purged.text(),
                      .errant = errant_gtids(server),
                      .binlog_file = status.binlog_end.file,
                      .workers = server.contact == Contact::Connected ? workers_text(server) : ""};
    if (!position.binlog_file.empty())
        position.binlog_position = to_figure(status.binlog_end.offset);
    return position;
}

std::size_t stored_size(const Position& position) {
    constexpr std::size_t numbers = 50;
    return numbers + position.gtid_executed.size() + position.gtid_purged.size() + position.errant.size() +
           position.binlog_file.size() + position.workers.size();
}

void share(SettingsPtr& kept, StoredSettings settings) {
    if (!kept || *kept != settings)
        kept = std::make_shared<const StoredSettings>(std::move(settings));
}

} // namespace

Poll PollMaker::make(const replication::Snapshot& snapshot) {
    const Millis time = to_millis(snapshot.time);
    const Millis interval = std::max<Millis>(to_millis(snapshot.interval), 1);
    const bool follows = previous_ && *previous_ < time && time - *previous_ <= max_wait(interval);
    Poll poll{.time = time, .duration = follows ? time - *previous_ : interval, .after_gap = !follows};
    previous_ = time;

    share(thresholds_, settings_of(snapshot.thresholds));
    poll.thresholds = thresholds_;
    for (const auto& finding : snapshot.findings) {
        if (const auto* server = snapshot.find(finding.server))
            poll.findings.push_back(make_finding(finding, *server));
    }

    const bool with_positions = positions_are_due(poll);
    if (with_positions)
        checkpoint_ = {.time = time, .findings = poll.findings.size()};
    for (const auto& server : snapshot.servers) {
        if (server.alias_of || server.contact == Contact::Connecting)
            continue;
        if (!has_been_polled(server) || server.identity.empty())
            poll.sightings.push_back(make_sighting(server, snapshot));
        if (!has_been_polled(server))
            continue;
        PolledServer& polled = poll.servers.emplace_back(make_polled_server(server, snapshot));
        if (server.identity.empty() || !server.status || !server.status->settings)
            continue;
        if (server.contact == Contact::Connected) {
            share(settings_[server.identity], settings_of(server));
            polled.settings = settings_[server.identity];
            polled.started_ms = to_millis(server.status->settings->started);
        }
        if (with_positions) {
            polled.position = make_position(server, time);
            checkpoint_.bytes += stored_size(*polled.position);
        }
    }
    return poll;
}

/// GTID sets are long, so they get a budget. Ten times as much may be spent when findings come or go.
bool PollMaker::positions_are_due(const Poll& poll) const {
    constexpr Millis wait_per_byte = 4;
    const Millis wait = static_cast<Millis>(checkpoint_.bytes) * wait_per_byte;
    return poll.after_gap ||
           poll.time - checkpoint_.time >= (poll.findings.size() == checkpoint_.findings ? wait : wait / 10);
}

} // namespace relaylens::history
