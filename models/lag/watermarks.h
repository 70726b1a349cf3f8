#pragma once

#include "models/gtid/gtid_set.h"
#include "models/lag/commit_window.h"

#include <deque>

namespace relaylens::replication {

/// Which of a transaction's commits is meant, in MySQL's words.
enum class Commit {
    Immediate, ///< On the server whose binlog it is read from.
    Original,  ///< On its origin.
};

/// A transaction whose commit time is known, which narrows the time of its neighbours.
struct Anchor {
    gtid::Gtid gtid;
    CommitWindow time;
};

struct Anchors {
    std::vector<Anchor> known;
    /// Whether a higher number means a later commit. If not, a neighbour suggests a time but proves none.
    bool in_order = true;
};

/// The history of one server's progress, kept as differences so that large sets cost little.
class WatermarkLog {
public:
    /// Adds a poll, for which `lacking` dates the oldest transaction that this server itself lacked.
    /// Progress that went backwards starts the history again.
    void record(gtid::GtidSet progress, Instant sent, Instant received, const CommitWindow& lacking);

    /// When the oldest of `missing` was committed. That must be a part of the last progress.
    /// The watermarks that it takes are kept at the next `forget_unused`.
    CommitWindow locate(const gtid::GtidSet& missing, Commit commit, const Anchors& anchors = {});
    /// The first additions that were certainly committed after `moment`. Empty if there are none.
    gtid::GtidSet first_added_after(Instant moment) const;

    /// Folds together what no replica has asked for since the last call, but for the recent past.
    void forget_unused();

private:
    /// What was committed between two polls.
    struct Watermark {
        gtid::GtidSet added;
        Instant after; ///< When the first was sent.
        Instant by;    ///< When the second was answered.
        /// For a replica that stops here, and so also lacks what this server lacked then.
        CommitWindow original;
    };

    static Watermark merged(const Watermark& older, const Watermark& newer);
    const Watermark& oldest_with(const gtid::GtidSet& missing);
    void coarsen();

    std::deque<Watermark> marks_; ///< The first holds all that came before, at an unknown time.
    gtid::GtidSet progress_;
    Instant last_sent_ = distant_past;
    CommitWindow last_lacking_;
    std::size_t oldest_used_ = SIZE_MAX;
};

/// The transactions of `set` that have this origin.
gtid::GtidSet of_origin(const gtid::GtidSet& set, const gtid::Origin& origin);

} // namespace relaylens::replication
