#include "ui/charts/plot.h"

namespace relaylens::charts {

std::vector<Stroke> strokes_of(const std::vector<history::LagPoint>& points, Duration visible_spread) {
    std::vector<Stroke> strokes;
    for (const auto& [index, point] : std::views::enumerate(points)) {
        if (strokes.empty() || point.after_gap)
            strokes.push_back({.lower_bound = point.lower_bound});
        else if (point.lower_bound != strokes.back().lower_bound)
            strokes.push_back({point.lower_bound, {strokes.back().vertices.back()}});

        auto& vertices = strokes.back().vertices;
        // On a slope, the line to a neighbour already passes through the lowest value.
        Duration covered = point.max;
        if (!vertices.empty())
            covered = std::min(covered, vertices.back().second);
        if (index + 1 < std::ssize(points) && !points[index + 1].after_gap)
            covered = std::min(covered, points[index + 1].max);
        if (covered - point.min < visible_spread) {
            vertices.emplace_back(point.time, point.max);
            continue;
        }
        // Starting at the nearer end draws a rise as a rise and a fall as a fall.
        const bool falls = !vertices.empty() && vertices.back().second > (point.min + point.max) / 2;
        vertices.emplace_back(point.time, falls ? point.max : point.min);
        vertices.emplace_back(point.time, falls ? point.min : point.max);
    }
    return strokes;
}

} // namespace relaylens::charts
