#include "models/report/lag/svg_charts.h"

#include "models/base/text.h"
#include "models/report/lag/markup.h"
#include "models/report/lag/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace relaylens::report {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::string_view, max_chart_lines> line_colors{"#2563c9", "#d9730d", "#1a8f5a",
                                                                    "#9645c2", "#0e96a8", "#c9397d"};

/// 1, 2 or 5 times a power of ten.
double round_number_from(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

Duration round_duration_from(Duration least) {
    constexpr std::array<Duration, 16> steps{10s,   15s, 30s, 1min, 2min, 5min, 10min, 15min,
                                             30min, 1h,  2h,  3h,   6h,   12h,  24h,   48h};
    if (least > 5s && least <= steps.back())
        return *std::ranges::lower_bound(steps, least);
    const Duration unit = least <= 5s ? Duration(1ms) : 24h;
    return unit * std::llround(round_number_from(std::max(to_seconds(least) / to_seconds(unit), 1.0)));
}

std::string axis_label(Duration value, Duration step) {
    for (const auto& [unit, name] : {std::pair<Duration, const char*>{24h, "d"}, {1h, "h"}, {1min, "min"}}) {
        if (step >= unit)
            return fmt::format("{} {}", value / unit, name);
    }
    return fmt::format("{} s", to_seconds(value));
}

Duration offset_from_utc(WallTime time, Zone zone) {
    const std::string offset = format_time(time, zone, "%z");
    const int digits = parse_number<int>(offset.substr(1)).value_or(0);
    return (digits / 100 * 1h + digits % 100 * 1min) * (offset.starts_with('-') ? -1 : 1);
}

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

    /// `label` gets the number of steps.
    void add_value_axis(double highest, double step, const std::function<std::string(int)>& label) {
        const int steps = std::max(static_cast<int>(std::ceil(highest / step)), 1);
        highest_ = steps * step;
        for (int i = 0; i <= steps; ++i) {
            add_path(fmt::format("M{} {:.1f}H{}", left, y(i * step), right), ink::rule);
            svg_ += svg_text(left - 8, y(i * step) + 4, label(i), ink::muted, R"(text-anchor="end")");
        }
    }

    void add_time_axis(Zone zone) {
        const Duration span = range_.to - range_.from;
        const Duration step = round_duration_from(std::max<Duration>(span / 8, 1s));
        const char* pattern = step < 1min ? "%T" : step >= 24h ? "%e %b" : span > 24h ? "%e %b %R" : "%R";
        const WallTime first_reading = range_.from + offset_from_utc(range_.from, zone);
        for (WallTime reading = first_reading - first_reading.time_since_epoch() % step;; reading += step) {
            const WallTime time = reading - offset_from_utc(reading - offset_from_utc(reading, zone), zone);
            if (time > range_.to)
                return;
            if (time < range_.from)
                continue;
            add_path(fmt::format("M{:.1f} {}v5", x(time), bottom_), ink::muted);
            svg_ += svg_text(x(time), bottom_ + 19, trimmed(format_time(time, zone, pattern)), ink::muted,
                             R"(text-anchor="middle")");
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
    const Duration step = round_duration_from(highest / 5);

    Plot plot(range, 230);
    plot.shade(chart.gaps);
    plot.add_value_axis(to_seconds(highest), to_seconds(step),
                        [&](int i) { return axis_label(i * step, step); });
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
    const double step = round_number_from(std::max(highest / 3, 1.0));

    Plot plot(range, 100);
    plot.shade(chart.gaps);
    plot.add_value_axis(highest, step, [&](int i) { return format_count(std::llround(i * step)); });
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
