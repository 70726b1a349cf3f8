#include "models/findings/rules/rules.h"
#include "models/topology/error_text.h"

namespace relaylens::replication {
namespace {

Finding out_of_reach(const Server& server, const Graph& graph) {
    using enum fact::ServerUnreachable::How;
    if (server.contact == Contact::LoginRefused)
        return finding_on(server, fact::ServerUnreachable{LoginRefused, server.problem});
    if (server.obstacle != Obstacle::None)
        return finding_on(server, fact::ServerUnreachable{CannotBePolled, server.problem});
    fact::ServerUnreachable silent{Silent, server.problem};
    for (const auto* replica : graph.replicas_of(server)) {
        for (const auto& channel : replica->channels) {
            const auto& status = channel.status;
            if (!is_answering(*replica) || channel.source != server.key ||
                !traits_of(channel.kind).reads_binlog)
                continue;
            if (status.receiver == ThreadState::Running)
                ++silent.connected_replicas;
            else if (status.receiver != ThreadState::Stopped)
                silent.cut_off.emplace_back(replica->name, receiver_fault(status).message);
        }
    }
    if (!silent.cut_off.empty() && silent.connected_replicas == 0)
        return finding_on(server, fact::SourceDown{server.problem, std::move(silent.cut_off)});
    return finding_on(server, std::move(silent));
}

PendingFinding commits_stalled(const Server& server) {
    // A large transaction holds the lock while it is copied to the binlog.
    constexpr Duration min_stall = std::chrono::seconds(4);
    const auto waited = is_answering(server) ? server.status->binlog_stalled_for : std::nullopt;
    return {finding_on(server, fact::CommitsStalled{waited}),
            waited.value_or(min_stall) < min_stall ? min_stall : Duration()};
}

} // namespace

void suspect_contact(const RuleContext& context, PendingFindings& found) {
    for (const auto& server : context.servers) {
        if (is_examined(server) && server.status->binlog_stalled_for)
            found.push_back(commits_stalled(server));
        if (server.obstacle == Obstacle::BinlogStalled) {
            found.push_back(commits_stalled(server));
        } else if (server.obstacle == Obstacle::Busy && server.error_code == relay_log_write_error) {
            found.push_back({finding_on(server, fact::RelayLogFull())});
        } else if (server.contact == Contact::Unreachable || server.contact == Contact::LoginRefused) {
            found.push_back({out_of_reach(server, context.graph)});
        } else if (is_examined(server) && server.status->missing_grants.contains(Privilege::ReplicaStatus)) {
            found.push_back(
                {finding_on(server, fact::MissingGrant{server.status->settings->account},
                            {step::Sql{server.status->missing_grants.at(Privilege::ReplicaStatus)}})});
        }
    }
}

} // namespace relaylens::replication
