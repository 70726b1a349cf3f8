#include "ui/charts/canvas.h"

#include "ui/theme/messages.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <cmath>

namespace relaylens::charts {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;

constexpr double bar_pitch = 5;
constexpr double label_gap = 8;

QFont scale_font() {
    return theme::font(0.9);
}

Duration highest_lag(const Plot& plot) {
    Duration highest{};
    for (const auto& line : plot.lines) {
        for (const auto& point : line.points)
            highest = std::max(highest, point.max);
    }
    return highest;
}

} // namespace

Canvas::Canvas(const Plot& plot, Zone zone, QSize size) : plot_(plot), zone_(zone) {
    const QFontMetricsF metrics(scale_font());
    const double left = theme::padding +
                        metrics.horizontalAdvance(u"120 min"_s) * (plot.style == Style::HeatMap ? 2.5 : 1) +
                        label_gap;
    const double width = std::max(size.width() - left - 2 * theme::padding, 1.0);
    const double writes_height = std::clamp(size.height() * 0.11, 14.0, 40.0);
    writes_area_ = {left, size.height() - metrics.height() - 8 - writes_height, width, writes_height};
    lag_area_ = {left, metrics.height() + 2, width,
                 std::max(writes_area_.top() - metrics.height() - 14, 1.0)};
    lag_ticks_ = plot.style == Style::Logarithmic
                     ? drawing::logarithmic_ticks(highest_lag(plot))
                     : drawing::lag_ticks(highest_lag(plot),
                                          std::clamp(static_cast<int>(lag_area_.height() / 32), 2, 6));
}

double Canvas::x_of(WallTime time) const {
    return lag_area_.left() + lag_area_.width() * to_seconds(time - plot_.range.from) /
                                  to_seconds(plot_.range.to - plot_.range.from);
}

double Canvas::y_of(Duration lag) const {
    const auto scaled = [this](Duration value) {
        constexpr double linear_below = 0.02; // Which gives zero a place.
        return plot_.style == Style::Logarithmic ? std::log1p(to_seconds(value) / linear_below)
                                                 : to_seconds(value);
    };
    return lag_area_.bottom() - lag_area_.height() * scaled(lag) / scaled(top_lag());
}

WallTime Canvas::time_at(double x) const {
    const double share = (x - lag_area_.left()) / lag_area_.width();
    return plot_.range.from + std::chrono::round<Duration>((plot_.range.to - plot_.range.from) * share);
}

void Canvas::paint_backdrop(QPainter& painter) const {
    painter.setFont(scale_font());
    painter.setRenderHint(QPainter::Antialiasing, false);
    paint_scales(painter);
    paint_gaps(painter);
    paint_writes(painter);
    paint_marks(painter);
    if (plot_.style == Style::HeatMap) {
        paint_heat(painter);
        return;
    }
    paint_thresholds(painter);
    for (const auto& line : plot_.lines) {
        if (line.emphasized)
            paint_shade(painter, line);
    }
}

void Canvas::paint_scales(QPainter& painter) const {
    const QFontMetricsF metrics(painter.font());
    const auto label_at_left = [&](double y, const QString& text) {
        painter.drawText(QRectF(0, y - metrics.height() / 2, lag_area_.left() - label_gap, metrics.height()),
                         Qt::AlignRight | Qt::AlignVCenter, text);
    };
    painter.setPen(theme::colors().muted);
    for (const auto& [lag, label] :
         std::span(lag_ticks_).first(plot_.style == Style::HeatMap ? 0 : lag_ticks_.size())) {
        painter.fillRect(QRectF(lag_area_.left(), std::round(y_of(lag)), lag_area_.width(), 1),
                         theme::colors().border);
        label_at_left(y_of(lag), qt(label));
    }
    label_at_left(writes_area_.bottom() - metrics.height() / 2, tr("writes"));

    const double baseline = writes_area_.bottom() + 6 + metrics.ascent();
    painter.drawText(QPointF(theme::padding, baseline), qt(format_time(plot_.range.to, zone_, "%Z")));
    const int max_steps =
        static_cast<int>(lag_area_.width() / metrics.horizontalAdvance(u"00:00:00"_s) / 1.8);
    for (const auto& [time, label] : drawing::time_ticks(plot_.range, zone_, max_steps)) {
        const double half = metrics.horizontalAdvance(qt(label)) / 2;
        painter.fillRect(QRectF(std::round(x_of(time)), writes_area_.bottom(), 1, 4), theme::colors().border);
        if (x_of(time) - half > lag_area_.left() - label_gap &&
            x_of(time) + half < lag_area_.right() + 2 * theme::padding)
            painter.drawText(QPointF(x_of(time) - half, baseline), qt(label));
    }
}

void Canvas::paint_thresholds(QPainter& painter) const {
    for (const auto& [lag, tone] : {std::pair{plot_.thresholds.warning, theme::Tone::Warning},
                                    {plot_.thresholds.critical, theme::Tone::Bad}}) {
        painter.setPen(QPen(theme::with_alpha(theme::color(tone), 0.55F), 1, Qt::DashLine));
        if (const double y = std::round(y_of(lag)) + 0.5; lag <= top_lag())
            painter.drawLine(QPointF(lag_area_.left(), y), QPointF(lag_area_.right(), y));
    }
}

void Canvas::paint_marks(QPainter& painter) const {
    // Of those that would overlap, the worst.
    const double pitch = painter.fontMetrics().height() * 0.6;
    std::map<long, const Mark*> shown;
    for (const auto& mark : plot_.marks) {
        auto& kept = shown[std::lround(x_of(mark.time) / pitch)];
        if (!kept || mark.tone > kept->tone)
            kept = &mark;
    }
    for (const auto* mark : shown | std::views::values) {
        painter.setPen(theme::color(mark->tone));
        painter.drawText(QRectF(x_of(mark->time) - pitch, 0, 2 * pitch, lag_area_.top()), Qt::AlignCenter,
                         theme::sign(mark->tone));
    }
}

QRectF Canvas::row_of(std::size_t index) const {
    const double height = lag_area_.height() / static_cast<double>(plot_.lines.size());
    return {lag_area_.left(), lag_area_.top() + height * static_cast<double>(index), lag_area_.width(),
            height};
}

void Canvas::paint_heat(QPainter& painter) const {
    const auto heat_of = [this](Duration lag) {
        const auto& [warning, critical] = plot_.thresholds;
        if (lag >= warning)
            return lag >= critical ? theme::colors().bad : theme::colors().warning;
        const double share = to_seconds(lag) / to_seconds(warning);
        return share < 0.1
                   ? theme::colors().added
                   : theme::with_alpha(theme::colors().warning, static_cast<float>(0.1 + share * 0.55));
    };
    const double step = x_of(plot_.range.from + plot_.step) - lag_area_.left();
    const double text_height = painter.fontMetrics().height();
    // Where rows share a pixel, the lagging ones must be the ones seen.
    for (const bool lagging : {false, true}) {
        for (const auto& [index, line] : std::views::enumerate(plot_.lines)) {
            const QRectF row = row_of(index);
            const double height =
                std::max(std::round(row.bottom()) - std::round(row.top()) - (row.height() > 5 ? 1 : 0), 1.0);
            for (auto point = line.points.begin(); point != line.points.end(); ++point) {
                const Duration excess = point->max - line.delay;
                if ((excess >= plot_.thresholds.warning) != lagging)
                    continue;
                const auto next = std::next(point);
                const double left = std::round(x_of(point->time));
                const double right = next == line.points.end() || next->after_gap
                                         ? std::min(left + step, row.right())
                                         : std::round(x_of(next->time));
                painter.fillRect(QRectF(left, std::round(row.top()), std::max(right - left, 1.0), height),
                                 heat_of(excess));
            }
            if (lagging && (line.emphasized || row.height() >= text_height * 0.8)) {
                const QRectF label(0, row.center().y() - text_height / 2, row.left() - label_gap,
                                   text_height);
                painter.setPen(line.emphasized ? theme::colors().text : theme::colors().muted);
                painter.drawText(label, Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine,
                                 painter.fontMetrics().elidedText(line.name, Qt::ElideMiddle,
                                                                  static_cast<int>(label.width()) - 4));
            }
        }
    }
}

void Canvas::paint_cursor(QPainter& painter, WallTime time) const {
    if (time < plot_.range.from || time > plot_.range.to)
        return;
    const double x = x_of(time);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme::colors().accent, 2));
    painter.setBrush(theme::colors().accent);
    painter.drawLine(QPointF(x, lag_area_.top()), QPointF(x, writes_area_.bottom()));
    painter.drawEllipse(QPointF(x, lag_area_.top()), 3.5, 3.5);
}

void Canvas::paint_gaps(QPainter& painter) const {
    const QString label = tr("no data");
    for (const auto& gap : plot_.gaps) {
        QRectF band = lag_area_;
        band.setLeft(std::max(x_of(gap.from), lag_area_.left()));
        band.setRight(std::max(std::min(x_of(gap.to), lag_area_.right()), band.left() + 1));
        painter.fillRect(band.adjusted(0, 0, 0, 1), theme::colors().window);
        if (band.width() > painter.fontMetrics().horizontalAdvance(label) + label_gap)
            painter.drawText(band, Qt::AlignCenter, label);
    }
}

void Canvas::paint_writes(QPainter& painter) const {
    // Bars are cut from the clock and not from the left edge, so that they slide without changing shape.
    const Duration width = std::max(plot_.step, time_at(lag_area_.left() + bar_pitch) - plot_.range.from);
    std::map<WallTime, double> bars;
    double highest = 0;
    for (const auto& point : plot_.writes) {
        double& bar = bars[WallTime(point.time.time_since_epoch() / width * width)];
        bar = std::max(bar, point.max);
        highest = std::max(highest, bar);
    }
    for (const auto& [start, rate] : bars) {
        if (rate <= 0)
            continue;
        const double height = std::max(writes_area_.height() * rate / highest, 1.0);
        const QRectF bar(std::round(x_of(start)), writes_area_.bottom() - height,
                         std::round(x_of(start + width) - x_of(start)) - 1, height);
        painter.fillRect(bar & writes_area_, theme::colors().bar);
    }
}

void Canvas::paint_shade(QPainter& painter, const Line& line) const {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::with_alpha(theme::series_color(line.color), 0.13F));
    painter.setClipRect(lag_area_);
    for (const auto& stroke : strokes_of(line.points, Duration::max())) {
        // Piece by piece, since filling one jagged polygon takes time by the square of its corners.
        for (const auto& [from, to] : stroke.vertices | std::views::pairwise) {
            const double left = x_of(from.first);
            const double right = x_of(to.first);
            const std::array<QPointF, 4> corners{{{left, lag_area_.bottom()},
                                                  {left, y_of(from.second)},
                                                  {right, y_of(to.second)},
                                                  {right, lag_area_.bottom()}}};
            painter.drawConvexPolygon(corners.data(), corners.size());
        }
    }
    painter.setClipping(false);
}

} // namespace relaylens::charts
