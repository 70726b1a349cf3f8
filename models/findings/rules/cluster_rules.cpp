#include "models/findings/rules/rules.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace relaylens::replication {
namespace {

using Servers = Graph::Servers;

void suspect_duplicates(const Servers& cluster, const Graph& graph, PendingFindings& found) {
    // Of two namesakes, the one further down is the one to change.
    auto from_top = cluster;
    std::ranges::stable_sort(from_top, {},
                             [&](const Server* server) { return graph.upstream_of(*server).size(); });
    auto free_id = std::ranges::max(cluster | std::views::transform(&Server::server_id));
    std::map<std::uint32_t, const Server*> by_id;
    std::map<gtid::Uuid, const Server*> by_uuid;
    for (const auto* server : from_top) {
        // An old poll may be of a server that has since been replaced, and a mere claim may be of an alias.
        if (!is_answering(*server) &&
            (server->contact != Contact::Seen || !server->uuid || !server->channels.empty()))
            continue;
        const auto* same_id = by_id.try_emplace(server->server_id, server).first->second;
        if (same_id != server && is_answering(*server)) {
            const step::Sql change{
                fmt::format("SET GLOBAL server_id = {}; -- also in its option file", ++free_id)};
            found.push_back({finding_on(
                *server, fact::DuplicateServerId{{same_id->name, std::to_string(server->server_id)}},
                while_stopped(server->status->channels, Threads::Both, {change}, FailedThreads::Restarted))});
        }
        const auto* same_uuid =
            server->uuid ? by_uuid.try_emplace(*server->uuid, server).first->second : server;
        if (same_uuid != server && is_answering(*server))
            found.push_back(
                {finding_on(*server, fact::DuplicateServerUuid{{same_uuid->name, server->uuid->text()}})});
    }
}

void suspect_writers(const Servers& cluster, const RuleContext& context, PendingFindings& found) {
    const auto& graph = context.graph;
    for (const auto* server : cluster) {
        // What merges several sources is meant to have several writers above it.
        if (!server->takes_writes || server->channels.size() != 1 || server->group)
            continue;
        // It may give GTIDs of its own to the anonymous transactions that it replicates.
        if (const auto& source = graph.source_of(server->channels.front())->status;
            source && server->uuid && !has_gtids(*source))
            continue;
        std::vector<std::string> others;
        bool reported_elsewhere = false;
        for (const auto* above : graph.upstream_of(*server)) {
            if (above == server ||
                !(above->takes_writes ||
                  (is_answering(*above) && above->channels.empty() && !above->status->read_only)))
                continue;
            others.push_back(above->name);
            reported_elsewhere |= graph.feeds(*server, *above) && above->key > server->key &&
                                  !context.is_muted(*above, fact::MultipleWriters::code);
        }
        if (others.empty() || reported_elsewhere)
            continue;
        const auto* variable =
            server->status->settings->dialect.has_super_read_only ? "super_read_only" : "read_only";
        found.push_back({finding_on(
            *server, fact::MultipleWriters{std::move(others)},
            {step::Remark{"On the server that should take no writes:"}, step::SetVariable{variable, "ON"}})});
    }
}

void suspect_semisync(const Server& server, const Graph& graph, PendingFindings& found) {
    const auto& semisync = server.status->semisync_source;
    const auto wanted = server.status->settings->semisync_wanted_replicas;
    if (!semisync || (semisync->active && semisync->replicas >= wanted))
        return;
    // Replicas often have it enabled only to be ready for a failover.
    const bool relied_on =
        server.channels.empty() || std::ranges::any_of(graph.replicas_of(server), [](const Server* replica) {
            return replica->status && replica->status->semisync_replica;
        });
    if (relied_on)
        found.push_back(
            {finding_on(server, fact::SemisyncDegraded{!semisync->active, wanted, semisync->replicas})});
}

} // namespace

void suspect_clusters(const RuleContext& context, PendingFindings& found) {
    for (const auto& cluster : context.graph.clusters()) {
        suspect_duplicates(cluster, context.graph, found);
        suspect_writers(cluster, context, found);
        for (const auto* server : cluster) {
            if (is_answering(*server))
                suspect_semisync(*server, context.graph, found);
        }
    }
}

} // namespace relaylens::replication
