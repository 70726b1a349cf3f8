#include "ui/events/gap_marks.h"

#include "ui/events/transaction_list.h"
#include "ui/theme/theme.h"

#include <QPainter>

#include <algorithm>

namespace relaylens::events {

std::vector<log::TimeRange> gap_times(const log::TransactionIndex& index) {
    std::vector<log::TimeRange> times;
    for (const log::Gap& gap : index.gaps()) {
        const auto before = index.find(gap.next - 1), after = index.find(gap.next);
        if (before || after)
            times.push_back({(before ? before : after)->record.time, (after ? after : before)->record.time});
    }
    return times;
}

void paint_gaps(QPainter& painter, const QRectF& plot, const log::TimeRange& shown,
                const std::vector<log::TimeRange>& gaps) {
    constexpr qreal min_half_width = 2;
    const auto x_of = [&](WallTime time) {
        return plot.left() + plot.width() * to_seconds(time - shown.from) / to_seconds(shown.to - shown.from);
    };
    for (const log::TimeRange& gap : gaps) {
        const QRectF area = plot & QRectF(QPointF(x_of(gap.from) - min_half_width, plot.top()),
                                          QPointF(x_of(gap.to) + min_half_width, plot.bottom()));
        painter.fillRect(area, theme::with_alpha(theme::colors().warning, 0.12F));
        painter.fillRect(area, QBrush(theme::colors().warning, Qt::BDiagPattern));
    }
}

void paint_gaps(const TransactionList& list) {
    const items::TransactionListModel& model = list.transactions();
    if (!model.listing() || !model.listing()->in_log_order())
        return;
    const std::vector<log::Gap> gaps = model.listing()->index()->gaps();
    QPainter painter(list.viewport());
    painter.setPen(QPen(theme::colors().warning, 2, Qt::DashLine));
    for (int row = list.rowAt(0); !gaps.empty() && row >= 0 && row < model.rowCount(); ++row) {
        const int y = list.rowViewportPosition(row) + 1;
        if (y > list.viewport()->height())
            break;
        const auto above = model.transaction_at(row - 1), below = model.transaction_at(row);
        // A filter may hide the neighbours of a gap.
        const auto lies_between = [&](const log::Gap& gap) {
            return gap.next <= below->number && (!above || gap.next > above->number);
        };
        if (below && std::ranges::any_of(gaps, lies_between))
            painter.drawLine(0, y, list.viewport()->width(), y);
    }
}

} // namespace relaylens::events
