#include "ui/charts/lag_chart.h"

#include "ui/charts/canvas.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QChart>
#include <QClipboard>
#include <QLineSeries>
#include <QValueAxis>
#include <QtEvents>

namespace relaylens::charts {
namespace {

/// Lines are clipped to the chart's area, so it is this much taller than the scale: zero stays visible.
constexpr double overhang = 3;
constexpr double zoom_step = 1.5;
constexpr double long_stride = 50;

/// Such a line reads better as a hairline, which Qt also paints many times faster.
bool is_dense(const QList<QPointF>& points, const QRectF& area) {
    constexpr double max_crossings = 40;
    double travel = 0;
    for (qsizetype i = 1; i < points.size(); ++i)
        travel += std::abs(points[i].y() - points[i - 1].y());
    return travel > max_crossings * area.height();
}

} // namespace

LagChart::LagChart(QWidget* parent)
    : QGraphicsView(parent), chart_(new QChart), time_axis_(new QValueAxis), lag_axis_(new QValueAxis) {
    setAccessibleName(tr("Lag chart"));
    setScene(new QGraphicsScene(this));
    scene()->setItemIndexMethod(QGraphicsScene::NoIndex);
    scene()->addItem(chart_);
    setInteractive(false);
    setFrameShape(NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportUpdateMode(FullViewportUpdate);
    setRenderHint(QPainter::Antialiasing);
    setMinimumHeight(130);
    viewport()->setMouseTracking(true);

    chart_->legend()->hide();
    chart_->setBackgroundVisible(false);
    chart_->addAxis(time_axis_, Qt::AlignBottom);
    chart_->addAxis(lag_axis_, Qt::AlignLeft);
    time_axis_->hide();
    lag_axis_->hide();
}

LagChart::~LagChart() = default;

void LagChart::set_plot(Plot plot) {
    plot_ = std::move(plot);
    redraw();
}

void LagChart::set_zone(Zone zone) {
    if (std::exchange(zone_, zone) != zone)
        redraw();
}

void LagChart::set_time_cursor(std::optional<WallTime> time) {
    if (std::exchange(time_cursor_, time) != time)
        viewport()->update();
}

QLineSeries& LagChart::series_at(std::size_t index) {
    if (index == series_.size()) {
        auto* series = series_.emplace_back(new QLineSeries);
        chart_->addSeries(series);
        series->attachAxis(time_axis_);
        series->attachAxis(lag_axis_);
    }
    return *series_[index];
}

void LagChart::redraw() {
    if (plot_.range.to <= plot_.range.from)
        return;
    canvas_ = std::make_unique<Canvas>(plot_, zone_, viewport()->size());
    const QRectF area = canvas_->lag_area().adjusted(0, -overhang, 0, overhang);
    setSceneRect(viewport()->rect());
    chart_->resize(viewport()->size());
    chart_->setPlotArea(area);
    // The axes count pixels, so that the lines and the canvas cannot disagree.
    time_axis_->setRange(area.left(), area.right());
    lag_axis_->setRange(-area.bottom(), -area.top());

    const Duration one_pixel = std::chrono::round<Duration>(canvas_->top_lag() / area.height());
    std::size_t used = 0;
    for (const bool on_top : {false, true}) {
        for (const auto& line : plot_.lines) {
            if (line.emphasized != on_top || plot_.style == Style::HeatMap)
                continue;
            for (const auto& stroke : strokes_of(line.points, one_pixel)) {
                QList<QPointF> points;
                for (const auto& [time, lag] : stroke.vertices)
                    points.emplace_back(canvas_->x_of(time), -canvas_->y_of(lag));
                if (points.size() == 1)
                    points.prepend(points.front() - QPointF(1, 0));
                auto& series = series_at(used++);
                QPen pen(theme::series_color(line.color), on_top ? 2 : 1.5,
                         stroke.lower_bound ? Qt::DashLine : Qt::SolidLine);
                if (is_dense(points, area))
                    pen.setWidth(0);
                series.setPen(pen);
                series.replace(points);
            }
        }
    }
    for (; series_.size() > used; series_.pop_back())
        delete series_.back();
    viewport()->update();
}

QString LagChart::crosshair_text() const {
    QStringList lines;
    if (crosshair_) {
        for (const auto& entry : canvas_->reading_at(*crosshair_).entries)
            lines.append(entry.text);
    }
    return lines.join(u'\n');
}

void LagChart::move_crosshair(std::optional<QPointF> place) {
    if (place)
        place->setX(std::clamp(place->x(), canvas_->lag_area().left(), canvas_->lag_area().right()));
    crosshair_ = place;
    viewport()->update();
}

void LagChart::zoom(double factor, double around_x) {
    constexpr Duration shortest = std::chrono::seconds(10);
    constexpr Duration longest = std::chrono::years(2);
    const auto [from, to] = plot_.range;
    const WallTime fixed = std::clamp(canvas_->time_at(around_x), from, to);
    const Duration span = std::clamp(std::chrono::round<Duration>((to - from) / factor), shortest, longest);
    const WallTime start =
        fixed - std::chrono::round<Duration>(span * (to_seconds(fixed - from) / to_seconds(to - from)));
    Q_EMIT range_chosen({start, start + span});
}

void LagChart::pan(const history::TimeRange& range, double pixels) {
    const auto shift =
        std::chrono::round<Duration>((range.to - range.from) * (pixels / canvas_->lag_area().width()));
    Q_EMIT range_chosen({range.from - shift, range.to - shift});
}

void LagChart::drawBackground(QPainter* painter, const QRectF& exposed) {
    painter->save();
    painter->fillRect(exposed, theme::colors().surface);
    if (canvas_)
        canvas_->paint_backdrop(*painter);
    painter->restore();
}

void LagChart::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    if (canvas_ && time_cursor_)
        canvas_->paint_cursor(*painter, *time_cursor_);
    if (crosshair_)
        canvas_->paint_crosshair(*painter, *crosshair_);
}

void LagChart::resizeEvent(QResizeEvent* event) {
    QGraphicsView::resizeEvent(event);
    redraw();
}

void LagChart::changeEvent(QEvent* event) {
    QGraphicsView::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        redraw();
}

void LagChart::mouseMoveEvent(QMouseEvent* event) {
    if (!canvas_)
        return;
    const QPointF place = event->position();
    const bool dragging = event->buttons() & Qt::LeftButton;
    const bool on_scale =
        dragging ? grip_.has_value() : place.y() > canvas_->lag_area().bottom() + 2 * overhang;
    if (pressed_spike_ && (place - *pressed_spike_).manhattanLength() < QApplication::startDragDistance())
        return;
    pressed_spike_.reset();
    move_crosshair(on_scale ? std::nullopt : std::optional(place));
    viewport()->setCursor(on_scale                                                 ? Qt::OpenHandCursor
                          : !dragging && canvas_->reading_at(*crosshair_).on_spike ? Qt::PointingHandCursor
                                                                                   : Qt::ArrowCursor);
    if (dragging && grip_)
        pan(grip_->second, place.x() - grip_->first);
    else if (dragging)
        Q_EMIT time_chosen(canvas_->reading_at(*crosshair_).time);
}

void LagChart::mousePressEvent(QMouseEvent* event) {
    grip_.reset();
    if (!canvas_)
        return;
    const QPointF place = event->position();
    if (place.y() > canvas_->lag_area().bottom() + 2 * overhang || (event->modifiers() & Qt::ShiftModifier)) {
        grip_ = {place.x(), plot_.range};
        return;
    }
    move_crosshair(place);
    if (event->button() == Qt::LeftButton && canvas_->reading_at(*crosshair_).on_spike)
        pressed_spike_ = place;
    else
        mouseMoveEvent(event);
}

void LagChart::mouseReleaseEvent(QMouseEvent* /*event*/) {
    if (std::exchange(pressed_spike_, {}))
        choose_at_crosshair();
}

void LagChart::mouseDoubleClickEvent(QMouseEvent* event) {
    if (canvas_ && !grip_) {
        move_crosshair(event->position());
        choose_at_crosshair();
    }
}

void LagChart::wheelEvent(QWheelEvent* event) {
    if (!canvas_)
        return;
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    if (std::abs(notches.x()) > std::abs(notches.y()))
        pan(plot_.range, notches.x() * long_stride);
    else
        zoom(std::pow(zoom_step, notches.y()), event->position().x());
}

void LagChart::choose_at_crosshair() {
    if (const auto target = crosshair_ ? canvas_->reading_at(*crosshair_).target : std::nullopt)
        Q_EMIT lag_chosen(*target->line, target->point->time);
}

void LagChart::leaveEvent(QEvent* /*event*/) {
    move_crosshair({});
}

void LagChart::focusOutEvent(QFocusEvent* /*event*/) {
    if (!underMouse())
        move_crosshair({});
}

void LagChart::keyPressEvent(QKeyEvent* event) {
    if (!canvas_) {
        event->ignore();
        return;
    }
    const QPointF place = crosshair_.value_or(canvas_->lag_area().topRight());
    const double stride = (event->modifiers() & Qt::ShiftModifier) ? long_stride : 5;
    switch (event->key()) {
    case Qt::Key_Left: move_crosshair(place - QPointF(stride, 0)); break;
    case Qt::Key_Right: move_crosshair(place + QPointF(stride, 0)); break;
    case Qt::Key_Up: move_crosshair(place - QPointF(0, stride)); break;
    case Qt::Key_Down: move_crosshair(place + QPointF(0, stride)); break;
    case Qt::Key_Space: Q_EMIT time_chosen(canvas_->reading_at(place).time); break;
    case Qt::Key_Return:
    case Qt::Key_Enter: choose_at_crosshair(); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(zoom_step, place.x()); break;
    case Qt::Key_Minus: zoom(1 / zoom_step, place.x()); break;
    case Qt::Key_PageUp: pan(plot_.range, canvas_->lag_area().width() / 2); break;
    case Qt::Key_PageDown: pan(plot_.range, -canvas_->lag_area().width() / 2); break;
    case Qt::Key_Escape: move_crosshair({}); break;
    default:
        if (event->matches(QKeySequence::Copy) && crosshair_)
            QApplication::clipboard()->setText(crosshair_text());
        else
            event->ignore();
    }
    setAccessibleDescription(crosshair_text());
}

} // namespace relaylens::charts
