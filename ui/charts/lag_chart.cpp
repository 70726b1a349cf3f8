#include "ui/charts/lag_chart.h"

#include "ui/charts/canvas.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QChart>
#include <QClipboard>
#include <QKeyEvent>
#include <QLineSeries>
#include <QValueAxis>

namespace relaylens::charts {
namespace {

/// Lines are clipped to the chart's area, so it is this much taller than the scale: zero stays visible.
constexpr double overhang = 3;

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
    zone_ = zone;
    redraw();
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
            if (line.emphasized != on_top)
                continue;
            for (const auto& stroke : strokes_of(line.points, one_pixel)) {
                QList<QPointF> points;
                for (const auto& [time, lag] : stroke.vertices)
                    points.emplace_back(canvas_->x_of(time), -canvas_->y_of(lag));
                if (points.size() == 1)
                    points.prepend(points.front() - QPointF(1, 0));
                auto& series = series_at(used++);
                series.setPen(QPen(theme::series_color(line.color), on_top ? 2 : 1.5,
                                   stroke.lower_bound ? Qt::DashLine : Qt::SolidLine));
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
    if (canvas_ && crosshair_x_) {
        for (const auto& entry : canvas_->reading_at(*crosshair_x_).entries)
            lines.append(entry.text);
    }
    return lines.join(u'\n');
}

void LagChart::move_crosshair(std::optional<double> x) {
    crosshair_x_ = x;
    viewport()->update();
}

void LagChart::drawBackground(QPainter* painter, const QRectF& exposed) {
    painter->save();
    painter->fillRect(exposed, theme::colors().surface);
    if (canvas_)
        canvas_->paint_backdrop(*painter);
    painter->restore();
}

void LagChart::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    if (canvas_ && crosshair_x_)
        canvas_->paint_crosshair(*painter, *crosshair_x_);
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
    const double x = event->position().x();
    const bool inside = canvas_ && x >= canvas_->lag_area().left();
    move_crosshair(inside ? std::optional(std::min(x, canvas_->lag_area().right())) : std::nullopt);
}

void LagChart::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
    if (event->button() == Qt::LeftButton)
        choose_at_crosshair();
}

void LagChart::choose_at_crosshair() {
    if (const auto target = crosshair_x_ ? canvas_->reading_at(*crosshair_x_).target : std::nullopt)
        Q_EMIT lag_chosen(target->line->id, target->point->time - target->point->max);
}

void LagChart::leaveEvent(QEvent* /*event*/) {
    move_crosshair({});
}

void LagChart::keyPressEvent(QKeyEvent* event) {
    if (canvas_ && (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)) {
        const QRectF area = canvas_->lag_area();
        const double stride = (event->modifiers() & Qt::ShiftModifier) ? 50 : 5;
        const double x =
            crosshair_x_ ? *crosshair_x_ + (event->key() == Qt::Key_Left ? -stride : stride) : area.right();
        move_crosshair(std::clamp(x, area.left(), area.right()));
        setAccessibleDescription(crosshair_text());
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        choose_at_crosshair();
    } else if (event->key() == Qt::Key_Escape) {
        move_crosshair({});
    } else if (event->matches(QKeySequence::Copy) && crosshair_x_) {
        QApplication::clipboard()->setText(crosshair_text());
    } else {
        event->ignore();
    }
}

} // namespace relaylens::charts
