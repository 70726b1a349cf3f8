#pragma once

#include "models/topology/health.h"

#include <functional>

// Each rule is a pure function from what one poll shows to the findings that it suspects.
namespace relaylens::replication {

/// Whether the user has muted the finding with that code on that server.
using MuteTest = std::function<bool(const Server&, const std::string& code)>;

struct RuleContext {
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
struct PendingFinding {
    Finding finding;
    /// How long it must last, for a state that healthy servers pass through.
    Duration patience{};
    /// What must stay the same meanwhile.
    std::string subject;
};

using PendingFindings = std::vector<PendingFinding>;

/// server-unreachable, source-down, commits-stalled, relay-log-full, missing-grant
void suspect_contact(const RuleContext& context, PendingFindings& found);
/// receiver-*, applier-*, binlogs-*, and the duplicates that a receiver's error names
void suspect_channels(const RuleContext& context, PendingFindings& found);
/// replica-lagging, unless something in `found` explains the lag
void suspect_lag(const RuleContext& context, PendingFindings& found);
/// errant-transactions, source-lost-transactions, gtid-gap
void suspect_gtids(const RuleContext& context, PendingFindings& found);
/// duplicate-server-*, multiple-writers, semisync-degraded
void suspect_clusters(const RuleContext& context, PendingFindings& found);
/// group-member-offline, group-no-quorum
void suspect_groups(const RuleContext& context, PendingFindings& found);

/// All of the above, with one suspicion for each fault.
PendingFindings suspect(const RuleContext& context);

} // namespace relaylens::replication
