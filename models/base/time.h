#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>

namespace relaylens {

using Duration = std::chrono::microseconds;
/// A moment on somebody's wall clock.
using WallTime = std::chrono::sys_time<Duration>;

enum class Zone { Local, Utc };

WallTime wall_now();

constexpr double to_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

/// "2027-01-01T14:02:11.004Z"
std::string format_iso(WallTime time);
/// `pattern` is that of strftime.
std::string format_time(WallTime time, Zone zone, const char* pattern = "%F %T %Z");
/// "14 ms", "19.9 s", "3 min 05 s", "2 h 04 min", "9 d 3 h"
std::string format_duration(Duration duration);

/// Reads "100ms", "1.5s", "10 min", "1h30m" or "7d". Throws UsageError.
Duration parse_duration(std::string_view text);
/// Reads ISO 8601 or MySQL's spelling (in `zone` unless it names one), "now", or an age such as "2h".
/// Throws UsageError, also for a local time that a clock change skips or repeats.
WallTime parse_time(std::string_view text, WallTime now, Zone zone = Zone::Local);

/// Returns false if `stop` cut the sleep short.
bool sleep_for(Duration duration, const std::stop_token& stop);

} // namespace relaylens
