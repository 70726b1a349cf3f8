#include "ui/theme/tables.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QTextLayout>

namespace relaylens::theme {
namespace {

/// Unlike Qt's own, it keeps a cell's colour in a selected row, and wraps inside a word that is too long.
class TextDelegate : public QStyledItemDelegate {
public:
    TextDelegate(QTableView& table, int max_lines)
        : QStyledItemDelegate(&table), table_(table), max_lines_(max_lines) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& given,
               const QModelIndex& index) const override {
        const QStyleOptionViewItem option = option_for(given, index);
        painter->save();
        painter->fillRect(option.rect, option.state & QStyle::State_Selected ? QBrush(colors().selection)
                                                                             : option.backgroundBrush);
        painter->setFont(option.font);
        painter->setPen(option.palette.color(QPalette::Text));
        painter->setClipRect(option.rect);
        QRect line = option.rect.adjusted(gap, 0, -gap, 0);
        line.setHeight(row_height());
        for (const QString& text : lines_of(option, line.width())) {
            painter->drawText(line, static_cast<int>(option.displayAlignment) | Qt::TextSingleLine, text);
            line.translate(0, option.fontMetrics.height());
        }
        painter->restore();
    }

    /// The width is that of one line, and the height that of the lines at the column's present width.
    QSize sizeHint(const QStyleOptionViewItem& given, const QModelIndex& index) const override {
        const QStyleOptionViewItem option = option_for(given, index);
        if (table_.columnSpan(index.row(), index.column()) > 1)
            return {0, row_height()};
        const auto lines =
            max_lines_ == 1 ? 1 : lines_of(option, table_.columnWidth(index.column()) - 2 * gap).size();
        return {option.fontMetrics.horizontalAdvance(option.text) + 2 * gap + 1,
                row_height() + static_cast<int>(lines - 1) * option.fontMetrics.height()};
    }

private:
    QStyleOptionViewItem option_for(QStyleOptionViewItem option, const QModelIndex& index) const {
        initStyleOption(&option, index);
        option.text.replace(QChar::LineSeparator, u' ');
        return option;
    }

    QStringList lines_of(const QStyleOptionViewItem& option, int width) const {
        if (max_lines_ == 1 || option.fontMetrics.horizontalAdvance(option.text) < width)
            return {option.fontMetrics.elidedText(option.text, Qt::ElideMiddle, width)};
        // A figure stays with its unit, and minutes with their seconds.
        static const QRegularExpression inside_figure(
            QStringLiteral(R"((?<=\d) (?=[a-zA-Z]{1,3}\b)|(?<=\d min) (?=\d))"));
        QTextLayout layout(breakable(option.text).replace(inside_figure, QChar(QChar::Nbsp)), option.font);
        QTextOption wrapping;
        wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        layout.setTextOption(wrapping);
        layout.beginLayout();
        QStringList lines;
        for (QTextLine line; lines.size() < max_lines_ && (line = layout.createLine()).isValid();) {
            line.setLineWidth(width);
            const QString rest = layout.text().sliced(line.textStart());
            lines.append(lines.size() + 1 < max_lines_
                             ? rest.first(line.textLength())
                             : option.fontMetrics.elidedText(rest, Qt::ElideRight, width));
        }
        layout.endLayout();
        return lines;
    }

    const QTableView& table_;
    int max_lines_;
};

} // namespace

void style_table(QTableView& table, int max_lines) {
    table.setProperty("padded", true);
    table.setItemDelegate(new TextDelegate(table, max_lines));
    table.setShowGrid(false);
    table.setWordWrap(max_lines > 1);
    table.setTabKeyNavigation(false);
    table.setSelectionBehavior(QTableView::SelectRows);
    table.setSelectionMode(QTableView::SingleSelection);
    table.setHorizontalScrollMode(QTableView::ScrollPerPixel);
    if (max_lines > 1) {
        table.setVerticalScrollMode(QTableView::ScrollPerPixel);
        table.verticalScrollBar()->setSingleStep(row_height());
        table.verticalHeader()->setResizeContentsPrecision(-1);
    }
    table.verticalHeader()->hide();
    table.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table.verticalHeader()->setDefaultSectionSize(row_height());
    table.horizontalHeader()->setHighlightSections(false);
    table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table.horizontalHeader()->setTextElideMode(Qt::ElideMiddle);
    table.horizontalHeader()->setStretchLastSection(true);
}

} // namespace relaylens::theme
