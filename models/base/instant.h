#pragma once

#include "models/base/time.h"

#include <ctime>

namespace relaylens {

/// A reading of this machine's own clock, which is never set and runs on while the machine sleeps.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

inline Instant instant_now() {
    timespec now{};
    ::clock_gettime(CLOCK_BOOTTIME, &now);
    return Instant(std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1000));
}

} // namespace relaylens
