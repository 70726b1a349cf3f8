#pragma once

#include "models/monitor/server_definition.h"
#include "models/topology/snapshot.h"

#include <functional>

namespace relaylens::monitor {

/// Empty for a server that is only seen, or no longer monitored.
using FindDefinition = std::function<std::optional<ServerDefinition>(replication::ServerKey)>;

} // namespace relaylens::monitor
