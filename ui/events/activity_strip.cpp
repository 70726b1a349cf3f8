#include "ui/events/activity_strip.h"

#include "models/base/text.h"
#include "ui/events/gap_marks.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace relaylens::events {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;

constexpr int narrowest_slot = 4;
constexpr qreal label_scale = 0.85;

int label_height() {
    return QFontMetrics(theme::font(label_scale)).height();
}

} // namespace

QString range_text(const log::TimeRange& range, Zone zone) {
    using namespace std::chrono_literals;
    const bool whole = range.from.time_since_epoch() % 1s == 0s && range.to.time_since_epoch() % 1s == 0s;
    const auto text = [&](WallTime time, const char* pattern) {
        return qt(format_time(time, zone, pattern)) +
               (whole ? QString() : u".%1"_s.arg(time.time_since_epoch() % 1s / 1ms, 3, 10, u'0'));
    };
    const bool same_day = format_time(range.from, zone, "%F") == format_time(range.to, zone, "%F");
    return u"%1 – %2"_s.arg(text(range.from, "%F %T"), text(range.to, same_day ? "%T" : "%F %T"));
}

ActivityStrip::ActivityStrip(int bar_height, QWidget* parent) : QWidget(parent) {
    setFixedHeight(bar_height + label_height());
    setCursor(Qt::CrossCursor);
    setAccessibleName(tr("Transactions over time"));
}

void ActivityStrip::set_timeline(log::Timeline timeline, std::vector<log::TimeRange> gaps) {
    gaps_ = std::move(gaps);
    timeline_ = std::move(timeline);
    fit_bars();
}

void ActivityStrip::set_zone(Zone zone) {
    zone_ = zone;
    update();
}

void ActivityStrip::fit_bars() {
    // The bars must not move under the mouse.
    if (!drag_)
        bars_ = timeline_.coarsened(static_cast<std::size_t>(std::max(plot().width(), 0.0)) / narrowest_slot);
    update();
}

QRectF ActivityStrip::plot() const {
    return QRectF(rect()).adjusted(theme::padding, 5, -theme::padding, -label_height());
}

QRectF ActivityStrip::slot_of(std::size_t bar) const {
    const qreal slot = plot().width() / static_cast<qreal>(bars_.bins().size());
    return {plot().left() + slot * static_cast<qreal>(bar), plot().top(), slot, plot().height()};
}

std::size_t ActivityStrip::bar_at(qreal x) const {
    const auto bar = static_cast<std::size_t>(std::max(0.0, x - plot().left()) / slot_of(0).width());
    return std::min(bar, bars_.bins().size() - 1);
}

QString ActivityStrip::describe(std::size_t bar) const {
    const log::Timeline::Bin& bin = bars_.bins()[bar];
    return tr("%1\n%2, %3, %4%5\nClick or drag to list only these.")
        .arg(range_text(bars_.range_of(bar), zone_), qt(format_count(bin.transactions, "transaction")),
             qt(format_count(bin.rows, "row")), qt(format_bytes(bin.bytes)),
             bin.has_large ? tr("\n▲ At least one is large.") : QString());
}

bool ActivityStrip::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || bars_.bins().empty())
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), theme::plain_tooltip(describe(bar_at(help->x()))), this);
    return true;
}

void ActivityStrip::paintEvent(QPaintEvent*) {
    const auto& bins = bars_.bins();
    if (bins.empty())
        return;
    QPainter painter(this);
    const theme::Colors& colors = theme::colors();
    if (drag_)
        painter.fillRect(slot_of(drag_->first).united(slot_of(drag_->second)), colors.selection);
    const std::uint64_t peak = std::ranges::max(bins, {}, &log::Timeline::Bin::transactions).transactions;
    for (std::size_t i = 0; i < bins.size(); ++i) {
        if (bins[i].transactions == 0)
            continue;
        QRectF bar = slot_of(i).adjusted(0, 0, -1, 0);
        if (bins[i].has_large)
            painter.fillRect(bar.toRect(), theme::with_alpha(colors.warning, 0.45F));
        bar.setTop(bar.bottom() - std::max(2.0, bar.height() * static_cast<qreal>(bins[i].transactions) /
                                                    static_cast<qreal>(peak)));
        painter.fillRect(bar.toRect(), bins[i].has_large ? colors.warning : colors.bar);
    }

    paint_gaps(painter, plot(), {bars_.range_of(0).from, bars_.range_of(bins.size() - 1).to}, gaps_);

    const QRectF labels(plot().bottomLeft(), QSizeF(plot().width(), label_height()));
    const log::TimeRange first = bars_.range_of(0);
    painter.setFont(theme::font(label_scale));
    painter.setPen(colors.muted);
    painter.drawText(labels, Qt::AlignLeft, qt(format_time(first.from, zone_, "%F %T")));
    painter.drawText(
        labels, Qt::AlignHCenter,
        tr("bars of %1, the highest with %2")
            .arg(qt(format_duration(first.to - first.from)), qt(format_count(peak, "transaction"))));
    painter.drawText(labels, Qt::AlignRight,
                     qt(format_time(bars_.range_of(bins.size() - 1).to, zone_, "%F %T")));
}

void ActivityStrip::resizeEvent(QResizeEvent*) {
    fit_bars();
}

void ActivityStrip::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || bars_.bins().empty())
        return;
    drag_.emplace(bar_at(event->position().x()), bar_at(event->position().x()));
    update();
}

void ActivityStrip::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_)
        return;
    drag_->second = bar_at(event->position().x());
    update();
}

void ActivityStrip::mouseReleaseEvent(QMouseEvent* event) {
    if (!drag_)
        return;
    const std::size_t last = bar_at(event->position().x());
    const log::TimeRange range{bars_.range_of(std::min(drag_->first, last)).from,
                               bars_.range_of(std::max(drag_->first, last)).to};
    drag_.reset();
    fit_bars();
    Q_EMIT range_chosen(range);
}

} // namespace relaylens::events
