#include "ui/topology/server_model.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "ui/state/phrase_data.h"
#include "ui/theme/text.h"

namespace relaylens::topology {
namespace {

using namespace Qt::StringLiterals;
using state::Server;
using theme::qt;
using theme::Tone;

const replication::Channel* live_channel(const Server& server) {
    return replication::is_answering(server) ? state::worst_channel(server) : nullptr;
}

QVariant alignment_of(int column) {
    const bool figure =
        column == ServerModel::Lag || column == ServerModel::Behind || column == ServerModel::Rate;
    return QVariant::fromValue((figure ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

state::Phrase ServerModel::cell(const Server& server, int column) const {
    const auto* channel = live_channel(server);
    switch (column) {
    case Name: return {qt(server.name)};
    case State: {
        const auto state = state_of(view_state_, server);
        return {state.with_sign(), state.tone};
    }
    case Lag: return channel ? headline_of(view_state_, server) : state::Phrase();
    case Behind:
        return {channel && channel->transactions_behind ? qt(format_count(*channel->transactions_behind))
                                                        : QString()};
    case Rate: return {replication::is_answering(server) ? state::rate_of(server) : QString()};
    case Source: {
        QStringList names;
        for (const auto& each : server.channels)
            names.append(source_name(view_state_, each));
        return {names.join(u", "_s)};
    }
    case Traits: return {traits_of(view_state_, server), Tone::Muted};
    default: return {};
    }
}

std::pair<double, QString> ServerModel::sort_key(const Server& server) const {
    const auto* channel = live_channel(server);
    // Lag that is unknown may be any size, so it goes with the worst.
    constexpr double unknown = std::numeric_limits<double>::infinity();
    switch (sort_column_) {
    case State:
        return {std::to_underlying(state_of(view_state_, server).tone), state_of(view_state_, server).text};
    case Lag:
        return {channel ? state::best_reading(channel->lag).transform(to_seconds).value_or(unknown) : -1, {}};
    case LastMinute: return {channel ? view_state_.trend(server).peak() : -1, {}};
    case Behind:
        return {channel && channel->transactions_behind ? static_cast<double>(*channel->transactions_behind)
                                                        : -1,
                {}};
    case Rate: return {server.transactions_per_second.value_or(-1), {}};
    case Source:
    case Traits: return {0, cell(server, sort_column_).text};
    default: return {};
    }
}

bool ServerModel::matches(const Server& server) const {
    if (words_.isEmpty())
        return true;
    QString text = qt(server.address);
    for (const auto column : {Name, State, Source, Traits})
        text += u' ' + cell(server, column).text;
    return std::ranges::all_of(words_,
                               [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

std::vector<state::ServerKey> ServerModel::wanted_rows() const {
    std::vector<std::pair<std::pair<double, QString>, state::ServerKey>> keyed;
    for (const auto* server : view_state_.servers()) {
        if (matches(*server))
            keyed.emplace_back(sort_key(*server), server->key);
    }
    const bool descending = sort_order_ == Qt::DescendingOrder;
    if (descending && sort_column_ == Name)
        std::ranges::reverse(keyed);
    std::ranges::stable_sort(keyed, [&](const auto& left, const auto& right) {
        return descending ? right.first < left.first : left.first < right.first;
    });
    return keyed | std::views::values | std::ranges::to<std::vector>();
}

void ServerModel::refresh() {
    auto rows = wanted_rows();
    if (!std::ranges::is_permutation(rows, rows_)) {
        beginResetModel();
        rows_ = std::move(rows);
        endResetModel();
    } else if (rows != rows_) {
        Q_EMIT layoutAboutToBeChanged();
        std::swap(rows, rows_);
        for (const auto& held : persistentIndexList())
            changePersistentIndex(held, index_of(rows[held.row()], held.column()));
        Q_EMIT layoutChanged();
    } else if (!rows_.empty()) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    }
}

void ServerModel::search(const QString& words) {
    words_ = words.simplified().split(u' ', Qt::SkipEmptyParts);
    refresh();
}

void ServerModel::sort(int column, Qt::SortOrder order) {
    sort_column_ = column;
    sort_order_ = order;
    refresh();
}

QModelIndex ServerModel::index_of(state::ServerKey key, int column) const {
    return index(static_cast<int>(std::ranges::find(rows_, key) - rows_.begin()), column);
}

int ServerModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int ServerModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ServerModel::data(const QModelIndex& index, int role) const {
    const Server* server = index.isValid() ? server_at(index.row()) : nullptr;
    if (!server)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignment_of(index.column());
    return state::phrase_data(role, [&] { return cell(*server, index.column()); });
}

QVariant ServerModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignment_of(section);
    if (role == Qt::InitialSortOrderRole)
        return section > Name && section < Source ? Qt::DescendingOrder : Qt::AscendingOrder;
    if (role != Qt::DisplayRole)
        return {};
    return std::array{tr("Server"), tr("State"),   tr("Lag"),    tr("Last minute"),
                      tr("Behind"), tr("Commits"), tr("Source"), tr("Setup")}[section];
}

} // namespace relaylens::topology
