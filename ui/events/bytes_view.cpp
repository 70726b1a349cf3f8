#include "ui/events/bytes_view.h"

#include "ui/events/cell_view.h"
#include "ui/theme/theme.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace relaylens::events {
namespace {

constexpr int hex_stride = 3;

int line_height() {
    return theme::row_height() - 4;
}

} // namespace

BytesView::BytesView(QWidget* parent) : QAbstractScrollArea(parent) {
    setFont(theme::monospace_font());
    setAccessibleName(tr("Bytes"));
    setContextMenuPolicy(Qt::ActionsContextMenu);
    add_local_action(*this, tr("Copy as hexadecimal"), QKeySequence::Copy,
                     [this] { QGuiApplication::clipboard()->setText(highlighted_hex()); });
}

void BytesView::set_bytes(log::ShownBytes bytes) {
    shown_ = std::move(bytes);
    update_scroll_range();
    verticalScrollBar()->setValue(0);
    highlight(shown_.focus);
}

void BytesView::highlight(log::ByteRange range) {
    shown_.focus = range;
    if (range.size > 0 && range.offset - shown_.offset < shown_.bytes.size() &&
        !visible_bytes().contains(range.offset))
        verticalScrollBar()->setValue(
            static_cast<int>((range.offset - shown_.offset) / line_layout().per_line) - 1);
    viewport()->update();
}

QString BytesView::highlighted_hex() const {
    const QByteArray all = QByteArray::fromStdString(shown_.bytes);
    const auto [offset, size] = shown_.focus;
    const QByteArray part =
        size == 0 ? all
                  : all.mid(static_cast<qsizetype>(offset - shown_.offset), static_cast<qsizetype>(size));
    return QString::fromLatin1(part.toHex(' '));
}

qreal BytesView::character_width() const {
    return QFontMetricsF(font()).horizontalAdvance(u'0');
}

BytesView::Layout BytesView::line_layout() const {
    const int room = static_cast<int>((viewport()->width() - theme::padding) / character_width());
    // Offsets are decimal, as in SHOW BINLOG EVENTS.
    Layout result{.hex_start =
                      static_cast<int>(QString::number(shown_.offset + shown_.bytes.size()).size()) + 2};
    const auto needed = [&](int per_line, int stride) { return result.hex_start + per_line * stride; };
    result.per_line = needed(16, hex_stride + 1) < room ? 16 : needed(8, hex_stride) <= room ? 8 : 4;
    result.text_start = needed(result.per_line, hex_stride) + 1;
    result.has_text = result.text_start + result.per_line <= room;
    return result;
}

int BytesView::visible_lines() const {
    return std::max(1, viewport()->height() / line_height());
}

log::ByteRange BytesView::visible_bytes() const {
    const std::uint64_t per_line = line_layout().per_line;
    const std::uint64_t skipped = std::min(verticalScrollBar()->value() * per_line, shown_.bytes.size());
    return {shown_.offset + skipped, std::min(visible_lines() * per_line, shown_.bytes.size() - skipped)};
}

QRectF BytesView::cell(std::uint64_t offset, int start, int stride, int characters) const {
    const int per_line = line_layout().per_line, number = static_cast<int>(offset - shown_.offset);
    const int line = number / per_line - verticalScrollBar()->value();
    return {theme::padding + (start + number % per_line * stride) * character_width(),
            static_cast<qreal>(line * line_height() + 2), characters * character_width(),
            static_cast<qreal>(line_height())};
}

QRect BytesView::rect_of_byte(std::uint64_t offset) const {
    return cell(offset, line_layout().hex_start, hex_stride, 2).toAlignedRect();
}

void BytesView::update_scroll_range() {
    const int per_line = line_layout().per_line;
    const int lines = (static_cast<int>(shown_.bytes.size()) + per_line - 1) / per_line;
    verticalScrollBar()->setPageStep(visible_lines());
    verticalScrollBar()->setRange(0, std::max(0, lines - visible_lines()));
}

void BytesView::resizeEvent(QResizeEvent*) {
    update_scroll_range();
}

void BytesView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    const theme::Colors& colors = theme::colors();
    const Layout layout = line_layout();
    const auto draw = [&](const QRectF& place, const QString& text, bool lit, const QColor& color) {
        if (lit)
            painter.fillRect(place.adjusted(-1, 2, 1, -2), colors.selection);
        painter.setPen(lit ? colors.accent : color);
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, text);
    };
    const log::ByteRange visible = visible_bytes();
    for (std::uint64_t at = visible.offset; visible.contains(at); ++at) {
        const auto byte = static_cast<unsigned char>(shown_.bytes[at - shown_.offset]);
        const bool lit = shown_.focus.contains(at);
        if ((at - shown_.offset) % layout.per_line == 0)
            draw(cell(at, 0, 0, layout.hex_start - 2), QString::number(at), false, colors.muted);
        draw(cell(at, layout.hex_start, hex_stride, 2), QString::number(byte, 16).rightJustified(2, u'0'),
             lit, colors.text);
        if (layout.has_text)
            draw(cell(at, layout.text_start, 1, 1), QChar(byte >= ' ' && byte <= '~' ? char16_t{byte} : u'·'),
                 lit, colors.muted);
    }
}

void BytesView::mousePressEvent(QMouseEvent* event) {
    const Layout layout = line_layout();
    const log::ByteRange visible = visible_bytes();
    for (std::uint64_t at = visible.offset; event->button() == Qt::LeftButton && visible.contains(at); ++at) {
        if (cell(at, layout.hex_start, hex_stride, hex_stride).contains(event->position()) ||
            (layout.has_text && cell(at, layout.text_start, 1, 1).contains(event->position()))) {
            Q_EMIT byte_clicked(at);
            return;
        }
    }
}

} // namespace relaylens::events
