#pragma once

#include "models/trace/why/answer.h"
#include "ui/state/appearance.h"

#include <QAbstractTableModel>

namespace relaylens::tracing {

/// The changes of an answer's transactions, a line each. An empty transaction has one too.
class ChangeList : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Transaction, Committed, Verb, Table, Subject, Trouble, ColumnCount };

    struct Line {
        const trace::Excerpt* transaction = nullptr;
        const trace::Change* change = nullptr; ///< Null in an empty transaction.
    };

    ChangeList(const state::ViewState& view_state, QObject* parent)
        : QAbstractTableModel(parent), view_state_(view_state) {}

    void set_answer(std::shared_ptr<const trace::Answer> answer);
    const Line& line(int row) const { return lines_[row]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    state::Phrase cell(const Line& line, int column) const;

    const state::ViewState& view_state_;
    std::shared_ptr<const trace::Answer> answer_;
    std::vector<Line> lines_;
};

} // namespace relaylens::tracing
