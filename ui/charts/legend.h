#pragma once

#include "ui/charts/plot.h"

#include <QWidget>

namespace relaylens::charts {

/// The names of a plot's lines in one row, as far as they fit.
class Legend : public QWidget {
    Q_OBJECT

public:
    using QWidget::QWidget;

    /// `left_out` counts those that the plot does not show.
    void set_plot(const Plot& plot, std::size_t left_out);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<Line> lines_; ///< Without their points.
    std::size_t left_out_ = 0;
    std::optional<replication::LagThresholds> heat_; ///< Set for a heat map.
};

} // namespace relaylens::charts
