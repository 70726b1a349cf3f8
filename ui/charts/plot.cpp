#include "ui/charts/plot.h"

namespace relaylens::charts {

std::vector<Stroke> strokes_of(const std::vector<history::LagPoint>& points, Duration visible_spread) {
    std::vector<Stroke> strokes;
    for (const auto& point : points) {
        if (strokes.empty() || point.after_gap)
            strokes.push_back({.lower_bound = point.lower_bound});
        else if (point.lower_bound != strokes.back().lower_bound)
            strokes.push_back({point.lower_bound, {strokes.back().vertices.back()}});

        auto& vertices = strokes.back().vertices;
        if (point.max - point.min < visible_spread) {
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
