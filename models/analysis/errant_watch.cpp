#include "models/analysis/errant_watch.h"

#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

constexpr Duration still_growing = std::chrono::seconds(30);

/// By default MariaDB does not log what it replicates, so a promoted replica has that only as a position.
bool has_got(const ServerStatus& source, const gtid::MariadbGtid& gtid) {
    return has_logged(source, gtid) || (!source.settings->log_replica_updates && has_applied(source, gtid));
}

} // namespace

void ErrantWatch::update(std::span<Server> servers, const Graph& graph, Instant now) {
    std::erase_if(memory_, [&](const auto& entry) { return !graph.contains(entry.first); });
    for (auto& server : servers) {
        if (!is_answering(server) || server.channels.empty()) {
            memory_.erase(server.key);
            continue;
        }
        std::vector<ServerKey> sources;
        sources.reserve(server.channels.size());
        for (const auto& channel : server.channels)
            sources.push_back(*channel.source);
        auto& memory = memory_[server.key];
        if (memory.sources != sources)
            memory = {.held = server.status, .sources = std::move(sources)};
        if (graph.in_ring(server))
            follow_ring(memory, server, graph);
        judge(memory, server, graph, now);
        server.errant = memory.errant;
        server.lost_by_source = memory.lost_by_source;
        server.mariadb_errant = memory.mariadb_errant;
        server.errant_grows = memory.grew > now - still_growing;
    }
}

void ErrantWatch::follow_ring(Memory& memory, const Server& member, const Graph& graph) {
    if (!memory.going_round || member.status->binlog_end < memory.going_round->binlog_end)
        memory.going_round = member.status;
    const auto& sent = *memory.going_round;
    // The members of a group hand on only the group's transactions, and need not wait for anything.
    auto lacked = member.group && member.uuid ? sent.executed.of_server(*member.uuid) : sent.executed;
    for (const auto* next : graph.replicas_of(member)) {
        for (const auto& channel : next->channels) {
            if (channel.source != member.key || !traits_of(channel.kind).reads_binlog ||
                !graph.feeds(*next, member))
                continue;
            if (!is_answering(*next) || !has_gtids(*next->status) || sent.binlog_end.file.empty() ||
                channel.status.applied < sent.binlog_end)
                return;
            lacked = lacked - next->status->executed - next->status->owned;
        }
    }
    memory.left_behind = std::move(lacked);
    memory.going_round = member.status;
}

void ErrantWatch::judge(Memory& memory, const Server& replica, const Graph& graph, Instant now) {
    const auto& held = *memory.held;
    std::vector<const ServerStatus*> witnesses;
    for (const auto key : memory.sources) {
        const auto& source = graph.at(key);
        if (is_answering(source) && source.status->sent < held.received)
            return;
        if (is_answering(source) && share_gtid_kind(*source.status, held) && has_gtids(*source.status))
            witnesses.push_back(source.status.get());
        else if (source.status && !is_answering(source))
            return; // the last verdict stands until it is back
    }
    if (witnesses.empty())
        return;

    auto errant = held.executed;
    for (const auto* source : witnesses)
        errant = errant - source->executed - source->owned;
    gtid::GtidSet lost;
    for (const auto* source : witnesses)
        lost = source->uuid ? lost | errant.of_server(*source->uuid) : lost;
    errant = errant - lost;
    // A group's members commit its transactions in no fixed order.
    if (replica.group)
        errant = errant - errant.of_server(*replica.group);
    // Anything but its own may have come from the source that we cannot ask.
    if (witnesses.size() < memory.sources.size() && held.uuid)
        errant = errant.of_server(*held.uuid);
    const bool in_ring = graph.in_ring(replica);
    if (in_ring)
        errant = errant & memory.left_behind;

    // MariaDB keeps only the last GTID of a domain, which in a ring says nothing of earlier ones.
    std::vector<gtid::MariadbGtid> mariadb_errant;
    std::ranges::copy_if(
        held.mariadb_state.gtids(), std::back_inserter(mariadb_errant), [&](const auto& last) {
            return !in_ring && last.server_id == held.server_id &&
                   std::ranges::none_of(witnesses,
                                        [&](const ServerStatus* source) { return has_got(*source, last); });
        });

    const bool had_some = !memory.errant.empty() || !memory.mariadb_errant.empty();
    const bool has_more = !memory.errant.contains(errant) ||
                          (!mariadb_errant.empty() && mariadb_errant != memory.mariadb_errant);
    if (had_some && has_more)
        memory.grew = now;
    memory.errant = std::move(errant);
    memory.lost_by_source = std::move(lost);
    memory.mariadb_errant = std::move(mariadb_errant);
    memory.held = replica.status;
}

} // namespace relaylens::replication
