#pragma once

#include "models/items/cell.h"
#include "models/items/delay_notes.h"
#include "models/items/job_runner.h"
#include "models/log/browse/listing.h"
#include "models/log/browse/node_detail.h"

#include <QAbstractTableModel>
#include <QCache>

namespace relaylens::items {

/// A Listing as a table. It holds no rows: their text is made when it is shown.
class TransactionListModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Committed, Gtid, Tables, Inserted, Updated, Deleted, Rows, Size, Took, Notes, ColumnCount };

    explicit TransactionListModel(QObject* parent = nullptr);
    ~TransactionListModel() override;

    /// `index` may be null.
    void set_query(std::shared_ptr<const log::TransactionIndex> index, log::ListQuery query);
    /// Takes in what has been listed or dropped since the last call.
    void refresh();
    /// Null without an index.
    const std::shared_ptr<const log::Listing>& listing() const { return listing_; }
    /// As of the last `refresh`.
    const log::Listing::Progress& progress() const { return progress_; }

    void set_server_names(const std::map<gtid::Uuid, std::string>& names);
    /// Notes the transactions that hold up a replica in it.
    void note_delays(const replication::Snapshot& snapshot);
    void set_zone(Zone zone);

    std::optional<log::IndexedTransaction> transaction_at(int row) const;
    log::ListingLine line_at(int row) const { return lines_.first + row; }
    std::optional<int> row_of(log::TransactionNumber number) const;
    Cell cell(const log::IndexedTransaction& transaction, Column column) const;
    /// With the server's name for its UUID, where that is known. An anonymous one goes by its position.
    QString name_of(const log::IndexedTransaction& transaction) const;
    /// The first few that it changes. Those of a statement are known once its line has been shown.
    std::vector<sql::TableName> tables_of(const log::IndexedTransaction& transaction) const;
    static log::SortKey sort_key(int column);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Cell time_cell(WallTime time) const;
    Cell gtid_cell(const log::IndexedTransaction& transaction) const;
    Cell tables_cell(const log::IndexedTransaction& transaction) const;
    Cell notes_cell(const log::IndexedTransaction& transaction) const;
    /// Empty until it has been read, which this asks for.
    log::StatementPreview preview(const log::IndexedTransaction& transaction) const;
    void read_previews();
    void announce_change();

    std::shared_ptr<const log::Listing> listing_;
    log::Listing::Progress progress_;
    log::LineRange lines_;
    std::map<gtid::Uuid, std::string> server_names_;
    std::vector<log::Gap> gaps_;
    DelayNotes delays_;
    Zone zone_ = Zone::Local;

    mutable QCache<log::TransactionNumber, log::StatementPreview> previews_;
    mutable std::map<log::TransactionNumber, log::IndexedTransaction> wanted_previews_;
    JobRunner preview_jobs_;
};

} // namespace relaylens::items
