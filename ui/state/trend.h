#pragma once

#include "models/topology/snapshot.h"

class QColor;
class QPainter;
class QRectF;

namespace relaylens::state {

/// A server's last minute: its lag in seconds or, if it is no replica, its transactions per second.
class Trend {
public:
    void add(WallTime time, const replication::Server& server);
    double peak() const;
    /// As a sparkline, broken where the value was unknown.
    void paint(QPainter& painter, const QRectF& area, const QColor& color) const;

private:
    struct Sample {
        WallTime time;
        std::optional<double> value;
    };

    std::vector<Sample> samples_;
    bool of_lag_ = false;
};

} // namespace relaylens::state
