#include "ui/overview/overview_view.h"

#include "ui/findings/findings_panel.h"
#include "ui/overview/details_panel.h"

#include <QBoxLayout>
#include <QSplitter>

namespace relaylens::overview {

OverviewView::OverviewView(state::ViewState& view_state, ReadRecord read, QWidget* parent)
    : QWidget(parent), topology_(new topology::TopologyPanel(view_state)),
      lag_(new LagPanel(view_state, std::move(read))) {
    setFocusProxy(topology_);
    auto* left = theme::splitter(Qt::Vertical, {{topology_, 1}, {lag_, 1}});
    auto* right = theme::splitter(
        Qt::Vertical, {{new findings::FindingsPanel(view_state), 1}, {new DetailsPanel(view_state), 1}});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    layout->addWidget(theme::splitter(Qt::Horizontal, {{left, 69}, {right, 31}}));
}

} // namespace relaylens::overview
