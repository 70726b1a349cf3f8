#pragma once

#include "models/items/outline_model.h"
#include "models/log/browse/node_detail.h"
#include "models/report/extract/extract.h"
#include "ui/theme/theme.h"

#include <QWidget>

class QPushButton;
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

    void show_transaction(const log::TransactionSource& source, const QString& name,
                          const log::Filter& filter, std::optional<std::uint64_t> change);
    void clear();
    /// Whether the panes still lack what was last asked for.
    bool loading() const { return outline_.loading() || detail_jobs_.busy(); }

Q_SIGNALS:
    /// The user is working here, so the transaction should stay.
    void touched();
    /// To be added to the filter.
    void filter_wanted(const QString& terms);
    /// To take the place of `replaced`, or of any filter if that is empty.
    void history_wanted(const QString& filter, const QString& replaced);
    /// `extract` lacks its schema.
    void copy_wanted(const report::Extract& extract, report::ExtractFormat format);
    void reported(const QString& text, theme::Tone tone);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void open_outline(const QModelIndex& first_change);
    void read_detail(const QModelIndex& index);
    void show_problem(const QString& problem);
    void show_message(const QString& title, const QString& text, theme::Tone tone = theme::Tone::Muted);
    void add_buttons();
    void update_buttons();
    void show_history();
    void copy_node(report::ExtractFormat format);
    void show_bytes(const log::ShownBytes& bytes);

    items::OutlineModel outline_;
    items::JobRunner detail_jobs_;
    items::JobRunner history_jobs_;
    QTreeView* tree_;
    DetailCard* detail_;
    theme::Card* bytes_card_;
    BytesView* bytes_;
    QPushButton *history_ = nullptr, *copy_sql_ = nullptr, *copy_undo_ = nullptr;
    QList<QAction*> copy_actions_;
};

} // namespace relaylens::events
