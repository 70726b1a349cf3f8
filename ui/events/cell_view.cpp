#include "ui/events/cell_view.h"

#include "models/items/cell.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolTip>

namespace relaylens::events {
namespace {

using items::Cell;

constexpr int cell_padding = 6;

QColor color_of(Cell::Ink ink) {
    using enum theme::Tone;
    return theme::color(std::array{Normal, Muted, Good, Warning, Bad}[std::to_underlying(ink)]);
}

class CellDelegate : public QStyledItemDelegate {
public:
    explicit CellDelegate(QObject* parent)
        : QStyledItemDelegate(parent),
          fonts_{theme::font(), theme::font(1, QFont::DemiBold), theme::monospace_font(), theme::font()} {
        fonts_[std::to_underlying(Cell::Face::Keyword)].setItalic(true);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        auto cell = index.data(Cell::role).value<Cell>();
        const theme::Colors& colors = theme::colors();
        painter->save();
        if (cell.mark != Cell::Mark::None)
            painter->fillRect(option.rect, cell.mark == Cell::Mark::Added ? colors.added : colors.removed);
        else if (option.state & QStyle::State_Selected)
            painter->fillRect(option.rect, colors.selection);
        if (cell.bar > 0) {
            QRectF bar = QRectF(option.rect).adjusted(2, 2, -2, -2);
            bar.setWidth(bar.width() * cell.bar);
            painter->fillRect(bar, theme::with_alpha(colors.bar, 0.35F));
        }
        const bool selects_cells = static_cast<const QAbstractItemView*>(parent())->selectionBehavior() ==
                                   QAbstractItemView::SelectItems;
        if (selects_cells && (option.state & QStyle::State_Selected)) {
            painter->setPen(colors.accent);
            painter->drawRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5));
        }

        const QRect room = option.rect.adjusted(cell_padding, 0, -cell_padding, 0);
        shorten_qualified_name(cell, room.width());
        const int baseline =
            room.top() + (room.height() - option.fontMetrics.height()) / 2 + option.fontMetrics.ascent();
        int x = room.left() + (cell.numeric ? std::max(0, room.width() - width_of(cell)) : 0);
        for (const Cell::Span& span : cell.spans) {
            const QFontMetrics metrics(font_of(span));
            const int width = metrics.horizontalAdvance(span.text), left = room.right() + 1 - x;
            painter->setFont(font_of(span));
            painter->setPen(color_of(span.ink));
            const bool is_name = span.ink == Cell::Ink::Normal && span.face != Cell::Face::Code;
            const auto elision = is_name ? Qt::ElideMiddle : Qt::ElideRight;
            painter->drawText(x, baseline,
                              width <= left ? span.text : metrics.elidedText(span.text, elision, left));
            if (width > left)
                break;
            x += width;
        }
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        return {width_of(index.data(Cell::role).value<Cell>()) + 2 * cell_padding, theme::row_height()};
    }

    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override {
        const auto cell = index.data(Cell::role).value<Cell>();
        QStringList lines{width_of(cell) + 2 * cell_padding > option.rect.width() ? cell.text() : QString(),
                          cell.help};
        lines.removeAll(QString());
        QToolTip::showText(event->globalPos(),
                           lines.isEmpty() ? QString() : theme::plain_tooltip(lines.join(u'\n')),
                           view->viewport(), option.rect);
        return true;
    }

private:
    const QFont& font_of(const Cell::Span& span) const { return fonts_[std::to_underlying(span.face)]; }

    /// A schema or an origin gives way to the table or the number after it, and a name keeps its end.
    void shorten_qualified_name(Cell& cell, int room) const {
        if (cell.spans.size() < 2 || cell.spans.front().ink != Cell::Ink::Muted)
            return;
        const auto shorten = [&](Cell::Span& span, int min_digits) {
            const QFontMetrics metrics(font_of(span));
            if (const int excess = width_of(cell) - room; excess > 0)
                span.text = metrics.elidedText(span.text, Qt::ElideMiddle,
                                               std::max(metrics.horizontalAdvance(span.text) - excess - 1,
                                                        min_digits * metrics.horizontalAdvance(u'0')));
        };
        shorten(cell.spans[0], 5);
        if (cell.spans[1].face == Cell::Face::Text)
            shorten(cell.spans[1], 10);
    }

    int width_of(const Cell& cell) const {
        int width = 0;
        for (const Cell::Span& span : cell.spans)
            width += QFontMetrics(font_of(span)).horizontalAdvance(span.text);
        return width;
    }

    std::array<QFont, 4> fonts_;
};

} // namespace

void show_cells(QAbstractItemView& view) {
    view.setItemDelegate(new CellDelegate(&view));
    view.setEditTriggers(QAbstractItemView::NoEditTriggers);
    view.setTabKeyNavigation(false);
    view.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view.setContextMenuPolicy(Qt::ActionsContextMenu);
}

void show_cell_table(QTableView& table) {
    show_cells(table);
    table.setShowGrid(false);
    table.setCornerButtonEnabled(false);
    table.verticalHeader()->hide();
    table.verticalHeader()->setDefaultSectionSize(theme::row_height());
    table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table.horizontalHeader()->setStretchLastSection(true);
    // To paint itself, a header asks whether its column is selected, which looks at every selected row.
    table.horizontalHeader()->setSelectionModel(new QItemSelectionModel(table.model(), &table));
}

void copy_line(const QModelIndex& index) {
    QStringList cells;
    for (QModelIndex cell = index.siblingAtColumn(0); cell.isValid();
         cell = cell.siblingAtColumn(cell.column() + 1))
        cells << cell.data().toString();
    QGuiApplication::clipboard()->setText(cells.join(u'\t'));
}

QAction* add_local_action(QWidget& widget, const QString& text, const QKeySequence& shortcut,
                          std::function<void()> triggered) {
    QAction* action = widget.addAction(text, shortcut, &widget, std::move(triggered));
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    return action;
}

} // namespace relaylens::events
