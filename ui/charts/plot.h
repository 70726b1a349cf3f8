#pragma once

#include "models/history/chart.h"
#include "models/topology/snapshot.h"
#include "ui/theme/theme.h"

#include <QString>

#include <algorithm>

namespace relaylens::charts {

struct Line {
    QString name;
    std::size_t color = 0; ///< For theme::series_color.
    bool emphasized = false;
    std::vector<history::LagPoint> points;
    /// Whether a click on one of its points leads anywhere.
    bool clickable = false;
    std::uint32_t id = 0; ///< For whoever made the plot.
    std::string channel;  ///< Likewise.
    Duration delay{};     ///< The lag that is meant to be, and so is no heat.
};

/// Something that happened, as a flag above the lines.
struct Mark {
    WallTime time;
    QString text;
    theme::Tone tone = theme::Tone::Muted;
};

enum class Style { Linear, Logarithmic, HeatMap };

/// All that a lag chart shows.
struct Plot {
    history::TimeRange range;
    Duration step{}; ///< The time that one point stands for.
    std::vector<Line> lines;
    std::vector<history::TimeRange> gaps;
    std::vector<history::WritePoint> writes; ///< Oldest first.
    std::vector<Mark> marks;
    replication::LagThresholds thresholds;
    Style style = Style::Linear;
};

/// A stretch of a line that is drawn without lifting or changing the pen.
struct Stroke {
    bool lower_bound = false;
    std::vector<std::pair<WallTime, Duration>> vertices;
};

/// Each point's highest value, and its lowest too where that dips `visible_spread` below the line.
std::vector<Stroke> strokes_of(const std::vector<history::LagPoint>& points, Duration visible_spread);

/// The point nearest to `time`, unless it is further away than `reach`.
template <typename Point>
const Point* point_near(const std::vector<Point>& points, WallTime time, Duration reach) {
    const auto first = std::ranges::lower_bound(points, time - reach, {}, &Point::time);
    const auto last = std::ranges::upper_bound(points, time + reach, {}, &Point::time);
    const auto nearest = std::ranges::min_element(
        first, last, {}, [&](const Point& point) { return std::chrono::abs(point.time - time); });
    return nearest == last ? nullptr : &*nearest;
}

} // namespace relaylens::charts
