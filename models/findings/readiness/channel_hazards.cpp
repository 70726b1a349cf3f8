#include "models/findings/readiness/channel_hazards.h"

#include "models/topology/progress.h"

#include <algorithm>
#include <fmt/format.h>

namespace relaylens::readiness {

std::string relay_log_hazard(const Subject& subject) {
    const auto& channel = subject.channel->status;
    const auto& kept = subject.source()->status->settings->binlogs;
    const bool only_copy = !kept.empty() && channel.applied < channel.received &&
                           !channel.applied.file.empty() &&
                           channel.applied < replication::LogPosition{kept.front().name, 0};
    return only_copy
               ? "The change would discard its relay log, and the source has purged some of that. Let it "
                 "apply the relay log first."
               : "";
}

std::string auto_position_hazard(const Subject& subject) {
    const auto* source = subject.source();
    if (!source)
        return "Check it together with its source, to learn whether the switch is safe.";
    const auto& theirs = *source->status;
    if (!share_gtid_kind(theirs, subject.status))
        return "MySQL and MariaDB cannot position by each other's GTIDs.";
    if (auto hazard = relay_log_hazard(subject); !hazard.empty())
        return hazard;
    if (has_gtid_domains(subject.status)) {
        const auto domain = value_of(*theirs.settings, "gtid_domain_id");
        for (const auto& other : subject.server.channels) {
            const auto* second = Subject{subject.server, subject.graph, &other}.source();
            if (second && second != source && value_of(*second->status->settings, "gtid_domain_id") == domain)
                return fmt::format("{} and {} need different values of gtid_domain_id first.", source->name,
                                   second->name);
        }
        const bool lacks_domain = std::ranges::any_of(theirs.mariadb_logged.gtids(), [&](const auto& last) {
            return subject.status.mariadb_replicated.sequence_in(last.domain) == 0;
        });
        return lacks_domain
                   ? "Its gtid_slave_pos lacks a domain of the source, which it would fetch from the "
                     "start. Let it apply a transaction of each domain first."
                   : "";
    }
    // A copy that was made without its GTIDs has the data of transactions that it does not list.
    const auto missing = theirs.executed - subject.status.executed;
    const bool unlisted = std::ranges::any_of(missing.entries(), [&](const auto& entry) {
        const auto has = subject.status.executed.intervals_of(entry.origin);
        return has.empty() ? subject.channel->status.applied >= theirs.binlog_end
                           : entry.intervals.front().first < has.front().first;
    });
    return unlisted || !(missing & theirs.purged).empty()
               ? "Its gtid_executed lacks old transactions of the source, which it would ask for again. If "
                 "it has their data, add them to its gtid_purged first."
               : "";
}

} // namespace relaylens::readiness
