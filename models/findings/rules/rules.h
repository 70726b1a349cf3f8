#pragma once

#include "models/findings/catalogue.h"
#include "models/topology/health.h"

#include <functional>

// Each rule is a pure function from what one poll shows to the findings that it suspects.
namespace relaylens::replication {

/// Whether the user has muted the finding with that code on that server.
using MuteTest = std::function<bool(const Server&, Code code)>;

/// By replica and source: a GTID under which their binlogs hold different transactions.
using ReusedGtids = std::map<std::pair<ServerKey, ServerKey>, gtid::Gtid>;

struct RuleContext {
    std::span<const Server> servers;
    const Graph& graph;
    LagThresholds thresholds;
    std::span<const Finding> standing; ///< The findings of the last poll.
    MuteTest mutes;                    ///< May be empty.
    ReusedGtids reused{};

    /// A muted finding is still made, but stands in for no other.
    bool is_muted(const Server& server, Code code) const { return mutes && mutes(server, code); }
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

/// Whether a server answers, and can write its logs.
void suspect_contact(const RuleContext& context, PendingFindings& found);
/// A channel's threads, and the binlogs that it needs.
void suspect_channels(const RuleContext& context, PendingFindings& found);
/// Lag, unless something in `found` explains it.
void suspect_lag(const RuleContext& context, PendingFindings& found);
/// Transactions that are errant, lost or skipped.
void suspect_gtids(const RuleContext& context, PendingFindings& found);
/// What linked servers do to each other: duplicate ids, several writers, semi-synchronous waits.
void suspect_clusters(const RuleContext& context, PendingFindings& found);
/// The members of replication groups.
void suspect_groups(const RuleContext& context, PendingFindings& found);

/// All of the above, with one finding for each fault.
PendingFindings suspect(const RuleContext& context);

} // namespace relaylens::replication
