#include "ui/topology/server_table.h"

#include "ui/state/server_actions.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/tables.h"

#include <QContextMenuEvent>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace relaylens::topology {
namespace {

class SparklineDelegate : public QStyledItemDelegate {
public:
    SparklineDelegate(const state::ViewState& view_state, ServerModel* model)
        : QStyledItemDelegate(model), view_state_(view_state), model_(*model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const auto* server = model_.server_at(index.row())) {
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            view_state_.trend(*server).paint(*painter, option.rect.adjusted(8, 4, -8, -5),
                                             theme::color(state_of(view_state_, *server).tone));
            painter->restore();
        }
    }

private:
    const state::ViewState& view_state_;
    const ServerModel& model_;
};

} // namespace

ServerTable::ServerTable(state::ViewState& view_state, QWidget* parent)
    : QTableView(parent), view_state_(view_state), model_(new ServerModel(view_state, this)) {
    setAccessibleName(tr("Servers"));
    QTableView::setModel(model_);
    theme::style_table(*this);
    theme::fit_columns(*this, {.weights = {1, 0, 0, 0, 0, 0, 1}, .narrowest = 12, .expendable = 2});
    setItemDelegateForColumn(ServerModel::LastMinute, new SparklineDelegate(view_state, model_));
    setSortingEnabled(true);
    sortByColumn(ServerModel::Name, Qt::AscendingOrder);

    connect(&view_state, &state::ViewState::changed, this, &ServerTable::refresh);
    connect(this, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const auto* server = model_->server_at(index.row()))
            request_first_action(view_state_, *server);
    });
}

void ServerTable::search(const QString& words) {
    model_->search(words);
    refresh();
}

void ServerTable::refresh() {
    if (!isVisible())
        return;
    model_->refresh();
    const auto* selected = view_state_.selected();
    if (selected && (!currentIndex().isValid() || model_->server_at(currentIndex().row()) != selected))
        setCurrentIndex(model_->index_of(selected->key));
}

void ServerTable::showEvent(QShowEvent* event) {
    QTableView::showEvent(event);
    refresh();
}

void ServerTable::contextMenuEvent(QContextMenuEvent* event) {
    if (currentIndex().isValid())
        pop_up_server_menu(view_state_, this, event->globalPos());
}

void ServerTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    const auto* server = current.isValid() ? model_->server_at(current.row()) : nullptr;
    if (server && server != view_state_.selected())
        view_state_.select(server->key);
}

} // namespace relaylens::topology
