#pragma once

#include "models/dialect/repair/repair_sql.h"

// The SQL of a finding or a diagnosis is our own and has no row values, so it is stored as it is.
namespace relaylens::history {

/// Empty for one that was stored with ? in place of its literals, as in older histories.
inline std::string runnable_repair(const std::string& stored) {
    const bool masked = (stored.contains('?') || stored.ends_with("…")) && !stored.contains('\'');
    return masked ? "" : stored;
}

/// A window that follows the history must not offer the old KILL for a moment longer.
inline bool outdates_kill(std::string_view stored, std::string_view now) {
    return stored != now && (replication::is_kill_sql(stored) || replication::is_kill_sql(now));
}

} // namespace relaylens::history
