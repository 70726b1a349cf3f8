#pragma once

#include "ui/state/appearance.h"

#include <QAbstractTableModel>

namespace relaylens::topology {

/// The servers on show, searched and sorted. Text is made only for the cells that are asked for.
class ServerModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, State, Lag, LastMinute, Behind, Rate, Source, Traits, ColumnCount };

    explicit ServerModel(const state::ViewState& view_state, QObject* parent = nullptr)
        : QAbstractTableModel(parent), view_state_(view_state) {}

    /// Catches up with the view state. Rows keep their identity unless the set of them changes.
    void refresh();
    /// Keeps the servers whose name, address, state, source or setup has each of the words.
    void search(const QString& words);

    /// Null if it has left the view state since the last refresh.
    const state::Server* server_at(int row) const { return view_state_.find(rows_[row]); }
    QModelIndex index_of(state::ServerKey key, int column = Name) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    state::Phrase cell(const state::Server& server, int column) const;
    std::pair<double, QString> sort_key(const state::Server& server) const;
    bool matches(const state::Server& server) const;
    std::vector<state::ServerKey> wanted_rows() const;

    const state::ViewState& view_state_;
    std::vector<state::ServerKey> rows_;
    QStringList words_;
    int sort_column_ = Name;
    Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

} // namespace relaylens::topology
