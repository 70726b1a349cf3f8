#include "models/findings/rules/rules.h"

#include <algorithm>
#include <set>

namespace relaylens::replication {

bool RuleContext::is_muted(const Finding& finding) const {
    return is_muted(graph.at(finding.server), finding.code);
}

PendingFindings suspect(const RuleContext& context) {
    PendingFindings found;
    suspect_contact(context, found);
    suspect_groups(context, found);
    suspect_clusters(context, found);
    suspect_channels(context, found);
    suspect_gtids(context, found);
    suspect_lag(context, found);

    std::set<ServerKey> offline_members;
    for (const auto& pending : found) {
        if (pending.finding.code == fact::GroupMemberOffline::code && !context.is_muted(pending.finding))
            offline_members.insert(pending.finding.server);
    }
    std::set<std::tuple<Code, ServerKey, std::string>> reported;
    std::erase_if(found, [&](const PendingFinding& pending) {
        const auto& finding = pending.finding;
        return (finding.code == fact::ServerUnreachable::code && offline_members.contains(finding.server)) ||
               !reported.emplace(finding.code, finding.server, finding.channel).second;
    });
    return found;
}

} // namespace relaylens::replication
