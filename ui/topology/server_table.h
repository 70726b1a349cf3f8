#pragma once

#include "ui/topology/server_model.h"

#include <QTableView>

namespace relaylens::topology {

/// The graph's twin, with the same selection and actions.
class ServerTable : public QTableView {
    Q_OBJECT

public:
    explicit ServerTable(state::ViewState& view_state, QWidget* parent = nullptr);

    void search(const QString& words);

protected:
    void showEvent(QShowEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void refresh();

    state::ViewState& view_state_;
    ServerModel* model_;
};

} // namespace relaylens::topology
