#pragma once

#include "models/drawing/axis_ticks.h"
#include "ui/charts/plot.h"

#include <QCoreApplication>
#include <QRectF>

class QPainter;

namespace relaylens::charts {

/// Where a plot lies in a widget, and the painting of all but its lines. Qt Charts' own axes know neither
/// UTC nor gaps.
class Canvas {
    Q_DECLARE_TR_FUNCTIONS(relaylens::charts::Canvas)

public:
    /// `plot` must outlive the canvas.
    Canvas(const Plot& plot, Zone zone, QSize size);

    QRectF lag_area() const { return lag_area_; }
    Duration top_lag() const { return lag_ticks_.back().value; }
    double x_of(WallTime time) const;
    double y_of(Duration lag) const;
    WallTime time_at(double x) const;

    /// All but the lines, the cursor and the crosshair.
    void paint_backdrop(QPainter& painter) const;
    void paint_crosshair(QPainter& painter, QPointF place) const;
    /// Marks the moment that the window shows.
    void paint_cursor(QPainter& painter, WallTime time) const;

    /// What the crosshair shows at one place, as lines of text.
    struct Reading {
        struct Entry {
            QString text;
            const Line* line = nullptr; ///< Null for the time and the writes.
            const history::LagPoint* point = nullptr;
        };
        WallTime time;
        std::vector<Entry> entries;
        /// The nearest line there that is clickable and above zero.
        std::optional<Entry> target;
        /// The place is on the target's line, where that stands clear of zero. One click then asks why.
        bool on_spike = false;
    };
    Reading reading_at(QPointF place) const;

private:
    void paint_scales(QPainter& painter) const;
    void paint_thresholds(QPainter& painter) const;
    void paint_marks(QPainter& painter) const;
    void paint_heat(QPainter& painter) const;
    /// Of a line in a heat map.
    QRectF row_of(std::size_t index) const;
    /// All, but in a heat map only the one at `y`.
    std::span<const Line> lines_at(double y) const;
    bool is_on_spike(const Reading::Entry& entry, double y) const;
    void paint_gaps(QPainter& painter) const;
    void paint_writes(QPainter& painter) const;
    void paint_shade(QPainter& painter, const Line& line) const;

    const Plot& plot_;
    Zone zone_;
    std::vector<drawing::Tick<Duration>> lag_ticks_;
    QRectF lag_area_;
    QRectF writes_area_;
};

} // namespace relaylens::charts
