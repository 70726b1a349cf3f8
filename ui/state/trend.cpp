#include "ui/state/trend.h"

#include "models/topology/graph.h"
#include "ui/state/appearance.h"

#include <QPainter>

namespace relaylens::state {

constexpr Duration max_span = std::chrono::minutes(1);
constexpr Duration min_span = std::chrono::seconds(15);

void Trend::add(WallTime time, const replication::Server& server) {
    const auto* channel = worst_channel(server);
    if (std::exchange(of_lag_, channel != nullptr) != (channel != nullptr))
        samples_.clear();
    std::erase_if(samples_,
                  [&](const Sample& old) { return old.time < time - max_span || old.time >= time; });

    std::optional<double> value;
    if (replication::is_answering(server))
        value = channel ? best_reading(channel->lag).transform(to_seconds) : server.transactions_per_second;
    samples_.push_back({time, value});
}

double Trend::peak() const {
    double peak = 0;
    for (const auto& sample : samples_)
        peak = std::max(peak, sample.value.value_or(0));
    return peak;
}

void Trend::paint(QPainter& painter, const QRectF& area, const QColor& color) const {
    if (samples_.empty())
        return;
    // A scale of at least one keeps milliseconds of noise flat.
    const double top = std::max(peak(), 1.0);
    const WallTime end = samples_.back().time;
    const double span = to_seconds(std::max(end - samples_.front().time, min_span));

    painter.setPen(QPen(color, 1.3));
    QPolygonF line;
    for (const auto& [time, value] : samples_) {
        if (value)
            line.append({area.right() - area.width() * to_seconds(end - time) / span,
                         area.bottom() - area.height() * *value / top});
        else
            painter.drawPolyline(std::exchange(line, {}));
    }
    painter.drawPolyline(line);
}

} // namespace relaylens::state
