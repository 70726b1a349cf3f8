#include "ui/charts/legend.h"

#include "ui/theme/text.h"

#include <QPainter>

#include <algorithm>
#include <ranges>

namespace relaylens::charts {

void Legend::set_plot(const Plot& plot, std::size_t left_out) {
    lines_.clear();
    heat_.reset();
    left_out_ = 0;
    if (plot.style == Style::HeatMap) {
        heat_ = plot.thresholds;
    } else {
        // Those that do not fit are the last, so the lines that stand out come first.
        const auto has_lagged = [&](const Line* line) {
            return std::ranges::any_of(
                line->points, [&](const auto& point) { return point.max >= plot.thresholds.warning; });
        };
        auto lines = plot.lines | std::views::transform([](const Line& line) { return &line; }) |
                     std::ranges::to<std::vector>();
        std::ranges::stable_partition(lines, has_lagged);
        for (const Line* line : lines)
            lines_.push_back({line->name, line->color, line->emphasized});
        left_out_ = left_out;
    }
    update();
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    constexpr int swatch = 14;
    const auto rest_text = [](std::size_t count) { return tr("%1 more").arg(count); };
    const int room = width() - fontMetrics().horizontalAdvance(rest_text(999));

    QPainter painter(this);
    QRect area = rect().adjusted(6, 0, 0, 0);
    const auto add = [&](const QString& name, const QColor& color, bool emphasized = false) {
        const int end = area.left() + swatch + fontMetrics().horizontalAdvance(name) + theme::padding;
        if (end > room)
            return false;
        const int thickness = heat_ ? 9 : 3;
        painter.fillRect(area.left(), area.center().y() - thickness / 2 + 1, swatch - 4, thickness, color);
        painter.setPen(emphasized ? theme::colors().text : theme::colors().muted);
        painter.drawText(area.adjusted(swatch, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine, name);
        area.setLeft(end);
        return true;
    };
    if (heat_) {
        add(tr("in sync"), theme::colors().added);
        add(tr("from %1").arg(theme::qt(format_duration(heat_->warning))), theme::colors().warning);
        add(tr("from %1").arg(theme::qt(format_duration(heat_->critical))), theme::colors().bad);
    }
    std::size_t unnamed = left_out_;
    for (const auto& line : lines_) {
        const int longest = std::max(room / static_cast<int>(lines_.size()) - swatch - theme::padding - 6,
                                     fontMetrics().averageCharWidth() * 18);
        const QString name = fontMetrics().elidedText(line.name, Qt::ElideMiddle, longest);
        unnamed += add(name, theme::series_color(line.color), line.emphasized) ? 0 : 1;
    }
    painter.setPen(theme::colors().muted);
    if (unnamed > 0)
        painter.drawText(area, Qt::AlignVCenter, rest_text(unnamed));
}

} // namespace relaylens::charts
