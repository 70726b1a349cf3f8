#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/findings/rules/rules.h"
#include "models/topology/progress.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
        if (same_id != server && is_answering(*server))
            found.push_back(
                {{.code = "duplicate-server-id",
                  .severity = Severity::Critical,
                  .server = server->key,
                  .summary = fmt::format("{} and {} both have server_id {}.", server->name, same_id->name,
                                         server->server_id),
                  .evidence = {"A replica silently drops every transaction that carries its own id."},
                  .repair_sql = change_server_id_sql(*server->status, ++free_id)}});
        const auto* same_uuid =
            server->uuid ? by_uuid.try_emplace(*server->uuid, server).first->second : server;
        if (same_uuid != server && is_answering(*server))
            found.push_back({{.code = "duplicate-server-uuid",
                              .severity = Severity::Critical,
                              .server = server->key,
                              .summary = fmt::format("{} and {} both have server_uuid {}.", server->name,
                                                     same_uuid->name, server->uuid->text()),
                              .evidence = {"One is a copy of the other's data folder. Stop the copy, delete "
                                           "its auto.cnf and start it again."}}});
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
        std::vector<std::string_view> others;
        bool reported_elsewhere = false;
        for (const auto* above : graph.upstream_of(*server)) {
            if (above == server ||
                !(above->takes_writes ||
                  (is_answering(*above) && above->channels.empty() && !above->status->read_only)))
                continue;
            others.push_back(above->name);
            reported_elsewhere |= graph.feeds(*server, *above) && above->key > server->key &&
                                  !context.is_muted(*above, "multiple-writers");
        }
        if (others.empty() || reported_elsewhere)
            continue;
        found.push_back(
            {{.code = "multiple-writers",
              .server = server->key,
              .summary =
                  fmt::format("{} takes writes as well as {}.", server->name, fmt::join(others, " and ")),
              .evidence = {"Writes to the same rows can leave the servers with different data and no error."},
              .repair_sql =
                  fmt::format("-- On the server that should take no writes:\nSET GLOBAL {}read_only = ON;",
                              server->status->settings->dialect.has_super_read_only ? "super_" : "")}});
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
    if (!relied_on)
        return;
    found.push_back(
        {{.code = "semisync-degraded",
          .server = server.key,
          .summary =
              semisync->active
                  ? fmt::format(
                        "{} has too few semi-synchronous replicas, so commits will wait for the timeout.",
                        server.name)
                  : fmt::format("{} has fallen back to asynchronous replication.", server.name),
          .evidence = {
              fmt::format("It waits for {} and has {}.", format_count(wanted, "replica"), semisync->replicas),
              "It recovers by itself once enough replicas have caught up."}}});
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
