#include "ui/gtids/interval_bar.h"

#include "ui/theme/theme.h"

#include <QCoreApplication>
#include <QPainter>

namespace relaylens::gtids {
namespace {

struct PartText {
    Q_DECLARE_TR_FUNCTIONS(relaylens::gtids::Part)
};

constexpr int thinnest_mark = 4;

} // namespace

QString name_of(Part part) {
    return std::array{PartText::tr("executed"), PartText::tr("purged"), PartText::tr("not applied"),
                      PartText::tr("missing"), PartText::tr("errant")}[std::to_underlying(part)];
}

void paint_part(QPainter& painter, const QRect& area, Part part) {
    const auto& colors = theme::colors();
    painter.fillRect(area, std::array{colors.bar, colors.border, colors.accent, colors.warning,
                                      colors.bad}[std::to_underlying(part)]);
    if (part == Part::Missing)
        painter.fillRect(area.adjusted(1, 1, -1, -1), theme::with_alpha(colors.surface, 0.7F));
    if (part == Part::Purged)
        painter.fillRect(area, QBrush(colors.muted, Qt::BDiagPattern));
}

std::vector<std::pair<int, int>> columns_of(std::span<const gtid::Interval> intervals, std::int64_t last,
                                            int width) {
    const auto edge = [&](std::int64_t number) {
        return static_cast<double>(number) / static_cast<double>(last) * width;
    };
    const auto last_column = [&](const gtid::Interval& interval) {
        return std::clamp(static_cast<int>(std::ceil(edge(interval.last))) - 1, 0, width - 1);
    };
    std::vector<std::pair<int, int>> runs;
    for (auto next = intervals.begin(); next != intervals.end();) {
        const int end = last_column(*next);
        const int start = std::min(static_cast<int>(edge(next->first - 1)), end);
        if (!runs.empty() && start <= runs.back().second + 1)
            runs.back().second = end;
        else
            runs.emplace_back(start, end);
        next = std::ranges::upper_bound(next, intervals.end(), end, {}, last_column);
    }
    return runs;
}

void paint_bar(QPainter& painter, const QRect& area, const Holding& holding, const OriginRange& range) {
    if (area.width() < 2 * thinnest_mark)
        return;
    painter.fillRect(area, theme::colors().window);
    for (const auto part : all_parts) {
        for (const auto& [first, last] :
             columns_of(holding.intervals(part, range.origin), range.last, area.width())) {
            const int width = std::max(last - first + 1, part >= Part::Received ? thinnest_mark : 1);
            paint_part(
                painter,
                {area.left() + std::min(first, area.width() - width), area.top(), width, area.height()},
                part);
        }
    }
}

} // namespace relaylens::gtids
