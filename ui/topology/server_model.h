#pragma once

#include "ui/board/appearance.h"

#include <QAbstractTableModel>

namespace relaylens::topology {

/// The board's servers, searched and sorted. Text is made only for the cells that are asked for.
class ServerModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, State, Lag, LastMinute, Behind, Rate, Source, Traits, ColumnCount };

    explicit ServerModel(const board::Board& board, QObject* parent = nullptr)
        : QAbstractTableModel(parent), board_(board) {}

    /// Catches up with the board. Rows keep their identity unless the set of them changes.
    void refresh();
    /// Keeps the servers whose name, address, state, source or setup has each of the words.
    void search(const QString& words);

    /// Null if it has left the board since the last refresh.
    const board::Server* server_at(int row) const { return board_.find(rows_[row]); }
    QModelIndex index_of(board::ServerKey key, int column = Name) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    board::Phrase cell(const board::Server& server, int column) const;
    std::pair<double, QString> sort_key(const board::Server& server) const;
    bool matches(const board::Server& server) const;
    std::vector<board::ServerKey> wanted_rows() const;

    const board::Board& board_;
    std::vector<board::ServerKey> rows_;
    QStringList words_;
    int sort_column_ = Name;
    Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

} // namespace relaylens::topology
