#pragma once

#include <chrono>
#include <ctime>

namespace relaylens {

/// Unlike steady_clock, it runs on while the machine sleeps.
std::chrono::microseconds time_since_boot();

// std::chrono::current_zone ignores TZ, and takes 4 ms to load its database.
std::tm local_fields(std::chrono::sys_seconds moment);
std::tm utc_fields(std::chrono::sys_seconds moment);
std::chrono::seconds local_utc_offset(std::chrono::sys_seconds moment);

} // namespace relaylens
