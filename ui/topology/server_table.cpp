#include "ui/topology/server_table.h"

#include "ui/board/server_actions.h"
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
    SparklineDelegate(const board::Board& board, ServerModel* model)
        : QStyledItemDelegate(model), board_(board), model_(*model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const auto* server = model_.server_at(index.row())) {
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            board_.trend(*server).paint(*painter, option.rect.adjusted(8, 4, -8, -5),
                                        theme::color(state_of(board_, *server).tone));
            painter->restore();
        }
    }

private:
    const board::Board& board_;
    const ServerModel& model_;
};

} // namespace

ServerTable::ServerTable(board::Board& board, QWidget* parent)
    : QTableView(parent), board_(board), model_(new ServerModel(board, this)) {
    setAccessibleName(tr("Servers"));
    QTableView::setModel(model_);
    theme::style_table(*this);
    theme::fit_columns(*this, {.weights = {1, 0, 0, 0, 0, 0, 1}, .narrowest = 12, .expendable = 2});
    setItemDelegateForColumn(ServerModel::LastMinute, new SparklineDelegate(board, model_));
    setSortingEnabled(true);
    sortByColumn(ServerModel::Name, Qt::AscendingOrder);

    connect(&board, &board::Board::changed, this, &ServerTable::refresh);
    connect(this, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const auto* server = model_->server_at(index.row()))
            request_first_action(board_, *server);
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
    const auto* selected = board_.selected();
    if (selected && (!currentIndex().isValid() || model_->server_at(currentIndex().row()) != selected))
        setCurrentIndex(model_->index_of(selected->key));
}

void ServerTable::showEvent(QShowEvent* event) {
    QTableView::showEvent(event);
    refresh();
}

void ServerTable::contextMenuEvent(QContextMenuEvent* event) {
    if (currentIndex().isValid())
        pop_up_server_menu(board_, this, event->globalPos());
}

void ServerTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    const auto* server = current.isValid() ? model_->server_at(current.row()) : nullptr;
    if (server && server != board_.selected())
        board_.select(server->key);
}

} // namespace relaylens::topology
