#include "models/base/text.h"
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

/// The crosshair snaps to the highest value this near, so that a spike one pixel wide is easy to hit.
constexpr double snap_pixels = 3;

QString describe_point(const history::LagPoint& point) {
    const QString max = qt(format_duration(point.max));
    if (point.lower_bound)
        return u"≥ "_s + max;
    const QString min = qt(format_duration(point.min));
    return min == max ? max : Canvas::tr("%1 to %2").arg(min, max);
}

/// Drops the lines with the least lag until `most` entries are left.
void keep_highest(std::vector<Canvas::Reading::Entry>& entries, std::size_t most) {
    const auto worth = [](const Canvas::Reading::Entry& entry) {
        return !entry.line ? Duration::max() : entry.point ? entry.point->max : Duration::zero();
    };
    while (entries.size() > most)
        entries.erase(
            std::ranges::min_element(entries | std::views::drop(1) | std::views::reverse, {}, worth).base() -
            1);
}

} // namespace

std::span<const Line> Canvas::lines_at(double y) const {
    if (plot_.style != Style::HeatMap || plot_.lines.empty())
        return plot_.lines;
    const auto row = static_cast<std::size_t>(std::max(y - lag_area_.top(), 0.0) / row_of(0).height());
    return std::span(plot_.lines).subspan(std::min(row, plot_.lines.size() - 1), 1);
}

bool Canvas::is_on_spike(const Reading::Entry& entry, double y) const {
    constexpr double reach = 10;
    if (plot_.style == Style::HeatMap)
        return entry.point->max - entry.line->delay >= plot_.thresholds.warning;
    // The line passes through all heights between those of the point and its neighbours.
    const auto& points = entry.line->points;
    Duration low = entry.point->min, high = entry.point->max;
    for (const auto* near : {entry.point == &points.front() ? entry.point : entry.point - 1,
                             entry.point == &points.back() ? entry.point : entry.point + 1}) {
        low = std::min(low, near->max);
        high = std::max(high, near->max);
    }
    return y_of(entry.point->max) < lag_area_.bottom() - reach && y > y_of(high) - reach &&
           y < y_of(low) + reach;
}

Canvas::Reading Canvas::reading_at(QPointF place) const {
    const double x = place.x();
    const auto lines = lines_at(place.y());
    const WallTime pointed = time_at(x);
    const Duration snap = time_at(x + snap_pixels) - pointed;
    const history::LagPoint* peak = nullptr;
    for (const auto& line : lines) {
        for (const auto& point : line.points) {
            if (std::chrono::abs(point.time - pointed) <= std::max(snap, plot_.step / 2) &&
                (!peak || point.max > peak->max))
                peak = &point;
        }
    }

    Reading reading{.time = peak ? peak->time : pointed};
    const bool spans_days = plot_.range.to - plot_.range.from > std::chrono::hours(12);
    reading.entries.push_back({qt(format_time(reading.time, zone_, spans_days ? "%F %T %Z" : "%T %Z"))});
    if (!peak) {
        reading.entries.push_back({tr("no lag recorded")});
    } else {
        for (const auto& line : lines) {
            const auto* point = point_near(line.points, reading.time, plot_.step * 9 / 10);
            const QString value = point ? describe_point(*point) : tr("unknown");
            reading.entries.push_back({u"%1 · %2"_s.arg(line.name, value), &line, point});
            const auto distance = [&](const history::LagPoint* to) {
                return std::abs(y_of(to->max) - place.y());
            };
            if (point && line.clickable && point->max > Duration::zero() &&
                (!reading.target || distance(point) < distance(reading.target->point)))
                reading.target = reading.entries.back();
        }
    }
    reading.on_spike = reading.target && is_on_spike(*reading.target, place.y());
    if (const auto* writes = point_near(plot_.writes, reading.time, plot_.step))
        reading.entries.push_back({tr("writes · %1 trx/s").arg(qt(format_count(std::llround(writes->max))))});
    constexpr std::size_t max_marks = 4;
    const auto is_near = [&](const Mark& mark) { return std::abs(x_of(mark.time) - x) <= 2 * snap_pixels; };
    for (const auto& mark : plot_.marks | std::views::filter(is_near) | std::views::take(max_marks)) {
        const QString text = theme::sign(mark.tone) + u' ' + mark.text;
        if (!std::ranges::contains(reading.entries, text, &Reading::Entry::text))
            reading.entries.push_back({text});
    }
    return reading;
}

void Canvas::paint_crosshair(QPainter& painter, QPointF place) const {
    Reading reading = reading_at(place);
    const QString hint = reading.on_spike ? tr("Click for why %1 was behind").arg(reading.target->line->name)
                                          : tr("Click to see this moment");
    const double x = x_of(reading.time);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme::colors().muted, 1, Qt::DashLine));
    painter.drawLine(QPointF(x, lag_area_.top()), QPointF(x, writes_area_.bottom()));

    const QFont heading = theme::font(0.95, QFont::DemiBold);
    const QFontMetricsF metrics(heading);
    constexpr double inset = 8;
    constexpr double swatch = 14;
    const double row_height = metrics.height() + 2;
    keep_highest(reading.entries,
                 static_cast<std::size_t>(std::max(writes_area_.bottom() / row_height - 2, 2.0)));
    reading.entries.push_back({hint});
    const bool on_left = x > lag_area_.center().x();
    double text_width = 0;
    for (const auto& entry : reading.entries)
        text_width = std::max(text_width, metrics.horizontalAdvance(entry.text) + swatch);
    text_width = std::min(text_width, (on_left ? x : lag_area_.right() - x) - 2 * inset - 14);
    QRectF box(x + 12, lag_area_.top(), text_width + 2 * inset,
               row_height * static_cast<double>(reading.entries.size()) + 2 * inset);
    if (on_left)
        box.moveRight(x - 12);
    painter.setPen(theme::colors().border);
    painter.setBrush(theme::colors().surface);
    painter.drawRoundedRect(box, 6, 6);

    QRectF row(box.left() + inset, box.top() + inset, text_width, row_height);
    for (const auto& entry : reading.entries) {
        const bool first = &entry == &reading.entries.front();
        const bool has_swatch = entry.line && plot_.style != Style::HeatMap;
        if (has_swatch) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(theme::series_color(entry.line->color));
            painter.drawRect(QRectF(row.left(), row.center().y() - 1, swatch - 5, 3));
            if (entry.point)
                painter.drawEllipse(QPointF(x, y_of(entry.point->max)), 3.5, 3.5);
        }
        painter.setFont(first ? heading : theme::font(0.95));
        const bool last = &entry == &reading.entries.back();
        painter.setPen(theme::color(last                  ? theme::Tone::Accent
                                    : first || entry.line ? theme::Tone::Normal
                                                          : theme::Tone::Muted));
        const QRectF room = row.adjusted(has_swatch ? swatch : 0, 0, 0, 0);
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                         QFontMetricsF(painter.font()).elidedText(entry.text, Qt::ElideMiddle, room.width()));
        row.translate(0, row_height);
    }
}

} // namespace relaylens::charts
