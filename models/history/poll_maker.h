#pragma once

#include "models/history/poll.h"

namespace relaylens::history {

/// Turns one monitor's snapshots, in order, into polls. It notices sleep and changes of the clock.
class PollMaker {
public:
    Poll make(const replication::Snapshot& snapshot);

private:
    bool positions_are_due(const Poll& poll) const;

    /// The last poll that had positions.
    struct Checkpoint {
        Millis time = 0;
        std::size_t bytes = 0;
        std::size_t findings = 0;
    };

    std::optional<Millis> previous_;
    Checkpoint checkpoint_;
    SettingsPtr thresholds_;
    std::map<std::string, SettingsPtr> settings_; ///< By identity.
};

} // namespace relaylens::history
