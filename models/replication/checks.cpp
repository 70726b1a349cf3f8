#include "models/replication/checks.h"

#include "models/replication/graph.h"
#include "models/replication/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace relaylens::replication {
namespace {

Check lag_check(const Server& replica, const Channel& channel) {
    const auto name = channel_name(replica, channel);
    if (!channel.lag.value)
        return {"replica-lagging", replica.address, CheckResult::Unknown,
                fmt::format("The lag of {} is unknown, because {}.", name, channel.lag.why_unknown)};
    return {"replica-lagging", replica.address, CheckResult::Pass,
            fmt::format("{} is {} behind.", name, describe(channel.lag))};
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
        std::ranges::contains(snapshot.servers, Obstacle::BinlogStalled, &Server::obstacle);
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
        if (!is_monitored(server) || server.alias_of ||
            std::ranges::contains(snapshot.findings, server.key, &Finding::server))
            continue;
        if (!is_answering(server))
            checks.push_back({"server-unreachable", server.address, CheckResult::Unknown,
                              server.name + " has not answered yet."});
        else if (server.channels.empty())
            checks.push_back(
                {"server-unreachable", server.address, CheckResult::Pass, server.name + " answers."});
        else
            std::ranges::transform(server.channels, std::back_inserter(checks),
                                   [&](const Channel& channel) { return lag_check(server, channel); });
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
