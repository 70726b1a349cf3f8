#include "models/capture/indexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace relaylens::capture {
namespace {

std::uint16_t trait_of(binlog::QueryKind kind) {
    using enum binlog::QueryKind;
    switch (kind) {
    case Ddl: return trait::ddl;
    case Statement: return trait::statement;
    case RollbackToSavepoint: return trait::control | trait::partly_rolled_back;
    case XaCommit: return trait::control | trait::xa_completion;
    case XaRollback: return trait::control | trait::xa_completion | trait::rolled_back;
    default: return trait::control;
    }
}

std::uint16_t trait_of(binlog::Outcome outcome) {
    using enum binlog::Outcome;
    switch (outcome) {
    case RolledBack: return trait::rolled_back;
    case Prepared: return trait::xa_prepared;
    case Abandoned: return trait::abandoned;
    default: return 0;
    }
}

} // namespace

Indexer::Indexer(TransactionIndex& index, Warn warn) : index_(index), warn_(std::move(warn)) {}

void Indexer::add(const binlog::EventRun& run, const std::filesystem::path& path, std::uint64_t offset) {
    run_address_ = next_address_;
    run_position_ = run.position;
    next_address_ += run.bytes.size();
    if (path.native() != extent_.path.native() || run.file != extent_.log_name ||
        offset != extent_.offset_of(run_address_) || run.position != extent_.position_of(run_address_)) {
        extent_ = {run_address_, path, offset, std::string(run.file), run.position};
        index_.add_extent(extent_);
    }
    try {
        decoder_.decode(run, *this);
    } catch (const Error&) {
        publish();
        throw;
    }
    publish();
}

const binlog::Transaction* Indexer::unfinished() const {
    return decoder_.state().boundaries.inside() ? &decoder_.state().transaction : nullptr;
}

void Indexer::start_afresh() {
    decoder_.set_state({});
}

void Indexer::on_begin(const binlog::Transaction& transaction) {
    open_shape_.changes.clear();
    open_shape_.traits = 0;
    open_shape_.server_id = transaction.server_id;
    open_shape_.origin = transaction.gtid.id;
    open_ = {.address = address_of(transaction.position),
             .time = transaction.time,
             .gtid_number = take_number(open_shape_.origin)};
    earliest_second_ = latest_second_ = 0;
}

void Indexer::on_event(const binlog::Event& event) {
    // Only a statement's events bear the time at which it began.
    if (binlog::is_query(event.type()) || binlog::is_rows(event.type()) ||
        event.type() == binlog::EventType::Xid) {
        earliest_second_ = earliest_second_ == 0 ? event.timestamp() : earliest_second_;
        latest_second_ = event.timestamp();
    }
    if (event.inside_payload)
        return;
    const Address address = address_of(event.position);
    open_end_ = address + event.bytes.size();
    using enum binlog::EventType;
    const binlog::EventType type = event.type();
    if (type == TransactionPayload || (type >= CompressedQuery && type <= CompressedDeleteRows)) {
        open_shape_.traits |= trait::compressed;
    } else if (type == FormatDescription) {
        // A relay log changes its format even within a transaction.
        index_.add_format(
            address, std::make_shared<const LogFormat>(*decoder_.state().format, std::string(event.bytes)));
    } else if (type == Incident) {
        warn_(fmt::format("{}, offset {}: the server says that changes are missing from its log here ({})",
                          extent_.log_name, event.position, binlog::parse_incident(event)));
    }
}

void Indexer::on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) {
    std::uint32_t& count = rows.action == binlog::RowAction::Insert   ? open_.inserted
                           : rows.action == binlog::RowAction::Update ? open_.updated
                                                                      : open_.deleted;
    count = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(count + binlog::count_rows(rows), std::numeric_limits<std::uint32_t>::max()));
    const std::pair change(table_number(*rows.table), rows.action);
    auto& changes = open_shape_.changes;
    if (const auto place = std::ranges::lower_bound(changes, change);
        place == changes.end() || *place != change)
        changes.insert(place, change);
}

void Indexer::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    open_shape_.traits |= trait_of(statement.query.kind);
    latest_second_ = statement.event.timestamp() + statement.query.seconds;
}

void Indexer::on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) {
    // Timestamps are copied from the server where it began, so only that server's commit time will do.
    const WallTime committed = transaction.gtid.original_commit_time;
    const std::int64_t last_second =
        committed == WallTime() ? latest_second_ : committed.time_since_epoch() / std::chrono::seconds(1);
    const std::uint64_t seconds =
        earliest_second_ == 0 ? 0 : std::max<std::int64_t>(last_second - earliest_second_, 0);
    open_.seconds = std::min(seconds, TransactionRecord::max_seconds) & TransactionRecord::max_seconds;
    open_.size = (open_end_ - open_.address) & TransactionRecord::max_size;
    open_shape_.traits |= trait_of(outcome);
    open_.shape = shape_number();
    finished_.push_back(open_);
}

std::uint32_t Indexer::table_number(const binlog::Table& table) {
    const auto [entry, is_new] =
        table_numbers_[table.schema].try_emplace(table.name, static_cast<std::uint32_t>(tables_.size()));
    if (is_new)
        tables_.push_back(index_.add_table({table.schema, table.name}));
    return entry->second;
}

std::size_t Indexer::HashShape::operator()(const ShapeKey& key) const {
    constexpr std::size_t odd_multiplier = 0x9e3779b97f4a7c15;
    std::size_t hash = (std::size_t{key.server_id} << 16) + key.traits;
    for (const auto& [table, action] : key.changes)
        hash = (hash + (std::size_t{table} << 2) + std::to_underlying(action) + 1) * odd_multiplier;
    return hash;
}

std::uint32_t Indexer::shape_number() {
    const auto [entry, is_new] = shape_numbers_.try_emplace(open_shape_);
    if (is_new) {
        Shape shape{open_shape_.origin, open_shape_.server_id, open_shape_.traits};
        for (const auto& [table, action] : open_shape_.changes)
            shape.changes.push_back({tables_[table], action});
        std::ranges::sort(shape.changes, {},
                          [](const Shape::Change& change) { return std::tie(*change.table, change.action); });
        entry->second = index_.add_shape(std::move(shape));
    }
    return entry->second;
}

void Indexer::publish() {
    index_.append(finished_);
    finished_.clear();
}

} // namespace relaylens::capture
