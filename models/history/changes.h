#pragma once

#include "models/history/chart.h"
#include "models/history/poll.h"

namespace SQLite {
class Database;
}

// What happened within a range, other than lag.
namespace relaylens::history {

/// One finding from beginning to end. Gaps in the recording do not split it.
struct FindingSpan {
    std::string identity; ///< Empty if the server had never answered.
    std::string server;
    std::string channel;

    WallTime first; ///< The first poll that had it, which may be before the range.
    WallTime last;
    bool open = false;            ///< The newest poll still has it.
    replication::Finding finding; ///< As it last was at its worst severity, before the range's end.
};

struct SettingChange {
    WallTime time;        ///< When it was noticed.
    std::string identity; ///< Empty, as is `server`, for the monitor's own thresholds.
    std::string server;
    SettingKey key;
    std::optional<std::string> before; ///< Empty for a new channel.
    std::optional<std::string> after;  ///< Empty for a channel that was removed.
};

struct Restart {
    WallTime time;    ///< When it was noticed.
    WallTime started; ///< By the server's clock.
    std::string identity;
    std::string server;
};

/// Each list is oldest first.
struct Changes {
    std::vector<FindingSpan> findings; ///< Warnings and worse.
    std::vector<SettingChange> settings;
    std::vector<Restart> restarts;
};

Changes read_changes(SQLite::Database& database, TimeRange range, std::int64_t max_findings);

} // namespace relaylens::history
