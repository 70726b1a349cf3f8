#include "models/history/poll.h"

#include "models/replication/wording.h"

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

    State& state = series.state;
    state.health = name_of(channel.health);
    state.receiver = name_of(status.receiver);
    state.applier = name_of(status.applier);
    state.receiver_errno = error_number(status.receiver_error);
    state.applier_errno = error_number(status.applier_error);
    if (!channel.group_applier)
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
    PolledSeries common{.state = {.address = server.address}};
    if (server.contact == Contact::Connected) {
        common.state.contact = "connected";
        if (server.transactions_per_second)
            common.sample.writes_per_minute = std::llround(*server.transactions_per_second * 60);
        polled.channels_known =
            !server.status || !server.status->missing_grants.contains(replication::Privilege::ReplicaStatus);
    } else {
        common.state.contact = server.contact == Contact::LoginRefused ? "refused" : "unreachable";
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

} // namespace

Poll make_poll(const replication::Snapshot& snapshot, std::optional<Millis> previous) {
    constexpr Millis slack = 1000; // for a busy machine
    const Millis time = to_millis(snapshot.time);
    const Millis interval = std::max<Millis>(to_millis(snapshot.interval), 1);
    const bool follows = previous && *previous < time && time - *previous <= 2 * interval + slack;

    Poll poll{.time = time, .duration = follows ? time - *previous : interval, .after_gap = !follows};
    for (const auto& server : snapshot.servers) {
        if (has_been_polled(server) && !server.alias_of)
            poll.servers.push_back(make_polled_server(server, snapshot));
    }
    return poll;
}

} // namespace relaylens::history
