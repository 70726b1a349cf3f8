#include "ui/gtids/coverage_model.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "ui/gtids/interval_bar.h"
#include "ui/state/phrase_data.h"
#include "ui/theme/text.h"

namespace relaylens::gtids {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;
using theme::Tone;

state::Phrase remarks_on(const Holding& holding, const gtid::Origin& origin) {
    QStringList remarks;
    Tone tone = Tone::Muted;
    for (const auto& [part, part_tone] : {std::pair{Part::Errant, Tone::Bad},
                                          {Part::Missing, Tone::Warning},
                                          {Part::Received, Tone::Accent},
                                          {Part::Purged, Tone::Muted}}) {
        std::uint64_t count = 0;
        for (const auto& [first, last] : holding.intervals(part, origin))
            count += last - first + 1;
        if (count > 0) {
            remarks.append(qt(format_count(count)) + u' ' + name_of(part));
            tone = std::max(tone, part_tone);
        }
    }
    return {remarks.join(u" · "_s), tone};
}

} // namespace

void CoverageModel::set_coverage(std::shared_ptr<const GtidCoverage> coverage) {
    std::vector<const OriginRange*> origins;
    for (const auto& range : coverage->origins) {
        if (search_.isEmpty() ||
            (title_of(range.origin) + u' ' + qt(range.origin.text())).contains(search_, Qt::CaseInsensitive))
            origins.push_back(&range);
    }
    const bool same_shape =
        origins.size() == origins_.size() && coverage->holdings.size() == coverage_->holdings.size();
    if (!same_shape)
        beginResetModel();
    coverage_ = std::move(coverage);
    origins_ = std::move(origins);
    if (!same_shape)
        endResetModel();
    else if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

void CoverageModel::search(const QString& text) {
    search_ = text.trimmed();
    set_coverage(coverage_);
}

CoverageModel::Row CoverageModel::row_at(int row) const {
    const std::size_t per_origin = coverage_->holdings.size() + 1;
    const std::size_t within = row % per_origin;
    return {*origins_[row / per_origin], within == 0 ? nullptr : &coverage_->holdings[within - 1]};
}

std::optional<trace::Question> CoverageModel::question_at(const Row& row) const {
    const auto* server = row.holding ? view_state_.find(row.holding->server) : nullptr;
    if (!server)
        return std::nullopt;
    const auto has = [&](Part part) { return !row.holding->intervals(part, row.range.origin).empty(); };
    if (has(Part::Errant))
        return trace::Question{trace::Question::Kind::Errant, server->key};
    return has(Part::Missing) || has(Part::Received) ? trace::question_about(*server) : std::nullopt;
}

QString CoverageModel::title_of(const gtid::Origin& origin) const {
    const auto domain = replication::domain_of(origin);
    return domain ? tr("Domain %1").arg(*domain) : tr("From %1").arg(origin_name(view_state_, origin));
}

state::Phrase CoverageModel::cell(const Row& row, int column) const {
    const auto& origin = row.range.origin;
    if (!row.holding) {
        if (column == Name)
            return {title_of(origin)};
        return {column == Bar && !replication::domain_of(origin) ? qt(origin.text()) : QString(),
                Tone::Muted};
    }
    const auto* server = view_state_.find(row.holding->server);
    if (!server || column == Bar)
        return {};
    const Tone tone = replication::is_answering(*server) ? Tone::Normal : Tone::Muted;
    if (column == Name)
        return {tone == Tone::Muted ? tr("%1 (as last seen)").arg(qt(server->name)) : qt(server->name), tone};
    if (column == Remarks)
        return remarks_on(*row.holding, origin);
    if (column == Link) {
        const auto question = question_at(row);
        return {!question                                         ? QString()
                : question->kind == trace::Question::Kind::Errant ? tr("Show its rows")
                                                                  : tr("Show why"),
                Tone::Accent};
    }
    const auto executed = row.holding->intervals(Part::Executed, origin);
    return executed.empty() ? state::Phrase{tr("none"), Tone::Muted}
                            : state::Phrase{state::interval_text(executed), tone};
}

int CoverageModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(origins_.size() * (coverage_->holdings.size() + 1));
}

int CoverageModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant CoverageModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Row row = row_at(index.row());
    switch (role) {
    case Qt::BackgroundRole: return row.holding ? QVariant() : theme::colors().window;
    case Qt::FontRole:
        return index.column() == (row.holding ? Link : Name) ? theme::font(1, QFont::DemiBold) : QVariant();
    default: return state::phrase_data(role, [&] { return cell(row, index.column()); });
    }
}

QVariant CoverageModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return std::array{tr("Origin and server"), tr("Transactions"), tr("Executed"), tr("Remarks"),
                      QString()}[section];
}

} // namespace relaylens::gtids
