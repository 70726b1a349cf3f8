#include "models/items/transaction_list_model.h"

#include "models/base/text.h"

#include <fmt/format.h>

namespace relaylens::items {
namespace {

using namespace Qt::StringLiterals;
using Ink = Cell::Ink;
using Face = Cell::Face;

constexpr int previews_kept = 2000;
constexpr std::size_t tables_named = 30;

} // namespace

TransactionListModel::TransactionListModel(QObject* parent)
    : QAbstractTableModel(parent), previews_(previews_kept) {}

TransactionListModel::~TransactionListModel() {
    dispose(std::move(listing_));
}

void TransactionListModel::set_query(std::shared_ptr<const log::TransactionIndex> index,
                                     log::ListQuery query) {
    beginResetModel();
    if (!listing_ || listing_->index() != index) {
        preview_jobs_.cancel();
        gaps_.clear();
        previews_.clear();
        wanted_previews_.clear();
    }
    dispose(std::move(listing_));
    listing_ = index ? std::make_shared<const log::Listing>(std::move(index), std::move(query)) : nullptr;
    progress_ = listing_ ? listing_->progress() : log::Listing::Progress();
    lines_ = progress_.lines;
    endResetModel();
}

void TransactionListModel::refresh() {
    if (!listing_)
        return;
    progress_ = listing_->progress();
    const auto now = progress_.lines;
    if (const auto first_kept = std::min(now.first, lines_.end); first_kept > lines_.first) {
        beginRemoveRows({}, 0, static_cast<int>(first_kept - lines_.first) - 1);
        lines_.first = first_kept;
        endRemoveRows();
    }
    if (lines_.size() == 0)
        lines_ = {now.first, now.first};
    if (now.end > lines_.end) {
        beginInsertRows({}, rowCount(), static_cast<int>(now.size()) - 1);
        lines_.end = now.end;
        endInsertRows();
    }
    if (auto gaps = listing_->index()->gaps(); gaps != gaps_) {
        gaps_ = std::move(gaps);
        announce_change();
    }
    read_previews();
}

void TransactionListModel::set_server_names(const std::map<gtid::Uuid, std::string>& names) {
    if (names == server_names_)
        return;
    server_names_ = names;
    announce_change();
}

void TransactionListModel::note_delays(const replication::Snapshot& snapshot) {
    if (delays_.take(snapshot))
        announce_change();
}

void TransactionListModel::set_zone(Zone zone) {
    zone_ = zone;
    Q_EMIT headerDataChanged(Qt::Horizontal, Committed, Committed);
    announce_change();
}

void TransactionListModel::announce_change() {
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

std::optional<log::IndexedTransaction> TransactionListModel::transaction_at(int row) const {
    return row >= 0 && row < rowCount() ? listing_->at(line_at(row)) : std::nullopt;
}

std::optional<int> TransactionListModel::row_of(log::TransactionNumber number) const {
    const auto line = listing_ ? listing_->line_of(number) : std::nullopt;
    if (!line || !lines_.contains(*line))
        return std::nullopt;
    return static_cast<int>(*line - lines_.first);
}

QString TransactionListModel::name_of(const log::IndexedTransaction& transaction) const {
    return gtid_cell(transaction).text();
}

log::SortKey TransactionListModel::sort_key(int column) {
    switch (column) {
    case Inserted: return log::SortKey::Inserted;
    case Updated: return log::SortKey::Updated;
    case Deleted: return log::SortKey::Deleted;
    case Rows: return log::SortKey::Rows;
    case Size: return log::SortKey::Size;
    case Took: return log::SortKey::Duration;
    default: return log::SortKey::LogOrder;
    }
}

int TransactionListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(lines_.size());
}

int TransactionListModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant TransactionListModel::data(const QModelIndex& index, int role) const {
    if (!Cell::answers(role))
        return {};
    const auto transaction = transaction_at(index.row());
    return transaction ? cell(*transaction, static_cast<Column>(index.column())).data(role) : QVariant();
}

QVariant TransactionListModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    if (role == Qt::TextAlignmentRole)
        return (Qt::AlignVCenter | (section >= Inserted && section <= Took ? Qt::AlignRight : Qt::AlignLeft))
            .toInt();
    if (role == Qt::ToolTipRole && section == Took)
        return tr("From the first logged statement to the commit. The log has only whole seconds, so this "
                  "may be a second off.");
    if (role != Qt::DisplayRole)
        return {};
    const bool sorted = listing_ && !listing_->in_log_order() && listing_->query().key == sort_key(section);
    const QString arrow = !sorted ? QString() : listing_->query().descending ? u"▾ "_s : u"▴ "_s;
    return arrow + std::array{zone_ == Zone::Utc ? tr("Committed (UTC)") : tr("Committed (local)"),
                              tr("GTID"),
                              tr("Tables"),
                              tr("Inserted"),
                              tr("Updated"),
                              tr("Deleted"),
                              tr("Rows"),
                              tr("Size"),
                              tr("Took"),
                              tr("Notes")}[section];
}

Cell TransactionListModel::cell(const log::IndexedTransaction& transaction, Column column) const {
    const log::TransactionRecord& record = transaction.record;
    switch (column) {
    case Committed: return time_cell(record.time);
    case Gtid: return gtid_cell(transaction);
    case Tables: return tables_cell(transaction);
    case Inserted: return rows_cell(record.inserted, binlog::RowAction::Insert);
    case Updated: return rows_cell(record.updated, binlog::RowAction::Update);
    case Deleted: return rows_cell(record.deleted, binlog::RowAction::Delete);
    case Rows: return number_cell(record.rows() == 0 ? "" : format_count(record.rows()), Ink::Muted);
    case Size: return number_cell(format_bytes(record.size));
    case Took: return number_cell(record.took_long() ? format_count(record.seconds) + " s" : "");
    default: return notes_cell(transaction);
    }
}

Cell TransactionListModel::time_cell(WallTime time) const {
    const auto part = [&](WallTime of, const char* pattern) {
        return QString::fromStdString(format_time(of, zone_, pattern));
    };
    const auto microseconds = (time.time_since_epoch() % std::chrono::seconds(1)).count();
    // Older servers log whole seconds, and ".000" would claim more.
    const QString fraction = microseconds == 0 ? QString() : u".%1"_s.arg(microseconds, 6, 10, u'0');
    return {.spans = {{part(time, "%F "), Ink::Muted, Face::Code},
                      {part(time, "%T") + fraction.left(4), Ink::Normal, Face::Code}},
            .help = part(time, "%F %T") + fraction + part(time, " %Z")};
}

Cell TransactionListModel::gtid_cell(const log::IndexedTransaction& transaction) const {
    const binlog::TransactionId id = transaction.id();
    const log::FilePosition place = transaction.place();
    std::string origin = place.file + ':';
    std::uint64_t number = transaction.record.gtid_number;
    if (const auto* mysql = std::get_if<gtid::Gtid>(&id)) {
        constexpr std::size_t first_group = 8;
        const auto name = server_names_.find(mysql->origin.uuid);
        origin = name != server_names_.end() ? name->second
                                             : mysql->origin.uuid.text().substr(0, first_group) + "…";
        origin += mysql->origin.tag.empty() ? ":" : ':' + mysql->origin.tag + ':';
    } else if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&id)) {
        origin = fmt::format("{}-{}-", mariadb->domain, mariadb->server_id);
    } else {
        number = place.position;
    }
    const QString full = QString::fromStdString(binlog::id_text(id));
    return {.spans = {{line_text(origin), Ink::Muted, Face::Code},
                      {QString::number(number), Ink::Normal, Face::Code}},
            .help = tr("%1\nat %2, from server_id %3")
                        .arg(full.isEmpty() ? tr("No GTID") : full, line_text(place_text(place)),
                             QString::number(transaction.shape->server_id))};
}

std::vector<sql::TableName>
TransactionListModel::tables_of(const log::IndexedTransaction& transaction) const {
    std::vector<sql::TableName> tables = preview(transaction).tables;
    for (const log::Shape::Change& change : transaction.shape->changes) {
        if (tables.size() >= tables_named)
            break;
        if (!std::ranges::contains(tables, *change.table))
            tables.push_back(*change.table);
    }
    tables.resize(std::min(tables.size(), tables_named));
    return tables;
}

Cell TransactionListModel::tables_cell(const log::IndexedTransaction& transaction) const {
    const std::vector<sql::TableName> tables = tables_of(transaction);
    Cell result;
    const sql::TableName* previous = nullptr;
    for (const sql::TableName& table : tables) {
        QString lead = previous ? u", "_s : QString();
        if (!table.schema.empty() && (!previous || previous->schema != table.schema))
            lead += line_text(table.schema) + (table.name.empty() ? u""_s : u"."_s);
        result.spans << Cell::Span{lead, Ink::Muted} << Cell::Span{line_text(table.name)};
        previous = &table;
    }
    if (tables.size() == tables_named)
        result.spans.append({u", …"_s, Ink::Muted});
    return result;
}

Cell TransactionListModel::notes_cell(const log::IndexedTransaction& transaction) const {
    namespace trait = log::trait;
    const std::uint16_t traits = transaction.shape->traits;
    const log::StatementPreview statement = preview(transaction);
    Cell result{.help = unsafe_help(statement.unsafe_reasons)};
    const auto note = [&](bool applies, const QString& text, Ink ink = Ink::Normal) {
        if (!applies)
            return;
        if (!result.spans.isEmpty())
            result.spans.append({u" · "_s, Ink::Muted});
        result.spans.append({ink == Ink::Warning ? u"▲ "_s + text : text, ink});
    };
    for (const log::Gap& gap : gaps_)
        note(gap.next == transaction.number, tr("gap above: %1").arg(line_text(reason_text(gap.reason))),
             Ink::Warning);
    note(transaction.record.large(), tr("large"), Ink::Warning);
    const QString delay = delays_.note_on(binlog::id_text(transaction.id()));
    note(!delay.isEmpty(), delay, Ink::Warning);
    note(traits & trait::abandoned, tr("cut short"), Ink::Warning);
    note(traits & trait::rolled_back, tr("rolled back"), Ink::Warning);
    note(traits & trait::partly_rolled_back, tr("partly rolled back"), Ink::Warning);
    note(!statement.unsafe_reasons.empty(), tr("unsafe: %1").arg(unsafe_text(statement.unsafe_reasons)),
         Ink::Warning);
    note(traits & trait::compressed, tr("compressed"), Ink::Muted);
    note(traits & trait::xa_prepared, tr("XA prepared"));
    note(traits & trait::xa_completion && statement.sql.empty(), tr("XA"));
    note(traits & trait::ddl, tr("DDL"));
    note(traits & trait::statement, tr("statement"));
    if (!statement.sql.empty())
        result.spans.append(
            {(result.spans.isEmpty() ? u""_s : u" "_s) + QString::fromStdString(statement.sql), Ink::Muted,
             Face::Code});
    return result;
}

log::StatementPreview TransactionListModel::preview(const log::IndexedTransaction& transaction) const {
    namespace trait = log::trait;
    if ((transaction.shape->traits & (trait::ddl | trait::statement | trait::xa_completion)) == 0)
        return {};
    if (const log::StatementPreview* known = previews_.object(transaction.number))
        return *known;
    if (wanted_previews_.size() < previews_kept / 2)
        wanted_previews_.emplace(transaction.number, transaction);
    return {};
}

void TransactionListModel::read_previews() {
    if (wanted_previews_.empty() || preview_jobs_.busy())
        return;
    using Previews = std::map<log::TransactionNumber, log::StatementPreview>;
    preview_jobs_.start(
        [index = listing_->index(),
         wanted = std::exchange(wanted_previews_, {})](const std::stop_token& stop) {
            Previews previews;
            for (const auto& [number, transaction] : wanted) {
                try {
                    previews[number] = log::read_preview({index, transaction}, stop);
                } catch (const Error& error) {
                    previews[number] = {.sql = log::one_line(error.what())};
                }
            }
            return previews;
        },
        [this](const Result<Previews>& previews) {
            for (const auto& [number, preview] : previews.value_or(Previews())) {
                previews_.insert(number, new log::StatementPreview(preview));
                wanted_previews_.erase(number);
            }
            announce_change();
        });
}

} // namespace relaylens::items
