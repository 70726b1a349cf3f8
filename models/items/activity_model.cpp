#include "models/items/activity_model.h"

#include "models/base/text.h"
#include "models/capture/row_history.h"
#include "models/items/transaction_list_model.h"

namespace relaylens::items {
namespace {

using List = TransactionListModel;

Cell table_cell(const capture::TableName& table) {
    return {{{line_text(table.schema) + u'.', Cell::Ink::Muted}, {line_text(table.name)}}};
}

Cell with_bar(Cell cell, std::uint64_t amount, std::uint64_t most) {
    cell.bar = static_cast<float>(amount) / static_cast<float>(most);
    return cell;
}

} // namespace

ActivityModel::ActivityModel(Ranking ranking, const TransactionListModel& list, QObject* parent)
    : QAbstractTableModel(parent), ranking_(ranking), list_(list) {
    switch (ranking) {
    case Ranking::Tables:
        headers_ = {tr("Table"),   tr("Inserted"),   tr("Updated"),
                    tr("Deleted"), tr("Statements"), tr("Row data")};
        break;
    case Ranking::HotRows: headers_ = {tr("Row"), tr("Changes")}; break;
    case Ranking::Largest: headers_ = {tr("GTID"), tr("Tables"), tr("Size")}; break;
    case Ranking::Longest: headers_ = {tr("GTID"), tr("Tables"), tr("Took")}; break;
    case Ranking::Ddl: headers_ = {tr("Committed"), tr("Statement")}; break;
    }
}

int ActivityModel::widest_column() const {
    return ranking_ == Ranking::Tables || ranking_ == Ranking::HotRows ? 0 : 1;
}

std::vector<ActivityModel::Row> ActivityModel::rows_of(const capture::Activity& activity) const {
    std::vector<Row> rows;
    const auto add_transactions = [&](const std::vector<capture::IndexedTransaction>& ranked,
                                      List::Column measure) {
        for (const capture::IndexedTransaction& each : ranked)
            rows.push_back(
                {{list_.cell(each, List::Gtid), list_.cell(each, List::Tables), list_.cell(each, measure)},
                 each.serial});
    };
    switch (ranking_) {
    case Ranking::Tables:
        for (const capture::Activity::Table& table : activity.tables)
            rows.push_back(
                {{with_bar(table_cell(table.name), table.changes(), activity.tables.front().changes()),
                  rows_cell(table.inserted, binlog::RowAction::Insert),
                  rows_cell(table.updated, binlog::RowAction::Update),
                  rows_cell(table.deleted, binlog::RowAction::Delete),
                  number_cell(table.statements == 0 ? "" : format_count(table.statements)),
                  number_cell(format_bytes(table.row_bytes))},
                 QString::fromStdString(capture::table_term(table.name))});
        break;
    case Ranking::HotRows:
        for (const capture::Activity::HotRow& row : activity.hot_rows) {
            Cell name = table_cell(row.table);
            name.spans.append({u' ' + line_text(row.key_terms), Cell::Ink::Normal, Cell::Face::Code});
            rows.push_back({{with_bar(name, row.changes, activity.hot_rows.front().changes),
                             number_cell(format_count(row.changes))},
                            QString::fromStdString(capture::table_term(row.table) + ' ' + row.key_terms)});
        }
        break;
    case Ranking::Largest: add_transactions(activity.largest, List::Size); break;
    case Ranking::Longest: add_transactions(activity.longest, List::Took); break;
    case Ranking::Ddl:
        for (const capture::Activity::Ddl& ddl : activity.latest_ddl)
            rows.push_back({{list_.cell(ddl.transaction, List::Committed),
                             {{{line_text(ddl.sql), Cell::Ink::Normal, Cell::Face::Code}}}},
                            ddl.transaction.serial});
        break;
    }
    return rows;
}

void ActivityModel::set_activity(const capture::Activity& activity) {
    std::vector<Row> rows = rows_of(activity);
    const int before = rowCount(), now = static_cast<int>(rows.size());
    // No reset, so that the view stays where it is scrolled to.
    if (now > before) {
        beginInsertRows({}, before, now - 1);
        rows_.insert(rows_.end(), rows.begin() + before, rows.end());
        endInsertRows();
    } else if (now < before) {
        beginRemoveRows({}, now, before - 1);
        rows_.resize(now);
        endRemoveRows();
    }
    rows_ = std::move(rows);
    if (now > 0)
        Q_EMIT dataChanged(index(0, 0), index(now - 1, columnCount() - 1));
}

int ActivityModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int ActivityModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headers_.size());
}

QVariant ActivityModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? rows_[index.row()].cells[index.column()].data(role) : QVariant();
}

QVariant ActivityModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::TextAlignmentRole)
        return (Qt::AlignVCenter | (section > widest_column() ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? headers_.value(section) : QVariant();
}

} // namespace relaylens::items
