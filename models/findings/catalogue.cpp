#include "models/findings/catalogue.h"

#include "models/topology/wording.h"

#include <boost/mp11/algorithm.hpp>

#include <mutex>
#include <set>

namespace relaylens::replication {

Code code_named(std::string_view name) {
    std::optional<Code> found;
    boost::mp11::mp_for_each<Fact>([&]<typename AFact>(const AFact&) {
        if constexpr (requires { AFact::code; })
            found = AFact::code.name == name ? AFact::code : found;
    });
    if (found)
        return *found;
    static std::mutex mutex;
    static std::set<std::string, std::less<>> others;
    const std::scoped_lock lock(mutex);
    return {*others.emplace(name).first};
}

Finding finding_on(const Server& server, const Channel* channel, Code code, Fact fact, RepairSteps repair) {
    return {.code = code,
            .severity = code.severity,
            .server = server.key,
            .channel = channel ? channel->status.name : "",
            .details = std::make_shared<const FindingDetails>(
                channel ? channel_name(server, *channel) : server.name, std::move(fact),
                Repair{std::move(repair), server.status})};
}

Finding lagging_finding(const Server& replica, const Channel& channel) {
    const auto& diagnosis = channel.diagnosis;
    auto finding = finding_on(replica, channel,
                              fact::ReplicaLagging{channel.lag,
                                                   channel.not_applied,
                                                   channel.not_received,
                                                   channel.path_delay,
                                                   {channel.status.applier_activity},
                                                   diagnosis},
                              diagnosis ? diagnosis->repair.steps : RepairSteps());
    finding.gtids = diagnosis && names_gtid(*diagnosis) ? diagnosis->transaction : channel.oldest_missing;
    if (diagnosis)
        finding.tables = diagnosis->tables;
    return finding;
}

const Diagnosis* diagnosis_in(const Finding& finding) {
    const auto* lagging = std::get_if<fact::ReplicaLagging>(&finding.details->fact);
    return lagging ? lagging->diagnosis.get() : nullptr;
}

} // namespace relaylens::replication
