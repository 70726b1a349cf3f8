#include "models/report/lag/svg_charts.h"

#include "models/drawing/axis_ticks.h"
#include "models/report/lag/markup.h"
#include "models/report/lag/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace relaylens::report {
namespace {

constexpr std::array<std::string_view, max_chart_lines> line_colors{"#2563c9", "#d9730d", "#1a8f5a",
                                                                    "#9645c2", "#0e96a8", "#c9397d"};

/// Axes, gaps and a legend around lines.
class Plot {
public:
    Plot(history::TimeRange range, int height) : range_(range), bottom_(top + height) {}

    double x(WallTime time) const {
        return left +
               (right - left) *
                   std::clamp(to_seconds(time - range_.from) / to_seconds(range_.to - range_.from), 0.0, 1.0);
    }
    double y(double value) const { return bottom_ - (bottom_ - top) * value / highest_; }

    void shade(const std::vector<history::TimeRange>& gaps) {
        for (const auto& gap : gaps)
            svg_ +=
                fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>)", x(gap.from),
                            top, std::max(x(gap.to) - x(gap.from), 1.0), bottom_ - top, ink::wash);
    }

    /// `number` gives a tick's value as `y` takes it.
    void add_value_axis(const auto& ticks, const auto& number) {
        highest_ = number(ticks.back().value);
        for (const auto& [value, label] : ticks) {
            add_path(fmt::format("M{} {:.1f}H{}", left, y(number(value)), right), ink::rule);
            svg_ += svg_text(left - 8, y(number(value)) + 4, label, ink::muted, R"(text-anchor="end")");
        }
    }

    void add_time_axis(Zone zone) {
        for (const auto& [time, label] : drawing::time_ticks(range_, zone, 8)) {
            add_path(fmt::format("M{:.1f} {}v5", x(time), bottom_), ink::muted);
            svg_ += svg_text(x(time), bottom_ + 19, label, ink::muted, R"(text-anchor="middle")");
        }
    }

    void add_level(double value) {
        add_path(fmt::format("M{} {:.1f}H{}", left, y(value), right), ink::bad, R"(stroke-dasharray="6 4")");
    }

    void add_line(std::string_view name, std::string_view solid, std::string_view dotted = {}) {
        constexpr int column_width = (right - left) / legend_columns;
        const auto color = line_colors.at(lines_);
        const int legend_x = left + lines_ % legend_columns * column_width;
        const int legend_y = legend_top() + lines_ / legend_columns * legend_row;
        add_path(solid, color, R"(stroke-width="1.5" stroke-linejoin="round" stroke-linecap="round")");
        add_path(dotted, color, R"(stroke-width="1.5" stroke-dasharray="2 3")");
        add_path(fmt::format("M{} {}h16", legend_x, legend_y - 4), color, R"(stroke-width="3")");
        svg_ += svg_text(legend_x + 22, legend_y, shortened(name, 32), ink::text);
        ++lines_;
    }

    std::string finish(std::string_view description) const {
        return svg_figure(legend_top() + (lines_ - 1) / legend_columns * legend_row + 8, description, svg_);
    }

private:
    static constexpr int left = 62;
    static constexpr int right = figure_width - 36;
    static constexpr int top = 18;
    static constexpr int legend_columns = 3;
    static constexpr int legend_row = 18;

    int legend_top() const { return bottom_ + 44; }

    void add_path(std::string_view steps, std::string_view color, std::string_view attributes = {}) {
        if (!steps.empty())
            svg_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" {}/>)", steps, color, attributes);
    }

    history::TimeRange range_;
    int bottom_;
    double highest_ = 1;
    int lines_ = 0;
    std::string svg_;
};

/// A point that starts a line gets a stub, so that it shows even if nothing follows it.
std::string path_step(double x, double y, bool joined) {
    return joined ? fmt::format("L{:.1f} {:.1f}", x, y) : fmt::format("M{:.1f} {:.1f}h.5", x, y);
}

} // namespace

std::string lag_figure(const history::Chart& chart, history::TimeRange range, Duration objective, Zone zone) {
    Duration highest = objective;
    for (const auto& line : chart.lags)
        highest = std::max(highest, std::ranges::max(line.points, {}, &history::LagPoint::max).max);

    Plot plot(range, 230);
    plot.shade(chart.gaps);
    plot.add_value_axis(drawing::lag_ticks(highest, 5), to_seconds);
    plot.add_time_axis(zone);
    for (const auto& line : chart.lags) {
        std::string solid;
        std::string dotted;
        const history::LagPoint* previous = nullptr;
        for (const auto& point : line.points) {
            const auto step_to = [&](const history::LagPoint& to, bool joined) {
                return path_step(plot.x(to.time), plot.y(to_seconds(to.max)), joined);
            };
            std::string& path = point.lower_bound ? dotted : solid;
            const bool joined = previous && !point.after_gap;
            if (joined && previous->lower_bound != point.lower_bound)
                path += step_to(*previous, false);
            path += step_to(point, joined);
            previous = &point;
        }
        plot.add_line(replica_name(line.server, line.channel), solid, dotted);
    }
    plot.add_level(to_seconds(objective));
    return plot.finish("Replication lag over time");
}

std::string write_figure(const history::Chart& chart, history::TimeRange range, Zone zone) {
    double highest = 1;
    for (const auto& line : chart.writes)
        highest = std::max(highest, std::ranges::max(line.points, {}, &history::WritePoint::mean).mean);

    Plot plot(range, 100);
    plot.shade(chart.gaps);
    plot.add_value_axis(drawing::count_ticks(highest, 3), std::identity());
    plot.add_time_axis(zone);
    for (const auto& line : chart.writes) {
        std::string path;
        std::optional<WallTime> previous;
        for (const auto& point : line.points) {
            path += path_step(plot.x(point.time), plot.y(point.mean),
                              previous && point.time - *previous <= chart.step * 2);
            previous = point.time;
        }
        plot.add_line(line.server, path);
    }
    return plot.finish("Transactions per second over time");
}

} // namespace relaylens::report
