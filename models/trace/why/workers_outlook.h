#pragma once

#include "models/trace/why/answer.h"

namespace relaylens::trace {

/// What parallel workers could gain on a stretch of the source's binlog.
struct WorkersOutlook {
    static constexpr unsigned max_workers = 64;

    std::vector<double> speed_ups; ///< For 1 to `max_workers`.
    unsigned workers = 1;          ///< That the replica has.
    std::string sentence;
    std::string workers_state; ///< "4 workers: 1 applying, 3 idle"
    std::string basis;         ///< What was read, and how far the figures hold.
    bool is_bound = true;      ///< False on MariaDB, whose optimistic mode can do better.
    WallTime from, to;         ///< The commit times of the stretch.
};

/// Where the backlog begins in the binlog of the channel's source. Empty if there is none.
std::string backlog_start(const Inquiry& inquiry, const Answer& answer);

/// Reads from `start`, a place in the binlog of the channel's source, or else that source's latest
/// transactions. It blocks, and throws Cancelled or an Error.
WorkersOutlook workers_outlook(const Inquiry& inquiry, const std::string& start, const std::stop_token& stop);

} // namespace relaylens::trace
