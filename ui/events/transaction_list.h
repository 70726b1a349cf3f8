#pragma once

#include "models/items/transaction_list_model.h"

#include <QTableView>

namespace relaylens::events {

/// The table of transactions. While it follows, it keeps the newest in sight.
class TransactionList : public QTableView {
    Q_OBJECT

public:
    explicit TransactionList(QWidget* parent = nullptr);

    items::TransactionListModel& transactions() const { return *model_; }

    /// `index` may be null. The order goes back to that of the log if the index is another.
    void list(std::shared_ptr<const log::TransactionIndex> index, std::optional<log::TimeRange> range,
              log::TransactionFilter transaction_filter);
    const log::ListQuery& query() const { return query_; }
    void sort_by(int column, Qt::SortOrder order);
    /// After another index of the same log has been listed.
    void restore_order(log::SortKey key, bool descending, std::optional<log::TransactionNumber> selected);
    void set_following(bool following);
    bool following() const { return following_; }
    /// Takes in new transactions. While following, selects the newest if `may_select`.
    void refresh(bool may_select);
    /// Selects that transaction once it is listed.
    void select(log::TransactionNumber number);
    /// The one last selected, which a filter may have hidden since.
    std::optional<log::IndexedTransaction> transaction_shown() const;

Q_SIGNALS:
    /// Not sent again for the same transaction.
    void transaction_selected(const log::IndexedTransaction& transaction);
    void following_changed(bool following);
    void query_changed();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    QModelIndex moveCursor(CursorAction action, Qt::KeyboardModifiers modifiers) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void run_query();
    void select_wanted();
    void select_row(int row);

    items::TransactionListModel* model_;
    std::shared_ptr<const log::TransactionIndex> index_;
    log::ListQuery query_;
    bool following_ = false;
    /// Qt moves the current row when it is dropped, which is no choice of the user's.
    bool dropping_rows_ = false;
    std::optional<log::TransactionNumber> selected_, wanted_;
};

} // namespace relaylens::events
