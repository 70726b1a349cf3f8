#include "ui/readiness/entry_model.h"

#include "ui/theme/text.h"

#include <algorithm>

namespace relaylens::readiness {

EntryModel::EntryModel(QStringList titles, QObject* parent)
    : QAbstractTableModel(parent), titles_(std::move(titles)) {}

void EntryModel::set_entries(Entries entries) {
    std::vector<std::size_t> shown;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const auto has = [&](const QString& word) {
            return entries[index].place.contains(word, Qt::CaseInsensitive) ||
                   !entries[index].cells.filter(word, Qt::CaseInsensitive).isEmpty();
        };
        if (std::ranges::all_of(words_, has))
            shown.push_back(index);
    }
    const bool same_rows = std::ranges::equal(shown, shown_, [&](std::size_t now, std::size_t before) {
        return entries[now].id == entries_[before].id;
    });
    if (!same_rows)
        beginResetModel();
    entries_ = std::move(entries);
    shown_ = std::move(shown);
    if (!same_rows)
        endResetModel();
    else if (!shown_.empty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void EntryModel::search(const QString& words) {
    words_ = words.simplified().split(u' ', Qt::SkipEmptyParts);
    set_entries(entries_);
}

int EntryModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int EntryModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(titles_.size());
}

QVariant EntryModel::data(const QModelIndex& index, int role) const {
    constexpr qsizetype max_cell = 500;
    if (!index.isValid())
        return {};
    const auto& entry = entry_at(index.row());
    const QString text = entry.cells.at(index.column()).left(max_cell);
    switch (role) {
    case Qt::DisplayRole: return text;
    case Qt::ToolTipRole: return theme::plain_tooltip(text);
    case Qt::ForegroundRole: return theme::color(index.column() == 0 ? entry.tone : theme::Tone::Normal);
    default: return {};
    }
}

QVariant EntryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles_.at(section) : QVariant();
}

} // namespace relaylens::readiness
