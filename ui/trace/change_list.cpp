#include "ui/trace/change_list.h"

#include "ui/state/phrase_data.h"
#include "ui/theme/text.h"
#include "ui/trace/parts.h"

namespace relaylens::tracing {

using theme::qt;
using theme::Tone;

void ChangeList::set_answer(std::shared_ptr<const trace::Answer> answer) {
    beginResetModel();
    answer_ = std::move(answer);
    lines_.clear();
    for (const auto& transaction : answer_->transactions) {
        if (transaction.changes.empty())
            lines_.push_back({&transaction});
        for (const auto& change : transaction.changes)
            lines_.push_back({&transaction, &change});
    }
    endResetModel();
}

int ChangeList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(lines_.size());
}

int ChangeList::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

state::Phrase ChangeList::cell(const Line& line, int column) const {
    if (column == Transaction)
        return {named_place(view_state_, line.transaction->place())};
    if (column == Committed)
        return {clock_time(view_state_, line.transaction->head.time), Tone::Muted};
    if (!line.change)
        return {column == Subject ? tr("An empty transaction") : QString(), Tone::Muted};
    switch (column) {
    case Verb: return {qt(line.change->verb)};
    case Table: return {qt(line.change->table)};
    case Subject: return {qt(line.change->subject)};
    default:
        return {line.change->trouble.empty() ? QString()
                                             : state::Phrase{qt(line.change->trouble), Tone::Bad}.with_sign(),
                Tone::Bad};
    }
}

QVariant ChangeList::data(const QModelIndex& index, int role) const {
    if (role == Qt::FontRole)
        return theme::font(1, index.column() == Verb || index.column() == Trouble ? QFont::DemiBold
                                                                                  : QFont::Normal);
    return state::phrase_data(role, [&] { return cell(line(index.row()), index.column()); });
}

QVariant ChangeList::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return std::array{tr("Transaction"), tr("Committed"),        tr("Change"),
                      tr("Table"),       tr("Row or statement"), QString()}[section];
}

} // namespace relaylens::tracing
