#include "ui/gtids/gtids_view.h"

#include "ui/gtids/compare_panel.h"
#include "ui/gtids/coverage_panel.h"

#include <QBoxLayout>
#include <QSplitter>

namespace relaylens::gtids {

GtidsView::GtidsView(state::ViewState& view_state, QWidget* parent) : QWidget(parent) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    layout->addWidget(theme::splitter(
        Qt::Vertical, {{new CoveragePanel(view_state), 2}, {new ComparePanel(view_state), 1}}));
}

} // namespace relaylens::gtids
