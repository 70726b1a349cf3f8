#include "models/findings/checks.h"

#include "models/topology/graph.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace relaylens::replication {
namespace {

Check lag_check(const Server& replica, const Channel& channel) {
    const auto name = channel_name(replica, channel);
    const auto& filters = channel.status.filters;
    if (!channel.lag.value)
        return {"replica-lagging", replica.address, CheckResult::Unknown,
                fmt::format("The lag of {} is unknown, because {}.", name, channel.lag.why_unknown)};
    return {"replica-lagging", replica.address, CheckResult::Pass,
            fmt::format("{} is {} behind{}.", name, describe(channel.lag),
                        filters.empty() ? "" : ", but filters what it applies: " + filters)};
}

std::vector<Check> server_checks(const Server& server) {
    if (!is_answering(server))
        return {{"server-unreachable", server.address, CheckResult::Unknown,
                 server.name + (server.contact == Contact::Connecting ? " has not answered yet."
                                                                      : " does not answer.")}};
    if (server.channels.empty() && server.health == Health::Source)
        return {{"server-unreachable", server.address, CheckResult::Pass, server.name + " answers."}};
    if (server.channels.empty())
        return {{"replica-lagging", server.address, CheckResult::Unknown,
                 fmt::format("Whether {} is behind is unknown, because no replication shows on it.",
                             server.name)}};
    std::vector<Check> checks;
    checks.reserve(server.channels.size());
    for (const auto& channel : server.channels)
        checks.push_back(lag_check(server, channel));
    return checks;
}

} // namespace

std::string_view name_of(CheckResult result) {
    return std::array{"pass", "unknown", "warn", "fail"}[std::to_underlying(result)];
}

CheckResult result_of(const Finding& finding) {
    return std::array{CheckResult::Pass, CheckResult::Warn,
                      CheckResult::Fail}[std::to_underlying(finding.severity)];
}

std::vector<Check> health_checks(const Snapshot& snapshot) {
    const bool reached_any =
        std::ranges::any_of(snapshot.servers, is_answering) ||
        std::ranges::contains(snapshot.servers, Obstacle::BinlogStalled, &Server::obstacle) ||
        std::ranges::contains(snapshot.findings, "relay-log-full", &Finding::code);
    std::vector<Check> checks;
    for (const auto& finding : snapshot.findings) {
        const auto& server = *snapshot.find(finding.server);
        // With no server to ask, the fault may as well be on our side.
        if (!finding.muted || !reached_any)
            checks.push_back({finding.code, server.address.empty() ? server.name : server.address,
                              reached_any ? result_of(finding) : CheckResult::Unknown,
                              finding.code == "server-unreachable" ? server.problem : finding.summary,
                              finding.repair_sql});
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

CheckResult verdict(std::span<const Check> checks) {
    auto worst = CheckResult::Pass;
    for (const auto& check : checks)
        worst = std::max(worst, check.result);
    return worst;
}

} // namespace relaylens::replication
