#include "models/findings/errant_target.h"

#include <algorithm>

namespace relaylens::replication {

ErrantTarget errant_target(const Server& replica, std::span<const Server* const> upstream) {
    using enum aim::EqualiseGtids::Place;
    const auto top = std::ranges::find_if(upstream, [](const Server* above) {
        return above->channels.empty() || (above->group && above->status && !above->status->read_only);
    });
    if (top != upstream.end())
        return {*top, TopmostSource};
    // A ring has no top. The replica would skip, and so not pass on, what came to it from any but the next.
    const auto next = std::ranges::find_if(upstream, [&](const Server* above) {
        return std::ranges::contains(above->channels, replica.key, &Channel::source);
    });
    if (next != upstream.end())
        return {*next, NextInRing};
    return {upstream.empty() ? &replica : upstream.back(), RingAbove};
}

} // namespace relaylens::replication
