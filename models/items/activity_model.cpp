#include "models/items/activity_model.h"

#include "models/base/text.h"
#include "models/items/transaction_list_model.h"
#include "models/log/browse/row_history.h"

#include <algorithm>
#include <ranges>

namespace relaylens::items {
namespace {

using namespace Qt::StringLiterals;
using List = TransactionListModel;

Cell table_cell(const sql::TableName& table) {
    return {{{line_text(table.schema) + u'.', Cell::Ink::Muted}, {line_text(table.name)}}};
}

/// The date stays in the tooltip, and leaves its room to the statement.
Cell time_of_day(Cell time) {
    time.spans.removeFirst();
    return time;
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
    case Ranking::Ddl:
    case Ranking::Unsafe: headers_ = {tr("Committed"), tr("Statement")}; break;
    }
}

int ActivityModel::widest_column() const {
    return ranking_ == Ranking::Tables || ranking_ == Ranking::HotRows ? 0 : 1;
}

std::vector<ActivityModel::Row> ActivityModel::rows_of(const log::WorkloadSummary& summary) const {
    using log::WorkloadSummary;
    std::vector<Row> rows;
    const auto add_transactions = [&](const std::vector<WorkloadSummary::Ranked>& ranking,
                                      List::Column measure) {
        for (const WorkloadSummary::Ranked& ranked : ranking) {
            if (const auto each = list_.listing()->index()->find(ranked.number))
                rows.push_back({{list_.cell(*each, List::Gtid), list_.cell(*each, List::Tables),
                                 list_.cell(*each, measure)},
                                ranked.number});
        }
    };
    const auto add_statements = [&](const std::deque<WorkloadSummary::Statement>& statements) {
        for (const WorkloadSummary::Statement& statement : statements) {
            Cell text{{{line_text(statement.sql), Cell::Ink::Normal, Cell::Face::Code}}};
            text.help = unsafe_help(statement.unsafe_reasons);
            if (!statement.unsafe_reasons.empty())
                text.spans.prepend(
                    {u"▲ %1  "_s.arg(unsafe_text(statement.unsafe_reasons)), Cell::Ink::Warning});
            if (const auto each = list_.listing()->index()->find(statement.number))
                rows.push_back({{time_of_day(list_.cell(*each, List::Committed)), text}, statement.number});
        }
    };
    switch (ranking_) {
    case Ranking::Tables: {
        std::vector<const WorkloadSummary::Table*> tables;
        tables.reserve(summary.tables.size());
        for (const WorkloadSummary::Table& table : summary.tables)
            tables.push_back(&table);
        std::ranges::stable_sort(tables, std::greater(), &WorkloadSummary::Table::changes);
        for (const WorkloadSummary::Table* table : tables | std::views::take(log::ListingSummary::max_listed))
            rows.push_back({{with_bar(table_cell(table->name), table->changes(), tables.front()->changes()),
                             rows_cell(table->rows.inserted, binlog::RowAction::Insert),
                             rows_cell(table->rows.updated, binlog::RowAction::Update),
                             rows_cell(table->rows.deleted, binlog::RowAction::Delete),
                             number_cell(table->statements == 0 ? "" : format_count(table->statements)),
                             number_cell(table->row_bytes == 0 ? "" : format_bytes(table->row_bytes))},
                            QString::fromStdString(log::table_term(table->name))});
        break;
    }
    case Ranking::HotRows:
        for (const log::HotRow& row : summary.hot_rows) {
            Cell name = table_cell(row.table);
            name.spans.append({u' ' + line_text(row.key_terms), Cell::Ink::Normal, Cell::Face::Code});
            rows.push_back({{with_bar(name, row.changes, summary.hot_rows.front().changes),
                             number_cell(format_count(row.changes))},
                            QString::fromStdString(log::table_term(row.table) + ' ' + row.key_terms)});
        }
        break;
    case Ranking::Largest: add_transactions(summary.largest, List::Size); break;
    case Ranking::Longest: add_transactions(summary.longest, List::Took); break;
    case Ranking::Ddl: add_statements(summary.latest_ddl); break;
    case Ranking::Unsafe: add_statements(summary.latest_unsafe); break;
    }
    return rows;
}

void ActivityModel::set_summary(const log::WorkloadSummary& summary) {
    std::vector<Row> rows = rows_of(summary);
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
