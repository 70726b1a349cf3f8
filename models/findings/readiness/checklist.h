#pragma once

#include "models/findings/checks.h"
#include "models/findings/readiness/cdc_account.h"

namespace relaylens::readiness {

struct Step {
    enum class State {
        Done,
        Next,
        Later,
        ByHand, ///< Nothing on the servers tells whether it has been done.
    };

    std::string title;
    std::string why;
    /// What remains to be done, each on one server, in order. One that depends on how far the servers have
    /// come has its SQL only while the step is the next.
    std::vector<replication::Check> actions;
    State state = State::Later;
    bool has_marker = false; ///< Its actions share a GTID, which is another at each poll.
};

/// A way to GTID auto-positioning for one topology.
struct Route {
    std::string name;     ///< "online" or "offline"
    std::string topology; ///< The name of its topmost server.
    std::vector<Step> steps;
};

struct Checklist {
    std::vector<replication::Check> lines;
    std::vector<Route> routes;
};

std::string_view name_of(Step::State state);
/// Its actions in order, with neighbours that do the same thing in one group.
std::vector<std::span<const replication::Check>> grouped_actions(const Step& step);

/// Whether Debezium or Airbyte can read each server. `grants` is empty unless the user has named an account.
Checklist cdc_checklist(const replication::Snapshot& snapshot, const CdcGrants& grants = {});
/// Where each server stands on the way to auto-positioning, and the routes that remain.
Checklist gtid_checklist(const replication::Snapshot& snapshot);
/// Carries a step with a marker over from `earlier`, so that what one copies bit by bit fits together.
void keep_markers(std::span<Route> routes, std::span<const Route> earlier);
/// What promoting each replica would mean, and the best candidate for each source.
Checklist failover_checklist(const replication::Snapshot& snapshot);

} // namespace relaylens::readiness
