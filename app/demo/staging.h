#pragma once

#include "app/demo/incident.h"
#include "app/demo/topology.h"

namespace relaylens::demo {

/// Ends an incident. It is harmless if the user has repaired things by hand.
using Cure = std::function<void()>;

/// Causes incidents on the servers. Different ones may be caused and cured side by side.
class Staging {
public:
    explicit Staging(Topology& topology) : topology_(topology) {}

    /// Blocks until the incident is under way. One that ends by itself has no cure.
    Cure cause(Incident incident);

private:
    Cure commit_huge_transaction();
    Cure lock_items();
    Cure stall_link();
    Cure write_errant_coupon(const std::string& code);
    Cure collide_on_coupon(const std::string& code);
    /// Returns the GTIDs that this adds to the chained replica's own.
    std::string write_on_chained_replica(std::string_view sql);

    Topology& topology_;
    std::atomic<unsigned> coupons_issued_ = 0;
    std::mutex replica_writes_;
};

} // namespace relaylens::demo
