#pragma once

#include "models/findings/checks.h"

namespace relaylens::report {

/// The findings that are not muted, then what is known of each server and channel that has none.
std::vector<replication::Check> health_checks(const replication::Snapshot& snapshot);

} // namespace relaylens::report
