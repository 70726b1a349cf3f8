#pragma once

#include "models/binlog/gtid_event.h"

namespace relaylens::binlog {

inline WallTime header_time(const Event& event) {
    return WallTime(std::chrono::seconds(event.timestamp()));
}

/// Of the transaction that begins with `first`. Only MySQL 8.0 and later log the commit, in `gtid`.
inline WallTime transaction_time(const Event& first, const GtidEvent& gtid) {
    return gtid.commit_time != WallTime() ? gtid.commit_time : header_time(first);
}

} // namespace relaylens::binlog
