#pragma once

#include "models/gtid/gtid_set.h"
#include "models/lag/commit_window.h"

#include <deque>

namespace relaylens::replication {

/// What a server committed between two polls.
struct Watermark {
    gtid::GtidSet added;
    CommitWindow here; ///< When it was committed on this server.
    CommitWindow
        at_origin; ///< When the oldest transaction lacked by a replica that stops here was first committed.
};

/// A transaction whose commit time is known, which narrows the time of its neighbours.
struct Anchor {
    gtid::Gtid gtid;
    Instant earliest;
    Instant latest;
};

/// When the oldest of `missing` was committed, given that `mark` holds it and spans `window`.
CommitWindow locate(const gtid::GtidSet& missing, const Watermark& mark, const CommitWindow& window,
                    std::span<const Anchor> anchors);

/// The history of one server's progress, kept as differences so that large sets cost little.
class WatermarkLog {
public:
    /// Adds a poll, for which `lacking` dates the oldest transaction that this server itself lacked.
    /// Progress that went backwards starts the history again.
    void record(gtid::GtidSet progress, Instant sent, Instant received, const CommitWindow& lacking);

    /// The oldest watermark holding any of `missing`, which must be a part of the last progress.
    /// Null if `missing` is empty. It is kept at the next `forget_unused`.
    const Watermark* oldest_with(const gtid::GtidSet& missing);

    /// Folds together what no replica has asked for since the last call, but for the recent past.
    void forget_unused();

    std::size_t size() const { return marks_.size(); }

private:
    void coarsen();

    std::deque<Watermark> marks_; ///< The first holds all that came before, at an unknown time.
    gtid::GtidSet progress_;
    Instant last_sent_;
    CommitWindow last_lacking_;
    std::size_t oldest_used_ = SIZE_MAX;
};

} // namespace relaylens::replication
