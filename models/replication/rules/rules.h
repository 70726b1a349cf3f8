#pragma once

#include "models/replication/health.h"

#include <functional>

// Each rule is a pure function from what one poll shows to the findings that it suspects.
namespace relaylens::replication {

/// Whether the user has muted the finding with that code on that server.
using MuteTest = std::function<bool(const Server&, const std::string& code)>;

struct Scene {
    std::span<const Server> servers;
    const Graph& graph;
    LagThresholds thresholds;
    std::span<const Finding> standing; ///< The findings of the last poll.
    MuteTest mutes;                    ///< May be empty.

    /// A muted finding is still made, but stands in for no other.
    bool is_muted(const Server& server, const std::string& code) const {
        return mutes && mutes(server, code);
    }
    bool is_muted(const Finding& finding) const;
};

/// A finding, once further polls confirm it.
struct Suspicion {
    Finding finding;
    /// How long it must last, for a state that healthy servers pass through.
    Duration patience{};
    /// What must stay the same meanwhile.
    std::string subject;
};

using Suspicions = std::vector<Suspicion>;

/// server-unreachable, source-down, commits-stalled, relay-log-full, missing-grant
void suspect_contact(const Scene& scene, Suspicions& found);
/// receiver-*, applier-*, binlogs-*, and the duplicates that a receiver's error names
void suspect_channels(const Scene& scene, Suspicions& found);
/// replica-lagging, unless something in `found` explains the lag
void suspect_lag(const Scene& scene, Suspicions& found);
/// errant-transactions, source-lost-transactions, gtid-gap
void suspect_gtids(const Scene& scene, Suspicions& found);
/// duplicate-server-*, multiple-writers, semisync-degraded
void suspect_clusters(const Scene& scene, Suspicions& found);
/// group-member-offline, group-no-quorum
void suspect_groups(const Scene& scene, Suspicions& found);

/// All of the above, with one suspicion for each fault.
Suspicions suspect(const Scene& scene);

} // namespace relaylens::replication
