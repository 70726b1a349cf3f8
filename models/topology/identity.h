#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::replication {

/// Gives each server that has answered its identity, and tells aliases from clones.
void identify(std::span<Server> servers);

/// Whether two host names are the same for all we know without DNS.
bool same_host(std::string_view left, std::string_view right);

} // namespace relaylens::replication
