#include "ui/trace/speed_up_chart.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace relaylens::tracing {

using namespace Qt::StringLiterals;

namespace {

constexpr unsigned max_workers = trace::WorkersOutlook::max_workers;

} // namespace

SpeedUpChart::SpeedUpChart(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Speed-up by number of workers"));
    setMouseTracking(true);
}

void SpeedUpChart::set_outlook(const trace::WorkersOutlook& outlook) {
    outlook_ = outlook;
    QStringList figures{theme::qt(outlook.workers_state)};
    for (unsigned workers = 1; workers <= max_workers; workers *= 2)
        figures.append(u"%1: %2×"_s.arg(workers).arg(outlook.speed_ups[workers - 1], 0, 'f', 1));
    setAccessibleDescription(figures.join(u"; "_s));
    update();
}

QSize SpeedUpChart::minimumSizeHint() const {
    return {200, fontMetrics().height() * 7};
}

QRectF SpeedUpChart::plot_area() const {
    const double line = fontMetrics().height();
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance(u"64× "_s), line * 1.7, -10, -line * 1.3);
}

double SpeedUpChart::top_of_scale() const {
    return std::ceil(outlook_.speed_ups.back() / 2) * 2;
}

QPointF SpeedUpChart::point_of(unsigned workers) const {
    const QRectF area = plot_area();
    return {area.left() + area.width() * std::log2(workers) / std::log2(max_workers),
            area.bottom() - area.height() * outlook_.speed_ups[workers - 1] / top_of_scale()};
}

void SpeedUpChart::paint_scales(QPainter& painter) const {
    const QRectF area = plot_area();
    const double line = fontMetrics().height();
    for (const double share : {0.0, 0.5, 1.0}) {
        const double y = std::round(area.bottom() - area.height() * share) + 0.5;
        painter.setPen(theme::colors().border);
        painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y));
        painter.setPen(theme::colors().muted);
        if (share > 0)
            painter.drawText(QRectF(0, y - line / 2, area.left() - 6, line),
                             Qt::AlignRight | Qt::AlignVCenter, u"%1×"_s.arg(top_of_scale() * share));
    }
    for (unsigned workers = 1; workers <= max_workers; workers *= 2)
        painter.drawText(QRectF(point_of(workers).x() - 20, area.bottom() + 3, 40, line), Qt::AlignCenter,
                         QString::number(workers));
}

void SpeedUpChart::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(theme::font(0.9));
    paint_scales(painter);

    const QRectF area = plot_area();
    const auto& colors = theme::colors();
    QPolygonF curve;
    for (unsigned workers = 1; workers <= max_workers; ++workers)
        curve.append(point_of(workers));
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::with_alpha(colors.accent, 0.12F));
    painter.drawPolygon(curve + QPolygonF{area.bottomRight(), area.bottomLeft()});
    painter.setPen(QPen(colors.accent, 2));
    painter.drawPolyline(curve);

    const auto mark = [&](unsigned workers, const QColor& color) {
        const QPointF point = point_of(workers);
        painter.setPen(QPen(color, 1, Qt::DashLine));
        painter.drawLine(QPointF(point.x(), area.top() - 4), QPointF(point.x(), area.bottom()));
        painter.setPen(QPen(colors.surface, 1.5));
        painter.setBrush(color);
        painter.drawEllipse(point, 4.5, 4.5);
        painter.setPen(color);
    };
    const QRectF heading(0, 0, width(), fontMetrics().height());
    mark(std::min(outlook_.workers, max_workers), colors.text);
    painter.drawText(heading, Qt::AlignLeft, u"● "_s + theme::qt(outlook_.workers_state));
    const unsigned named = pointed_.value_or(max_workers);
    if (pointed_)
        mark(named, colors.accent);
    painter.setPen(colors.accent);
    painter.drawText(heading, Qt::AlignRight,
                     (outlook_.is_bound ? tr("at most %1× with %2") : tr("%1× with %2"))
                         .arg(outlook_.speed_ups[named - 1], 0, 'f', 1)
                         .arg(named));
}

void SpeedUpChart::mouseMoveEvent(QMouseEvent* event) {
    const QRectF area = plot_area();
    const double share = std::clamp((event->position().x() - area.left()) / area.width(), 0.0, 1.0);
    pointed_ = static_cast<unsigned>(std::lround(std::pow(max_workers, share)));
    update();
}

void SpeedUpChart::leaveEvent(QEvent* /*event*/) {
    pointed_.reset();
    update();
}

} // namespace relaylens::tracing
