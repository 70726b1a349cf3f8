#include "models/findings/readiness/advice.h"

#include "models/findings/readiness/rule.h"

#include <algorithm>
#include <set>

namespace relaylens::readiness {
namespace {

bool is_premature(const Rule& rule, const ServerSettings& settings) {
    if (rule.needs == Rule::Needs::Gtids)
        return settings.dialect.gtids == replication::GtidKind::Uuid && settings.gtid_mode != "ON";
    return rule.needs == Rule::Needs::Binlog && !settings.log_bin;
}

std::vector<Check> unmet_lines(std::span<const Server> servers, const Graph& graph) {
    std::vector<const Server*> readable;
    for (const auto& server : servers) {
        if (is_examined(server) && !unread(server))
            readable.push_back(&server);
    }
    std::vector<Check> lines;
    for (const auto rules : {replica_rules(), binlog_rules()}) {
        for (const auto& rule : rules) {
            for (const auto* server : readable) {
                if (!is_premature(rule, *server->status->settings))
                    apply_rule(rule, *server, graph, CheckResult::Warn, lines, Passing::Omitted);
            }
        }
    }
    return lines;
}

replication::Finding as_finding(Check line) {
    return {.code = line.code,
            .severity = replication::Severity::Advice,
            .server = line.key,
            .channel = std::move(line.channel),
            .details = std::make_shared<const replication::FindingDetails>(
                std::move(line.name), fact::UnmetSetting{std::move(line.summary), std::move(line.why)},
                std::move(line.repair))};
}

} // namespace

std::vector<Check> advice_lines(const Snapshot& snapshot) {
    std::set<std::pair<replication::ServerKey, Code>> muted;
    for (const auto& finding : snapshot.advice) {
        if (finding.muted)
            muted.emplace(finding.server, finding.code);
    }
    auto lines = unmet_lines(snapshot.servers, Graph(snapshot.servers));
    for (auto& line : lines)
        line.muted = muted.contains({line.key, line.code});
    for (const auto& server : snapshot.servers) {
        if (auto line = is_monitored(server) && !server.alias_of ? unread(server) : std::nullopt)
            lines.push_back(std::move(*line));
    }
    return lines;
}

void Adviser::advise(Snapshot& snapshot, Instant now) {
    const Graph graph(snapshot.servers);
    replication::PendingFindings pending_findings;
    for (auto& line : unmet_lines(snapshot.servers, graph))
        pending_findings.push_back({as_finding(std::move(line))});
    tracker_.update(std::move(pending_findings), graph, snapshot.time, now);
    snapshot.advice = tracker_.findings();
    snapshot.settled = snapshot.settled && !tracker_.awaits_confirmation();
}

} // namespace relaylens::readiness
