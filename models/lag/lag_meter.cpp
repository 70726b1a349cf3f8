#include "models/lag/lag_meter.h"

#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

void leave_unknown(Channel& channel, std::string why) {
    channel.lag = channel.hop_lag = channel.receive_lag = {.why_unknown = std::move(why)};
}

/// The longest delay that a transaction meets on its way to `server`.
Duration delay_up_to(const Server& server) {
    Duration longest{};
    for (const auto& channel : server.channels)
        longest = std::max(longest, channel.path_delay);
    return longest;
}

} // namespace

std::vector<CommitTimeLookup> LagMeter::measure(std::span<Server> servers, const Graph& graph, Instant now) {
    std::vector<Server*> sources_first;
    for (auto& server : servers) {
        sources_first.push_back(&server);
        // In a ring nobody comes first, so these are recorded with what they lacked a poll ago.
        if (graph.in_ring(server))
            record(server);
    }
    std::ranges::stable_sort(sources_first, {}, [&](const Server* server) {
        return graph.upstream_of(*server).size() - (graph.in_ring(*server) ? 1 : 0);
    });

    std::vector<CommitTimeLookup> requests;
    for (auto* server : sources_first) {
        measure_server(*server, graph, now, requests);
        record(*server);
    }
    forget(servers, graph);
    return requests;
}

void LagMeter::measure_server(Server& server, const Graph& graph, Instant now,
                              std::vector<CommitTimeLookup>& requests) {
    for (auto& channel : server.channels)
        channel.path_delay = channel.status.configured_delay + delay_up_to(*graph.source_of(channel));
    if (!is_answering(server)) {
        for (auto& channel : server.channels)
            leave_unknown(channel, is_monitored(server) ? "it is out of reach" : "it is not monitored");
        return;
    }

    Unapplied unapplied{CommitWindow::none_before(server.status->sent), gtid::GtidSet()};
    std::string why_unknown;
    // A server that hides whether it replicates passes for an origin only if it takes writes.
    if (server.status->missing_grants.contains(Privilege::ReplicaStatus) && server.status->read_only) {
        unapplied = {};
        why_unknown = "the replica status of " + server.name + " cannot be read";
    }
    for (auto& channel : server.channels) {
        const auto more = measure_channel(memory_, graph, server, channel, now, requests);
        unapplied = {oldest(unapplied.oldest, more.oldest),
                     unapplied.transactions && more.transactions
                         ? std::optional(*unapplied.transactions | *more.transactions)
                         : std::nullopt};
        if (!channel.lag.value)
            why_unknown = "the lag of " + server.name + " is unknown";
    }
    auto& memory = memory_.servers[server.key];
    memory.unapplied = std::move(unapplied);
    memory.why_unknown = std::move(why_unknown);
}

void LagMeter::record(const Server& server) {
    auto& memory = memory_.servers[server.key];
    if (!server.status || memory.recorded == server.status)
        return;
    const auto& status = *server.status;
    memory.previous_binlog_end = memory.recorded ? memory.recorded->binlog_end : LogPosition();
    memory.recorded = server.status;
    memory.transactions = logged_transactions(status);
    memory.log.record(memory.transactions | as_set(status.binlog_end), status.sent, status.received,
                      memory.unapplied.oldest);
}

void LagMeter::forget(std::span<const Server> servers, const Graph& graph) {
    std::erase_if(memory_.servers, [&](const auto& entry) { return !graph.contains(entry.first); });
    std::erase_if(memory_.channels, [&](const auto& entry) { return !graph.contains(entry.first.first); });
    for (const auto& server : servers) {
        // A replica that is out of reach will need its place in the log when it is back.
        const auto is_away = [](const Server* replica) { return replica->status && !is_answering(*replica); };
        if (std::ranges::none_of(graph.replicas_of(server), is_away))
            memory_.servers[server.key].log.forget_unused();
    }
}

void LagMeter::learn(const ChannelId& channel, const CommitTime& time) {
    if (const auto found = memory_.channels.find(channel); found != memory_.channels.end())
        found->second.looked_up = time;
}

} // namespace relaylens::replication
