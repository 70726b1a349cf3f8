#include "models/replication/rules/rules.h"

#include <algorithm>
#include <set>

namespace relaylens::replication {

bool Scene::is_muted(const Finding& finding) const {
    return is_muted(graph.at(finding.server), finding.code);
}

Suspicions suspect(const Scene& scene) {
    Suspicions found;
    suspect_contact(scene, found);
    suspect_groups(scene, found);
    suspect_clusters(scene, found);
    suspect_channels(scene, found);
    suspect_gtids(scene, found);
    suspect_lag(scene, found);

    std::set<ServerKey> offline_members;
    for (const auto& suspicion : found) {
        if (suspicion.finding.code == "group-member-offline" && !scene.is_muted(suspicion.finding))
            offline_members.insert(suspicion.finding.server);
    }
    std::set<std::tuple<std::string, ServerKey, std::string>> reported;
    std::erase_if(found, [&](const Suspicion& suspicion) {
        const auto& finding = suspicion.finding;
        return (finding.code == "server-unreachable" && offline_members.contains(finding.server)) ||
               !reported.emplace(finding.code, finding.server, finding.channel).second;
    });
    return found;
}

} // namespace relaylens::replication
