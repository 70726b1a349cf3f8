#pragma once

#include "models/findings/readiness/checklist.h"
#include "models/findings/readiness/rule.h"

namespace relaylens::readiness {

/// The routes that have steps left, the online one first. `servers` are those of one topology that can be
/// read, sources before their replicas. If `held`, something else has to be mended first and no step is next.
std::vector<Route> gtid_routes(const Graph::Servers& servers, const Graph& graph, bool held);

} // namespace relaylens::readiness
