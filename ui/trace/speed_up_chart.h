#pragma once

#include "models/trace/why/workers_outlook.h"

#include <QWidget>

namespace relaylens::tracing {

/// Speed-up over workers, with the replica's setting marked and the figure under the pointer.
class SpeedUpChart : public QWidget {
    Q_OBJECT

public:
    explicit SpeedUpChart(QWidget* parent = nullptr);

    void set_outlook(const trace::WorkersOutlook& outlook);
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    QRectF plot_area() const;
    double top_of_scale() const;
    QPointF point_of(unsigned workers) const;
    void paint_scales(QPainter& painter) const;

    trace::WorkersOutlook outlook_;
    std::optional<unsigned> pointed_;
};

} // namespace relaylens::tracing
