#pragma once

#include "models/capture/node_detail.h"
#include "models/items/outline_model.h"

#include <QWidget>

class QTreeView;

namespace relaylens::theme {
class Card;
}

namespace relaylens::events {

class BytesView;
class DetailCard;

/// One transaction in three panes: its tree, the selected node, and the bytes of that node's event.
class Inspector : public QWidget {
    Q_OBJECT

public:
    explicit Inspector(QWidget* parent = nullptr);

    void show_transaction(const capture::TransactionSource& source, const QString& name);
    void clear();
    /// Whether the panes still lack what was last asked for.
    bool loading() const { return outline_.loading() || detail_jobs_.busy(); }

Q_SIGNALS:
    /// The user is working here, so the transaction should stay.
    void touched();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void open_outline(const QModelIndex& first_change);
    void read_detail(const QModelIndex& index);
    void show_problem(const QString& problem);
    void show_bytes(const capture::ShownBytes& bytes);

    items::OutlineModel outline_;
    items::Jobs detail_jobs_;
    QTreeView* tree_;
    DetailCard* detail_;
    theme::Card* bytes_card_;
    BytesView* bytes_;
};

} // namespace relaylens::events
