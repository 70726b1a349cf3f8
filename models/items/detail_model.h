#pragma once

#include "models/items/cell.h"
#include "models/log/browse/node_detail.h"

#include <QAbstractTableModel>

namespace relaylens::items {

/// A NodeDetail as a table: the fields of an event, a row before and after, or many rows.
class DetailModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// What lies behind a cell.
    struct Content {
        std::string_view text; ///< In full.
        log::ByteRange bytes;
        /// Of a row's value.
        const log::ShownValue* value = nullptr;
        std::size_t column = 0;
    };

    using QAbstractTableModel::QAbstractTableModel;

    /// May be null.
    void set_detail(std::shared_ptr<const log::NodeDetail> detail);
    const std::shared_ptr<const log::NodeDetail>& detail() const { return detail_; }
    /// Null for an event.
    const binlog::Table* table() const;
    QString title() const;
    QString subtitle() const;

    Content content(const QModelIndex& index) const;
    /// Invalid if no value has changed.
    QModelIndex first_change() const;
    /// The innermost field or value that is stored there.
    QModelIndex index_of_byte(std::uint64_t offset) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    /// Of a RowDetail: a column, or a change within its JSON.
    struct Line {
        std::size_t column = 0;
        const log::JsonChange* json = nullptr;
    };

    template <typename Kind>
    const Kind* as() const {
        return detail_ ? std::get_if<Kind>(&detail_->content) : nullptr;
    }
    void lay_out(const log::RowDetail& row);
    bool shows_before(int column) const;
    Cell row_cell(const QModelIndex& index) const;
    Cell grid_cell(const QModelIndex& index) const;

    std::shared_ptr<const log::NodeDetail> detail_;
    QStringList headers_;
    std::vector<Line> lines_;
    int row_count_ = 0;
};

} // namespace relaylens::items
