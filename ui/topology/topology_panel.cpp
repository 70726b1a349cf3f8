#include "ui/topology/topology_panel.h"

#include "models/base/text.h"
#include "ui/theme/controls.h"
#include "ui/theme/search_field.h"
#include "ui/theme/text.h"
#include "ui/topology/graph_view.h"
#include "ui/topology/server_table.h"

#include <QButtonGroup>
#include <QLineEdit>
#include <QShortcut>
#include <QStackedWidget>

namespace relaylens::topology {

constexpr int table_form = 1;

TopologyPanel::TopologyPanel(state::ViewState& view_state, QWidget* parent) : Card(tr("Topology"), parent) {
    auto* graph = new GraphView(view_state);
    auto* table = new ServerTable(view_state);
    auto* pages = new QStackedWidget;
    pages->addWidget(graph);
    pages->addWidget(table);
    add_body(pages);
    setFocusProxy(graph);

    auto* connect_all = theme::button(tr("Connect all"));
    add_tool(connect_all);
    connect_all->hide();
    connect(connect_all, &QPushButton::clicked, &view_state, &state::ViewState::connect_all_requested);

    auto* search = theme::search_field(tr("Search"));
    search->setAccessibleName(tr("Search servers"));
    add_tool(search);
    search->hide();
    connect(search, &QLineEdit::textChanged, table, &ServerTable::search);
    connect(search, &QLineEdit::returnPressed, table, [table] {
        table->selectRow(0);
        table->setFocus();
    });

    auto* fit = theme::button(tr("Fit"));
    fit->setToolTip(tr("Show the whole graph. Scroll to zoom, drag to pan."));
    add_tool(fit);
    connect(fit, &QPushButton::clicked, graph, &GraphView::fit);

    forms_ = add_choices({tr("Graph"), tr("Table")});
    connect(forms_, &QButtonGroup::idClicked, this, [=, this](int form) {
        pages->setCurrentIndex(form);
        setFocusProxy(pages->currentWidget());
        fit->setVisible(pages->currentWidget() == graph);
        search->setVisible(pages->currentWidget() == table);
    });
    new QShortcut(QKeySequence::Find, this, [this, search] {
        show_table();
        search->setFocus();
        search->selectAll();
    });

    connect(&view_state, &state::ViewState::changed, this, [this, &view_state, connect_all] {
        const auto count = [&](replication::Contact contact) {
            return std::ranges::count(view_state.servers(), contact, &state::Server::contact);
        };
        const auto seen = count(replication::Contact::Seen);
        const auto readers = count(replication::Contact::Reader);
        QString subtitle = theme::qt(format_count(view_state.servers().size() - readers, "server"));
        if (seen > 0)
            subtitle += tr(" · %1 not connected").arg(seen);
        if (readers > 0)
            subtitle += theme::qt(" · " + format_count(readers, "binlog reader"));
        set_subtitle(subtitle);
        connect_all->setVisible(seen > 0 && !view_state.past());
    });
}

bool TopologyPanel::shows_table() const {
    return forms_->checkedId() == table_form;
}

void TopologyPanel::show_table() {
    forms_->button(table_form)->click();
}

} // namespace relaylens::topology
