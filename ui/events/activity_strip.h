#pragma once

#include "models/log/browse/timeline.h"

#include <QWidget>

namespace relaylens::events {

/// Transactions over time, as bars. Those with a large transaction stand out.
class ActivityStrip : public QWidget {
    Q_OBJECT

public:
    explicit ActivityStrip(int bar_height, QWidget* parent = nullptr);

    void set_timeline(log::Timeline timeline, std::vector<log::TimeRange> gaps = {});
    void set_zone(Zone zone);

Q_SIGNALS:
    /// The user has clicked a bar or dragged across some.
    void range_chosen(const log::TimeRange& range);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    QRectF plot() const;
    QRectF slot_of(std::size_t bar) const;
    std::size_t bar_at(qreal x) const;
    QString describe(std::size_t bar) const;
    void fit_bars();

    log::Timeline timeline_;
    log::Timeline bars_;
    std::vector<log::TimeRange> gaps_;
    Zone zone_ = Zone::Local;
    /// The bars on which the drag began and where it is now.
    std::optional<std::pair<std::size_t, std::size_t>> drag_;
};

/// "2027-01-01 14:01:48 – 14:01:50", with fractions of a second where they matter.
QString range_text(const log::TimeRange& range, Zone zone);

} // namespace relaylens::events
