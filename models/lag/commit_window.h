#pragma once

#include "models/base/instant.h"

#include <algorithm>

namespace relaylens::replication {

// Far from the limits of the type, so that sums and differences cannot overflow.
constexpr Instant distant_past{-Duration::max() / 4};
constexpr Instant distant_future{Duration::max() / 4};

/// When the oldest transaction that somebody lacks was committed, on our clock.
struct CommitWindow {
    Instant earliest = distant_past;
    Instant likely = distant_future;
    Instant latest = distant_future;

    /// Nothing is lacking of what had been committed by then.
    static CommitWindow none_before(Instant moment) { return {moment, distant_future, distant_future}; }
    static CommitWindow between(Instant earliest, Instant latest) {
        return {earliest, earliest + (latest - earliest) / 2, latest};
    }

    /// Whether a transaction is known to be lacking.
    bool has_commit() const { return latest < distant_future; }

    friend bool overlap(const CommitWindow& left, const CommitWindow& right) {
        return left.earliest < right.latest && right.earliest < left.latest;
    }

    /// For somebody who lacks both.
    friend CommitWindow oldest(const CommitWindow& left, const CommitWindow& right) {
        return {std::min(left.earliest, right.earliest), std::min(left.likely, right.likely),
                std::min(left.latest, right.latest)};
    }
};

} // namespace relaylens::replication
