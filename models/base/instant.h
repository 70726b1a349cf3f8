#pragma once

#include "models/base/time.h"
#include "models/platform/clock.h"

namespace relaylens {

/// A reading of this machine's own clock, which is never set and runs on while the machine sleeps.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

inline Instant instant_now() {
    return Instant(time_since_boot());
}

} // namespace relaylens
