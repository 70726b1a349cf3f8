#include "ui/events/transaction_list.h"

#include "ui/events/cell_view.h"
#include "ui/events/gap_marks.h"
#include "ui/theme/column_fit.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

namespace relaylens::events {

using namespace Qt::StringLiterals;
using Model = items::TransactionListModel;

TransactionList::TransactionList(QWidget* parent) : QTableView(parent), model_(new Model(this)) {
    setObjectName("transactionTable");
    setAccessibleName(tr("Transactions"));
    setModel(model_);
    setSelectionBehavior(SelectRows);
    setVerticalScrollMode(ScrollPerItem);
    show_cell_table(*this);
    theme::fit_columns(*this, {.weights = {0, 2, 3, 0, 0, 0, 0, 0, 0, 2}});

    // A click on the header sorts. It would also select the column, which is every transaction.
    disconnect(horizontalHeader(), &QHeaderView::sectionPressed, this, nullptr);
    disconnect(horizontalHeader(), &QHeaderView::sectionEntered, this, nullptr);
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this, [this](int column) {
        const bool again = query_.key == Model::sort_key(column) && query_.descending;
        sort_by(column, again ? Qt::AscendingOrder : Qt::DescendingOrder);
    });
    connect(verticalScrollBar(), &QScrollBar::actionTriggered, this, [this] {
        if (verticalScrollBar()->sliderPosition() < verticalScrollBar()->maximum())
            set_following(false);
    });
    connect(model_, &Model::rowsRemoved, this, [this](const QModelIndex&, int, int last) {
        verticalScrollBar()->setValue(verticalScrollBar()->value() - last - 1);
    });
}

void TransactionList::list(std::shared_ptr<const log::TransactionIndex> index,
                           std::optional<log::TimeRange> range, log::TransactionFilter transaction_filter) {
    if (index != index_) {
        query_ = {};
        selected_.reset();
    }
    index_ = std::move(index);
    query_.range = range;
    query_.transaction_filter = std::move(transaction_filter);
    run_query();
}

void TransactionList::sort_by(int column, Qt::SortOrder order) {
    const log::SortKey key = Model::sort_key(column);
    if (key == log::SortKey::LogOrder && query_.key == key)
        return;
    query_.key = key;
    query_.descending = order == Qt::DescendingOrder;
    if (key != log::SortKey::LogOrder) {
        set_following(false);
        // Who sorts wants to see what comes first.
        selected_.reset();
    }
    run_query();
}

void TransactionList::restore_order(log::SortKey key, bool descending,
                                    std::optional<log::TransactionNumber> selected) {
    if (key != log::SortKey::LogOrder) {
        query_.key = key;
        query_.descending = descending;
        run_query();
    }
    wanted_ = selected;
    if (selected)
        refresh(false);
}

void TransactionList::run_query() {
    wanted_ = following_ ? std::nullopt : selected_;
    model_->set_query(index_, query_);
    Q_EMIT query_changed();
}

void TransactionList::set_following(bool following) {
    if (following == following_)
        return;
    following_ = following;
    if (following) {
        wanted_.reset();
        sort_by(Model::Committed, Qt::AscendingOrder);
    }
    Q_EMIT following_changed(following);
}

void TransactionList::refresh(bool may_select) {
    dropping_rows_ = true;
    model_->refresh();
    dropping_rows_ = false;
    const int last = model_->rowCount() - 1;
    if (following_ && last >= 0) {
        scrollToBottom();
        if (may_select && currentIndex().row() != last)
            select_row(last);
    } else if (wanted_) {
        select_wanted();
    } else if (!currentIndex().isValid() && last >= 0) {
        select_row(0);
    }
}

void TransactionList::select(log::TransactionNumber number) {
    set_following(false);
    sort_by(Model::Committed, Qt::AscendingOrder);
    wanted_ = number;
    refresh(false);
}

std::optional<log::IndexedTransaction> TransactionList::transaction_shown() const {
    return selected_ ? index_->find(*selected_) : std::nullopt;
}

void TransactionList::select_wanted() {
    if (model_->progress().sorting)
        return;
    if (const std::optional<int> row = model_->row_of(*wanted_)) {
        select_row(*row);
        scrollTo(currentIndex(), PositionAtCenter);
    } else if (model_->progress().searched_to > *wanted_) {
        wanted_.reset();
    }
}

void TransactionList::select_row(int row) {
    selectionModel()->setCurrentIndex(model_->index(row, std::max(currentIndex().column(), 0)),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    wanted_.reset();
}

void TransactionList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    if (dropping_rows_)
        return;
    QTableView::currentChanged(current, previous);
    const auto transaction = model_->transaction_at(current.row());
    if (!transaction || transaction->number == selected_)
        return;
    wanted_.reset();
    selected_ = transaction->number;
    Q_EMIT transaction_selected(*transaction);
}

void TransactionList::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    paint_gaps(*this);
}

void TransactionList::resizeEvent(QResizeEvent* event) {
    const int top = visualRect(currentIndex()).top();
    const bool was_in_sight = currentIndex().isValid() && top >= 0 && top < event->oldSize().height();
    QTableView::resizeEvent(event);
    // The inspector takes half of the list's room when it appears.
    if (was_in_sight && event->size().height() < event->oldSize().height())
        scrollTo(currentIndex());
}

QModelIndex TransactionList::moveCursor(CursorAction action, Qt::KeyboardModifiers modifiers) {
    // Without Ctrl, a table's Home and End stay in their row.
    return QTableView::moveCursor(
        action, action == MoveHome || action == MoveEnd ? modifiers | Qt::ControlModifier : modifiers);
}

void TransactionList::mousePressEvent(QMouseEvent* event) {
    set_following(false);
    QTableView::mousePressEvent(event);
}

void TransactionList::keyPressEvent(QKeyEvent* event) {
    // Typing would search every line for one that starts with that letter.
    if (!event->text().isEmpty() && event != QKeySequence::SelectAll)
        return event->ignore();
    const QModelIndex before = currentIndex();
    QTableView::keyPressEvent(event);
    if (currentIndex() != before || event == QKeySequence::SelectAll)
        set_following(false);
}

} // namespace relaylens::events
