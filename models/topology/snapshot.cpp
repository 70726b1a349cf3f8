#include "models/topology/snapshot.h"

#include <algorithm>

namespace relaylens::replication {

const Server* Snapshot::find(ServerKey key) const {
    const auto found = std::ranges::find(servers, key, &Server::key);
    return found == servers.end() ? nullptr : &*found;
}

} // namespace relaylens::replication
