#pragma once

#include "models/base/instant.h"

namespace relaylens::replication {

// Far from the limits of the type, so that sums and differences cannot overflow.
constexpr Instant distant_past{-Duration::max() / 4};
constexpr Instant distant_future{Duration::max() / 4};

/// What a bound rests on. docs/lag.md has the error of each.
enum class Basis { Nothing, Watermark, CommitTimestamp, EventTime, SecondsBehind, RelayLog };

struct Bound {
    Instant at;
    Basis basis = Basis::Nothing;

    friend bool operator<(const Bound& left, const Bound& right) { return left.at < right.at; }
};

/// Where the evidence points, which may be more than it proves.
struct Estimate {
    Instant from = distant_past;
    Instant likely = distant_future;
    Instant to = distant_future;
};

/// When the oldest transaction that a replica lacks was committed, on our clock. That only ever moves
/// forward, so whatever a poll reads proves `latest` for the poll's start and `earliest` for its end.
struct CommitWindow {
    Bound earliest{distant_past};
    Bound latest{distant_future};
    Estimate estimate;

    /// Nothing is lacking of what had been committed by then.
    static CommitWindow none_before(Instant moment);
    static CommitWindow between(Instant earliest, Instant latest, Basis basis);

    /// Whether a transaction seems to be lacking.
    bool has_commit() const { return estimate.to < distant_future; }

    CommitWindow without_earliest() const { return {{distant_past}, latest, estimate}; }
    CommitWindow without_latest() const { return {earliest, {distant_future}, estimate}; }
    CommitWindow without_bounds() const { return {.estimate = estimate}; }
    CommitWindow only_earliest() const { return {.earliest = earliest}; }
    CommitWindow only_latest() const { return {.latest = latest}; }
};

/// For a replica that lacks both.
CommitWindow oldest(const CommitWindow& left, const CommitWindow& right);
/// From two views of the same commit: the closer bounds, and the finer estimate that those allow.
CommitWindow narrowed(const CommitWindow& left, const CommitWindow& right);

} // namespace relaylens::replication
