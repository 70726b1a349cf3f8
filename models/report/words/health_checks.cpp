#include "models/report/words/health_checks.h"

#include "models/report/words/words.h"
#include "models/topology/graph.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::report {

using namespace replication;

namespace {

Check lag_check(const Server& replica, const Channel& channel) {
    const auto name = channel_name(replica, channel);
    const auto& filters = channel.status.filters;
    if (!channel.lag.value)
        return {fact::ReplicaLagging::code, replica.address, CheckResult::Unknown,
                fmt::format("The lag of {} is unknown, because {}.", name, channel.lag.why_unknown)};
    return {fact::ReplicaLagging::code, replica.address, CheckResult::Pass,
            fmt::format("{} is {} behind{}.", name, describe(channel.lag),
                        filters.empty() ? "" : ", but filters what it applies: " + filters)};
}

std::vector<Check> server_checks(const Server& server) {
    if (!is_answering(server))
        return {{fact::ServerUnreachable::code, server.address, CheckResult::Unknown,
                 server.name + (server.contact == Contact::Connecting ? " has not answered yet."
                                                                      : " does not answer.")}};
    if (server.channels.empty() && server.health == Health::Source)
        return {
            {fact::ServerUnreachable::code, server.address, CheckResult::Pass, server.name + " answers."}};
    if (server.channels.empty())
        return {{fact::ReplicaLagging::code, server.address, CheckResult::Unknown,
                 fmt::format("Whether {} is behind is unknown, because no replication shows on it.",
                             server.name)}};
    std::vector<Check> checks;
    checks.reserve(server.channels.size());
    for (const auto& channel : server.channels)
        checks.push_back(lag_check(server, channel));
    return checks;
}

} // namespace

std::vector<Check> health_checks(const Snapshot& snapshot) {
    const bool reached_any =
        std::ranges::any_of(snapshot.servers, is_answering) ||
        std::ranges::contains(snapshot.servers, Obstacle::BinlogStalled, &Server::obstacle) ||
        std::ranges::contains(snapshot.findings, fact::RelayLogFull::code, &Finding::code);
    std::vector<Check> checks;
    for (const auto& finding : snapshot.findings) {
        const auto& server = *snapshot.find(finding.server);
        // With no server to ask, the fault may as well be on our side.
        if (!finding.muted || !reached_any)
            checks.push_back(
                {finding.code, server.address.empty() ? server.name : server.address,
                 reached_any ? result_of(finding) : CheckResult::Unknown,
                 finding.code == fact::ServerUnreachable::code ? server.problem : words_of(finding).summary,
                 finding.details->repair});
    }
    for (const auto& server : snapshot.servers) {
        const bool is_listed = std::ranges::any_of(snapshot.findings, [&](const Finding& finding) {
            return finding.server == server.key && (!finding.muted || !reached_any);
        });
        if (is_monitored(server) && !server.alias_of && !is_listed)
            checks.append_range(server_checks(server));
    }
    return checks;
}

} // namespace relaylens::report
