#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::report {

/// One figure for each source, with its replicas to the right.
/// A crowd of replicas that are all in sync becomes one box.
std::string topology_figures(const replication::Snapshot& snapshot);

} // namespace relaylens::report
