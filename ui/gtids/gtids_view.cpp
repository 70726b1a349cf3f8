#include "ui/gtids/gtids_view.h"

#include "ui/gtids/compare_panel.h"
#include "ui/gtids/ledger_panel.h"

#include <QBoxLayout>
#include <QSplitter>

namespace relaylens::gtids {

GtidsView::GtidsView(board::Board& board, QWidget* parent) : QWidget(parent) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    layout->addWidget(
        theme::splitter(Qt::Vertical, {{new LedgerPanel(board), 2}, {new ComparePanel(board), 1}}));
}

} // namespace relaylens::gtids
