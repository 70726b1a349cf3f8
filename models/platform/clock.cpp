#include "models/platform/clock.h"

namespace relaylens {

std::chrono::microseconds time_since_boot() {
    timespec now{};
    ::clock_gettime(CLOCK_BOOTTIME, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::microseconds(now.tv_nsec / 1000);
}

std::tm local_fields(std::chrono::sys_seconds moment) {
    const std::time_t seconds = moment.time_since_epoch().count();
    std::tm fields{};
    ::localtime_r(&seconds, &fields);
    return fields;
}

std::tm utc_fields(std::chrono::sys_seconds moment) {
    const std::time_t seconds = moment.time_since_epoch().count();
    std::tm fields{};
    ::gmtime_r(&seconds, &fields);
    fields.tm_zone = "UTC";
    return fields;
}

std::chrono::seconds local_utc_offset(std::chrono::sys_seconds moment) {
    return std::chrono::seconds(local_fields(moment).tm_gmtoff);
}

} // namespace relaylens
