#pragma once

#include "models/base/time.h"

#include <vector>

namespace relaylens::history {

struct TimeRange {
    WallTime from;
    WallTime to; ///< Not included.

    bool operator==(const TimeRange&) const = default;
};

/// What one stored row stands for, finest first. Days only make long charts quick: they expire with the
/// hours.
enum class Resolution { Sample, Minute, Hour, Day };

struct ChartQuery {
    TimeRange range;
    std::size_t buckets = 1000;       ///< At most this many points per line.
    std::vector<std::string> servers; ///< Identities. Empty for all.
};

/// The lag within one bucket. A bucket in which it was never known has no point.
struct LagPoint {
    WallTime time; ///< Of the highest value; the start of its minute or hour if that came from a roll-up.
    Duration min{};
    Duration max{};
    bool lower_bound = false; ///< The lag was `max` or more.
    bool after_gap = false;   ///< No line may join this point to the one before.
};

struct LagLine {
    std::string identity; ///< As in replication::Server.
    std::string server;   ///< Its latest name.
    std::string channel;
    std::vector<LagPoint> points; ///< Oldest first, never empty.
};

/// Transactions per second within one bucket.
struct WritePoint {
    WallTime time;
    double mean = 0;
    double max = 0;
};

struct WriteLine {
    std::string identity;
    std::string server;
    bool source = false; ///< It replicated from nothing at some time in the range.
    std::vector<WritePoint> points;
};

struct Chart {
    std::vector<LagLine> lags;     ///< One per replica channel.
    std::vector<WriteLine> writes; ///< One per server.
    /// Where nothing was recorded, between the first and the last thing that was.
    std::vector<TimeRange> gaps;
    /// The time that one point stands for: a bucket, or more where the stored rows are further apart.
    Duration step{};
};

} // namespace relaylens::history
