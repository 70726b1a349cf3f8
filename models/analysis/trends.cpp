#include "models/analysis/trends.h"

#include "models/topology/progress.h"

#include <utility>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

constexpr Duration writes_count_for = 30s;
constexpr Duration slope_span = 10s;
/// The first two polls are a moment apart, in which even a busy server may commit nothing.
constexpr Duration min_rate_span = 500ms;

/// A number that rises whenever the server commits a transaction of its own.
std::uint64_t own_progress(const ServerStatus& status) {
    std::uint64_t progress = status.uuid ? status.executed.of_server(*status.uuid).count() : 0;
    for (const auto& last : status.mariadb_state.gtids())
        progress += last.server_id == status.server_id ? last.sequence : 0;
    return progress;
}

std::optional<double> commit_rate(const ServerStatus& earlier, const ServerStatus& later) {
    const auto before = executed_transactions(earlier).count();
    const auto after = executed_transactions(later).count();
    if (earlier.uuid != later.uuid || !has_gtids(later) || after < before)
        return std::nullopt;
    return static_cast<double>(after - before) / to_seconds(later.sent - earlier.sent);
}

/// A binlog is kept for the retention time from its last write, which no transaction in it is later than.
std::optional<Duration> expiry(const Channel& channel, const Server& source) {
    const auto age = channel.receive_lag.value ? channel.receive_lag.value : channel.receive_lag.at_least;
    if (!is_answering(source) || !source.status->settings->binlog_retention || age <= 0s ||
        !traits_of(channel.kind).reads_binlog)
        return std::nullopt;
    return std::max(Duration(), *source.status->settings->binlog_retention - *age);
}

} // namespace

void Trends::update(std::span<Server> servers, const Graph& graph, Instant now) {
    const auto is_gone = [&](ServerKey key) { return !graph.contains(key) || !is_answering(graph.at(key)); };
    std::erase_if(servers_, [&](const auto& entry) { return is_gone(entry.first); });
    std::erase_if(channels_, [&](const auto& entry) { return is_gone(entry.first.first); });
    for (auto& server : servers) {
        if (!is_answering(server))
            continue;
        follow_writes(servers_[server.key], server, now);
        for (auto& channel : server.channels) {
            auto& memory = channels_[{server.key, channel.status.name}];
            const auto& source = *graph.source_of(channel);
            follow_lag(memory, channel, now);
            follow_receiver(memory, channel, source, server.status->sent);
            channel.binlogs_expire_in = expiry(channel, source);
        }
    }
}

void Trends::follow_writes(ServerMemory& memory, Server& server, Instant now) {
    const auto& status = *server.status;
    if (memory.last && memory.last != server.status && memory.last->uuid == status.uuid) {
        if (own_progress(status) > own_progress(*memory.last))
            memory.wrote_before = std::exchange(memory.wrote, now);
        // What it wrote before a switchover does not make it a second writer.
        if ((status.read_only && !memory.last->read_only) ||
            status.channels.size() > memory.last->channels.size())
            memory.wrote = memory.wrote_before = std::nullopt;
    }
    memory.last = server.status;
    if (!memory.counted || status.sent - memory.counted->sent >= min_rate_span) {
        const auto before = std::exchange(memory.counted, server.status);
        memory.rate = before ? commit_rate(*before, status) : std::nullopt;
    }
    server.transactions_per_second = memory.rate;
    server.takes_writes = memory.wrote_before > now - writes_count_for;
}

void Trends::follow_lag(ChannelMemory& memory, Channel& channel, Instant now) {
    auto& lags = memory.lags;
    if (!channel.lag.value || *channel.lag.value - channel.path_delay < 1s) {
        lags.clear();
        return;
    }
    lags.emplace_back(now, *channel.lag.value - channel.path_delay);
    while (lags.size() > 2 && lags[1].first < now - slope_span)
        lags.pop_front();
    const auto span = now - lags.front().first;
    if (span < 2s)
        return;
    const double gain_per_second = to_seconds(lags.front().second - lags.back().second) / to_seconds(span);
    channel.catches_up_in = gain_per_second < 0.02
                                ? Duration::max()
                                : std::chrono::duration_cast<Duration>(lags.back().second / gain_per_second);
}

void Trends::follow_receiver(ChannelMemory& memory, Channel& channel, const Server& source, Instant polled) {
    const auto& status = channel.status;
    // GTIDs alone would count what the receiver drops, and positions alone what the source skips.
    const bool more_to_send =
        is_answering(source) && (channel.not_received > 0U || channel.receive_lag.at_least > 0s) &&
        (source.status->binlog_end.file.empty() || status.received < source.status->binlog_end);
    const bool listening = status.receiver == ThreadState::Running && traits_of(channel.kind).reads_binlog &&
                           !status.receiver_activity.contains("relay log space");
    if (!more_to_send || !listening) {
        memory.starved_since.reset();
    } else if (!memory.starved_since || memory.received != status.received) {
        memory.was_fed = memory.starved_since.has_value();
        memory.starved_since = polled;
    }
    memory.received = status.received;
    // A receiver that is behind, but has moved since the last poll, is not silent.
    if (memory.starved_since && !(memory.was_fed && polled == memory.starved_since))
        channel.starved_for = polled - *memory.starved_since;
}

} // namespace relaylens::replication
