#pragma once

#include "models/history/lag_rollup.h"
#include "models/history/tiers.h"

namespace relaylens::history {

/// The time of one poll, minute or hour that has rows.
struct Moment {
    Resolution resolution = Resolution::Sample;
    Millis time = 0;
    Millis duration = 0;    ///< What a poll stands for; the length of a minute or hour.
    bool after_gap = false; ///< Of a poll.
};

/// Reduces rows, oldest first, to a point per bucket. A row no newer than the last of its line is ignored.
class ChartBuilder {
public:
    explicit ChartBuilder(const ChartQuery& query);

    Millis bucket_width() const { return width_; }

    /// Where a series' rows go.
    struct Target {
        std::optional<std::size_t> lag_line;
        std::size_t write_line = 0;
    };
    Target target(const std::string& identity, const std::string& name,
                  const std::optional<std::string>& channel);

    void add(const Moment& moment, Target target, const LagRollup& summary);
    /// Notes that something was recorded for `covered` of this moment.
    void add_recorded(const Moment& moment, Millis covered);
    /// Adds a poll that is not in the file, if the query asks for it.
    void add(const Poll& poll);

    Chart finish() &&;

private:
    /// Tells whether a row joins on to the one before.
    class Continuity {
    public:
        bool has_passed(const Moment& moment) const { return last_ >= moment.time; }
        /// The gap before `moment`, if there is one worth drawing.
        std::optional<TimeRange> advance(const Moment& moment, Millis covered, Millis bucket_width);

    private:
        std::optional<Millis> last_;
        Millis end_ = 0;
        Millis uncovered_ = 0; ///< Within the last row.
    };

    struct LagTrack {
        LagLine line;
        Continuity continuity;
        Millis bucket_end = 0;
    };

    struct WriteTrack {
        WriteLine line;
        std::optional<Millis> last;
        Millis bucket_end = 0;
        double weight = 0; ///< Of the last point.
    };

    void add_lag(LagTrack& track, const Moment& moment, const LagRollup& summary) const;
    void add_writes(WriteTrack& track, const Moment& moment, const LagRollup& summary) const;
    Millis end_of_bucket(Millis time) const;

    std::vector<std::string> wanted_;
    Millis from_;
    Millis to_;
    Millis width_;
    Millis origin_;
    Millis step_;

    std::vector<LagTrack> lags_;
    std::vector<WriteTrack> writes_;
    std::map<std::pair<std::string, std::string>, std::size_t> lag_lines_;
    std::map<std::string, std::size_t> write_lines_;
    Continuity recorded_;
    std::vector<TimeRange> gaps_;
};

} // namespace relaylens::history
