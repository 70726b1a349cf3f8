#pragma once

#include "ui/topology/server_model.h"

#include <QTableView>

namespace relaylens::topology {

/// The graph's twin, with the same selection and actions.
class ServerTable : public QTableView {
    Q_OBJECT

public:
    explicit ServerTable(board::Board& board, QWidget* parent = nullptr);

    void search(const QString& words);

protected:
    void showEvent(QShowEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void refresh();

    board::Board& board_;
    ServerModel* model_;
};

} // namespace relaylens::topology
