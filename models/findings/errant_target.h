#pragma once

#include "models/findings/repair.h"

#include <span>

namespace relaylens::replication {

struct ErrantTarget {
    const Server* server = nullptr;
    aim::EqualiseGtids::Place place{};
};

/// Where to commit empty transactions for what is errant on `replica`, so that they reach all the others.
/// `upstream` is nearest first.
ErrantTarget errant_target(const Server& replica, std::span<const Server* const> upstream);

} // namespace relaylens::replication
