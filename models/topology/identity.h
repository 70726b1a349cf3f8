#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::replication {

/// Gives each server that has answered its identity, and tells aliases from clones.
void identify(std::span<Server> servers);

/// Whether that is where we dial the server, or where it says that it is.
bool is_at(const Server& server, std::string_view host, std::uint16_t port);

} // namespace relaylens::replication
