#pragma once

#include "app/demo/link.h"
#include "app/demo/sandbox.h"

namespace relaylens::demo {

/// The demo's servers, replicating with GTIDs:
///
///     orders-1 ─┬─ (link) ─ orders-2 ── reports
///               └────────── orders-3
class Topology {
public:
    explicit Topology(const std::stop_token& stop);

    /// The source first.
    std::span<Server* const> servers() const { return servers_; }
    const Server& source() const { return *servers_[0]; }
    const Server& linked_replica() const { return *servers_[1]; }
    const Server& direct_replica() const { return *servers_[2]; }
    const Server& chained_replica() const { return *servers_[3]; }
    Link& link() { return link_; }

private:
    Sandbox sandbox_;
    std::vector<Server*> servers_;
    Link link_;
};

} // namespace relaylens::demo
