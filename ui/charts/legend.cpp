#include "ui/charts/legend.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace relaylens::charts {

void Legend::set_lines(const std::vector<Line>& lines, std::size_t left_out) {
    lines_.clear();
    for (const auto& line : lines)
        lines_.push_back({line.name, line.color, line.emphasized});
    left_out_ = left_out;
    update();
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    constexpr int swatch = 14;
    const auto rest_text = [](std::size_t count) { return tr("%1 more").arg(count); };
    const int room = width() - fontMetrics().horizontalAdvance(rest_text(999));

    QPainter painter(this);
    QRect area = rect().adjusted(6, 0, 0, 0);
    std::size_t unnamed = lines_.size();
    for (const auto& line : lines_) {
        const int end = area.left() + swatch + fontMetrics().horizontalAdvance(line.name) + theme::padding;
        if (end > room)
            break;
        painter.fillRect(area.left(), area.center().y(), swatch - 4, 3, theme::series_color(line.color));
        painter.setPen(line.emphasized ? theme::colors().text : theme::colors().muted);
        painter.drawText(area.adjusted(swatch, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine, line.name);
        area.setLeft(end);
        --unnamed;
    }
    painter.setPen(theme::colors().muted);
    if (unnamed + left_out_ > 0)
        painter.drawText(area, Qt::AlignVCenter, rest_text(unnamed + left_out_));
}

} // namespace relaylens::charts
