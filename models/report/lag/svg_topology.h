#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::report {

/// One figure for each set of linked servers, laid out as in the window.
/// A crowd of replicas that are all in sync becomes one box.
std::string topology_figures(const replication::Snapshot& snapshot);

} // namespace relaylens::report
