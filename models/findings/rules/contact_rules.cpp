#include "models/base/text.h"
#include "models/findings/rules/rules.h"
#include "models/topology/error_text.h"

#include <fmt/format.h>

namespace relaylens::replication {
namespace {

Finding out_of_reach(const Server& server, const Graph& graph) {
    Finding finding{.code = "server-unreachable", .server = server.key, .evidence = {server.problem}};
    if (server.contact == Contact::LoginRefused) {
        finding.summary = fmt::format("We cannot log in to {}.", server.name);
        return finding;
    }
    if (server.obstacle != Obstacle::None) {
        finding.summary = fmt::format("{} is up, but cannot be polled.", server.name);
        return finding;
    }
    std::uint64_t receiving = 0;
    std::uint64_t cut_off = 0;
    for (const auto* replica : graph.replicas_of(server)) {
        for (const auto& channel : replica->channels) {
            const auto& status = channel.status;
            if (!is_answering(*replica) || channel.source != server.key ||
                !traits_of(channel.kind).reads_binlog)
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

PendingFinding commits_stalled(const Server& server) {
    // A large transaction holds the lock while it is copied to the binlog.
    constexpr Duration min_stall = std::chrono::seconds(4);
    const auto waited = is_answering(server) ? server.status->binlog_stalled_for : std::nullopt;
    return {
        {.code = "commits-stalled",
         .severity = Severity::Critical,
         .server = server.key,
         .summary = fmt::format("{} answers, but cannot write its binlog, so commits wait.", server.name),
         .evidence = {waited ? fmt::format("The lock that every commit needs has been held for at least {}.",
                                           format_duration(*waited))
                             : "Its replication status does not answer either.",
                      "Most often the binlog's disk is full. Free some space there, without deleting "
                      "binlogs by hand. The server tries again within a minute.",
                      "A very large transaction does the same until it is written, and so can a wait for a "
                      "semi-synchronous replica."}},
        waited.value_or(min_stall) < min_stall ? min_stall : Duration()};
}

Finding relay_log_full(const Server& server) {
    return {
        .code = "relay-log-full",
        .severity = Severity::Critical,
        .server = server.key,
        .summary =
            fmt::format("{} answers, but cannot write its relay log, so it receives nothing.", server.name),
        .evidence = {"Its receiver waits for the relay log's disk. Free some space there, without deleting "
                     "relay logs by hand. The server tries again within a minute.",
                     "Until then, do not ask for its replica status: that would wait too."}};
}

} // namespace

void suspect_contact(const RuleContext& context, PendingFindings& found) {
    for (const auto& server : context.servers) {
        if (is_examined(server) && server.status->binlog_stalled_for)
            found.push_back(commits_stalled(server));
        if (server.obstacle == Obstacle::BinlogStalled) {
            found.push_back(commits_stalled(server));
        } else if (server.obstacle == Obstacle::Busy && server.error_code == relay_log_write_error) {
            found.push_back({relay_log_full(server)});
        } else if (server.contact == Contact::Unreachable || server.contact == Contact::LoginRefused) {
            found.push_back({out_of_reach(server, context.graph)});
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
