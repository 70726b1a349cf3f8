#pragma once

#include "tests/support/capture/binlogs.h"

#include <set>

namespace relaylens::bench {

/// One log of the server, from a reset or failover to the next.
struct Era {
    /// Has a hard link to each of its files, made before the server could delete it.
    std::filesystem::path archive;
    std::set<std::string> purged;
    /// The capture had caught up when it ended. If not, its last transactions may be missing.
    bool settled = false;
};

struct Tally {
    std::size_t logged = 0, captured = 0, gaps = 0, in_gaps = 0, cut_off = 0;
};

/// Adds to `tally`. Throws Error unless `copy` has the transactions of `era` once each and in order, with a
/// marked gap exactly where some are missing, all of them from purged files.
void judge(const demo::Server& server, const Era& era, const log::LogCopy& copy, Tally& tally);

} // namespace relaylens::bench
