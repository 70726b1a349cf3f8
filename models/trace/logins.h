#pragma once

#include "models/mysql/connection_options.h"
#include "models/topology/snapshot.h"

#include <functional>

namespace relaylens::trace {

/// Empty for a server that is not monitored.
using Logins = std::function<std::optional<mysql::ConnectionOptions>(replication::ServerKey)>;

} // namespace relaylens::trace
