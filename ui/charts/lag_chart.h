#pragma once

#include "ui/charts/plot.h"

#include <QGraphicsView>

#include <memory>
#include <optional>

class QChart;
class QLineSeries;
class QValueAxis;

namespace relaylens::charts {

class Canvas;

/// Lag over time above the rate of writes, with a crosshair for the mouse and the arrow keys.
class LagChart : public QGraphicsView {
    Q_OBJECT

public:
    explicit LagChart(QWidget* parent = nullptr);
    ~LagChart() override;

    void set_plot(Plot plot);
    const Plot& plot() const { return plot_; }
    void set_zone(Zone zone);
    /// The moment that the window shows, if that is not the present.
    void set_time_cursor(std::optional<WallTime> time);

    /// What the crosshair shows; empty while there is none. Ctrl+C copies it.
    QString crosshair_text() const;

Q_SIGNALS:
    /// By a click, a drag or Space.
    void time_chosen(relaylens::WallTime time);
    /// By the wheel, a drag on the time scale, or keys.
    void range_chosen(const relaylens::history::TimeRange& range);
    /// By a click on a spike, a double click or Enter.
    void lag_chosen(const relaylens::charts::Line& line, relaylens::WallTime time);

protected:
    void drawBackground(QPainter* painter, const QRectF& exposed) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void redraw();
    void choose_at_crosshair();
    QLineSeries& series_at(std::size_t index);
    void move_crosshair(std::optional<QPointF> place);
    void zoom(double factor, double around_x);
    void pan(const history::TimeRange& range, double pixels);

    Plot plot_;
    Zone zone_ = Zone::Local;
    std::unique_ptr<Canvas> canvas_; ///< Null until there is a plot.
    std::optional<QPointF> crosshair_;
    std::optional<WallTime> time_cursor_;
    /// Where the last press was, and the range then, if it began a pan.
    std::optional<std::pair<double, history::TimeRange>> grip_;
    /// Where the button went down on a spike, until it is let go or dragged away.
    std::optional<QPointF> pressed_spike_;

    QChart* chart_;
    QValueAxis* time_axis_;
    QValueAxis* lag_axis_;
    /// A series can have neither a gap nor two pens, so each stroke takes one.
    std::vector<QLineSeries*> series_;
};

} // namespace relaylens::charts
