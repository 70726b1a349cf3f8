#include "ui/theme/tables.h"

#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QTableView>

namespace relaylens::theme {

void style_table(QTableView& table, std::initializer_list<int> widths) {
    table.setProperty("padded", true);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setSelectionBehavior(QTableView::SelectRows);
    table.setSelectionMode(QTableView::SingleSelection);
    table.setHorizontalScrollMode(QTableView::ScrollPerPixel);
    table.verticalHeader()->hide();
    table.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table.verticalHeader()->setDefaultSectionSize(row_height());
    table.horizontalHeader()->setHighlightSections(false);
    table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table.horizontalHeader()->setStretchLastSection(true);
    for (int column = 0; const int digits : widths)
        table.setColumnWidth(column++, digits * table.fontMetrics().horizontalAdvance(u'0'));
}

} // namespace relaylens::theme
