#pragma once

#include "models/items/cell.h"
#include "models/log/browse/listing_summary.h"

#include <QAbstractTableModel>

namespace relaylens::items {

class TransactionListModel;

/// One of the rankings of a WorkloadSummary.
class ActivityModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum class Ranking { Tables, HotRows, Largest, Longest, Ddl, Unsafe };
    /// What a row leads to: the terms of a filter, or one transaction.
    using Target = std::variant<QString, log::TransactionNumber>;

    /// Transactions are worded as in `list`.
    ActivityModel(Ranking ranking, const TransactionListModel& list, QObject* parent = nullptr);

    void set_summary(const log::WorkloadSummary& summary);
    const Target& target(int row) const { return rows_[row].target; }
    /// The one that should get the free room.
    int widest_column() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        QList<Cell> cells;
        Target target;
    };

    std::vector<Row> rows_of(const log::WorkloadSummary& summary) const;

    Ranking ranking_;
    const TransactionListModel& list_;
    QStringList headers_;
    std::vector<Row> rows_;
};

} // namespace relaylens::items
