#include "models/findings/readiness/advice.h"

#include "models/findings/readiness/rule.h"

#include <algorithm>
#include <set>

namespace relaylens::readiness {
namespace {

/// One fault gives one piece of advice: these wait until the server has a binlog, or GTIDs.
bool is_premature(const Rule& rule, const ServerSettings& settings) {
    if (rule.code == "auto-position")
        return settings.dialect.gtids == replication::GtidKind::Uuid && settings.gtid_mode != "ON";
    return !settings.log_bin && (rule.code.starts_with("binlog-") || rule.code == "log-replica-updates");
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
    replication::Finding finding{.code = std::move(line.code),
                                 .severity = replication::Severity::Advice,
                                 .server = line.key,
                                 .channel = std::move(line.channel),
                                 .summary = std::move(line.summary),
                                 .repair_sql = std::move(line.repair_sql)};
    finding.evidence.push_back(std::move(line.why));
    if (!line.my_cnf.empty())
        finding.evidence.push_back((line.needs_restart ? "In my.cnf, then restart:\n" : "Also in my.cnf:\n") +
                                   line.my_cnf);
    return finding;
}

} // namespace

std::vector<Check> advice_lines(const Snapshot& snapshot) {
    std::set<std::pair<replication::ServerKey, std::string_view>> muted;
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
