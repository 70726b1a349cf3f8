#include "models/history/stream/digest.h"

#include "models/sql/statement_tables.h"

#include <algorithm>
#include <ranges>

namespace relaylens::history {

StreamActivity Digest::read_on(const std::stop_token& stop) {
    for (const auto end = index_->bounds().end; read_to_ < end;) {
        const auto run = index_->run_from(read_to_);
        read_to_ = run.records.empty() ? end : run.end();
        log::IndexedSource events(*index_);
        for (const auto& record : run.records)
            events.add(record);
        events_ = &events;
        binlog::Decoder decoder;
        try {
            events.decode(decoder, *this, stop);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
            // The capture has dropped or erased these, or the view already says what is wrong with them.
        }
    }

    for (auto& minute : minutes_ | std::views::values) {
        if (!std::exchange(minute.changed, false))
            continue;
        auto tables = minute.tables | std::views::values | std::ranges::to<std::vector>();
        std::ranges::stable_sort(tables, std::greater(), &TableWrites::bytes);
        activity_.tables.append_range(tables | std::views::take(max_tables_per_minute));
    }
    constexpr std::size_t open_minutes = 10; // Commit times need not rise steadily.
    while (minutes_.size() > open_minutes)
        minutes_.erase(minutes_.begin());
    return std::exchange(activity_, {});
}

void Digest::on_begin(const binlog::Transaction&) {
    touched_.clear();
    statement_.clear();
}

void Digest::on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) {
    using binlog::RowAction;
    TableWrites& writes = touched_[{event.table->schema, event.table->name}];
    writes.bytes += std::ssize(event.rows);
    auto& count = event.action == RowAction::Insert   ? writes.inserted
                  : event.action == RowAction::Update ? writes.updated
                                                      : writes.deleted;
    for (rows_.start(event); rows_.next();)
        ++count;
}

void Digest::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    const binlog::Query& query = statement.query;
    if (query.kind != binlog::QueryKind::Statement && query.kind != binlog::QueryKind::Ddl)
        return;
    const binlog::SqlText sql(query);
    for (const auto& table : sql::tables_changed_by(sql))
        touched_[table].bytes += std::ssize(sql.view());
    if (statement_.empty()) {
        statement_ = sql.view();
        sql_mode_ = sql.mode();
    }
}

void Digest::on_end(const binlog::Transaction&, binlog::Outcome outcome, std::uint64_t end_position) {
    const auto transaction = index_->find_at(events_->address_of(end_position) - 1);
    if (!transaction || outcome == binlog::Outcome::Abandoned)
        return;
    const WallTime start = std::chrono::floor<std::chrono::minutes>(transaction->record.time);
    Minute& minute = minutes_[start];
    minute.changed = true;
    for (const auto& [name, writes] : touched_) {
        TableWrites& total = minute.tables.try_emplace(name, start, name.schema, name.name).first->second;
        ++total.transactions;
        for (const auto count :
             {&TableWrites::inserted, &TableWrites::updated, &TableWrites::deleted, &TableWrites::bytes})
            total.*count += writes.*count;
    }
    note_if_notable(*transaction, minute);
}

void Digest::note_if_notable(const log::IndexedTransaction& transaction, Minute& minute) {
    const auto& record = transaction.record;
    const auto traits = transaction.shape->traits;
    const std::string kind = traits & log::trait::ddl ? "ddl"
                             : record.large()         ? "large"
                             : record.took_long()     ? "long"
                                                      : "";
    if (kind.empty() || ++minute.notable[kind] > max_notable_per_minute)
        return;
    NotableTransaction& notable = activity_.transactions.emplace_back(NotableTransaction{
        .time = record.time,
        .file = transaction.extent->log_name,
        .position = static_cast<std::int64_t>(transaction.extent->position_of(record.address)),
        .gtid = binlog::id_text(transaction.id()),
        .kind = kind,
        .bytes = static_cast<std::int64_t>(record.size),
        .duration = std::chrono::seconds(static_cast<std::int64_t>(record.seconds)),
        .statement = statement_,
        .sql_mode = sql_mode_});
    // The log does not say how many rows a statement changed.
    if (statement_.empty())
        notable.rows = record.rows();
    for (const auto& name : touched_ | std::views::keys)
        notable.tables.push_back(name.name.empty() ? name.schema : name.schema + '.' + name.name);
}

} // namespace relaylens::history
