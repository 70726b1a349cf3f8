#include "models/base/text.h"
#include "models/replication/rules/rules.h"

#include <fmt/format.h>

namespace relaylens::replication {
namespace {

Finding out_of_reach(const Server& server, const Graph& graph) {
    Finding finding{.code = "server-unreachable", .server = server.key, .evidence = {server.problem}};
    if (server.contact == Contact::LoginRefused) {
        finding.summary = fmt::format("We cannot log in to {}.", server.name);
        return finding;
    }
    std::uint64_t receiving = 0;
    std::uint64_t cut_off = 0;
    for (const auto* replica : graph.replicas_of(server)) {
        for (const auto& channel : replica->channels) {
            const auto& status = channel.status;
            if (!is_answering(*replica) || channel.source != server.key || channel.group_applier)
                continue;
            if (status.receiver == ThreadState::Running) {
                ++receiving;
            } else if (status.receiver != ThreadState::Stopped) {
                ++cut_off;
                finding.evidence.push_back(fmt::format("{}: {}", replica->name,
                                                       status.receiver_error.code != 0
                                                           ? status.receiver_error.message
                                                           : status.receiver_activity));
            }
        }
    }
    if (cut_off > 0 && receiving == 0) {
        finding.code = "source-down";
        finding.severity = Severity::Critical;
        finding.summary =
            fmt::format("{} is down: it does not answer, and {} lost it too.", server.name,
                        cut_off == 1 ? "its replica has" : fmt::format("its {} replicas have", cut_off));
    } else if (receiving > 0) {
        finding.summary = fmt::format("{} does not answer, but {} still connected to it.", server.name,
                                      format_count(receiving, "replica") + (receiving == 1 ? " is" : " are"));
    } else {
        finding.summary =
            fmt::format("{} does not answer, and no replica can tell whether it is down.", server.name);
    }
    return finding;
}

} // namespace

void suspect_contact(const Scene& scene, Suspicions& found) {
    for (const auto& server : scene.servers) {
        if (server.contact == Contact::Unreachable || server.contact == Contact::LoginRefused) {
            found.push_back({out_of_reach(server, scene.graph)});
        } else if (is_examined(server) && server.status->missing_grants.contains(Privilege::ReplicaStatus)) {
            found.push_back(
                {{.code = "missing-grant",
                  .server = server.key,
                  .summary = fmt::format("{} may not read the replication status of {}.",
                                         server.status->settings->account, server.name),
                  .evidence = {"Until it may, nothing is known of this server's channels or lag."},
                  .repair_sql = server.status->missing_grants.at(Privilege::ReplicaStatus)}});
        }
    }
}

} // namespace relaylens::replication
