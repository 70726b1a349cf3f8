#pragma once

#include "models/findings/checks.h"
#include "models/findings/rules/finding_tracker.h"

namespace relaylens::readiness {

/// A line for each setting that is worth changing, rule by rule, muted ones too; then one for each
/// monitored server that cannot be read.
std::vector<replication::Check> advice_lines(const replication::Snapshot& snapshot);

/// Gives each snapshot of a monitor its advice, which comes and goes as findings do.
class Adviser {
public:
    void advise(replication::Snapshot& snapshot, Instant now);

private:
    replication::FindingTracker tracker_;
};

} // namespace relaylens::readiness
