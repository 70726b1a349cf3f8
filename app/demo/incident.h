#pragma once

#include <array>
#include <string>
#include <string_view>

namespace relaylens::demo {

enum class Incident { HugeTransaction, ReplicaLock, StalledLink, ErrantWrite, DuplicateKey };

struct IncidentDescription {
    Incident id;
    std::string_view title;
    std::string_view explanation;
    /// There is nothing to heal: the replicas catch up when they have applied it.
    bool ends_by_itself = false;
};

/// In the order of the enumeration, which is that of the menu.
constexpr std::array<IncidentDescription, 5> incidents{{
    {Incident::HugeTransaction, "Huge transaction",
     "orders-1 commits 500,000 rows at once, and every replica falls behind.", true},
    {Incident::ReplicaLock, "Lock on a replica",
     "A session on orders-3 locks shop.items, and the applier waits."},
    {Incident::StalledLink, "Stalled link",
     "The network to orders-2 goes silent, while its status claims no lag."},
    {Incident::ErrantWrite, "Errant write", "A row is written on reports that no other server has."},
    {Incident::DuplicateKey, "Duplicate key",
     "reports already has a key that orders-1 then inserts, and stops."},
}};

enum class Phase { Idle, Staging, Active, Healing };

struct IncidentStatus {
    Phase phase = Phase::Idle;
    std::string failure; ///< Why the last attempt to stage or heal it failed, if it did.

    bool operator==(const IncidentStatus&) const = default;
};

} // namespace relaylens::demo
