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
    rows_.clear();
    bytes_by_table_.clear();
    statement_.clear();
}

void Digest::on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) {
    rows_.add(event);
}

void Digest::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    const binlog::Query& query = statement.query;
    if (query.kind != binlog::QueryKind::Statement && query.kind != binlog::QueryKind::Ddl)
        return;
    const binlog::SqlText sql(query);
    for (const auto& table : sql::tables_changed_by(sql))
        bytes_by_table_[table] += sql.view().size();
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
    const auto writes_to = [&](const sql::TableName& name) -> TableWrites& {
        return minute.tables.try_emplace(name, start, name.schema, name.name).first->second;
    };
    for (const binlog::TableRows& counted : rows_.tables()) {
        const sql::TableName name{counted.table->schema, counted.table->name};
        bytes_by_table_[name] += counted.bytes;
        TableWrites& total = writes_to(name);
        total.inserted += static_cast<std::int64_t>(counted.rows.inserted);
        total.updated += static_cast<std::int64_t>(counted.rows.updated);
        total.deleted += static_cast<std::int64_t>(counted.rows.deleted);
    }
    for (const auto& [name, bytes] : bytes_by_table_) {
        TableWrites& total = writes_to(name);
        ++total.transactions;
        total.bytes += static_cast<std::int64_t>(bytes);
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
    for (const auto& name : bytes_by_table_ | std::views::keys)
        notable.tables.push_back(name.name.empty() ? name.schema : name.schema + '.' + name.name);
}

} // namespace relaylens::history
