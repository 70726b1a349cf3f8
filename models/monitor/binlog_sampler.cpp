#include "models/monitor/binlog_sampler.h"

#include "models/base/credentials.h"
#include "models/base/utf8.h"
#include "models/sql/statement_tables.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::monitor {
namespace {

using replication::LoggedTransaction;
using replication::TableWork;

constexpr std::size_t max_statement_length = 300;

} // namespace

BinlogSampler::BinlogSampler(const mysql::ConnectionOptions& source, const mysql::LogPosition& start,
                             const std::stop_token& stop)
    : connection_(source, stop), dump_(connection_, start, mysql::AtLogEnd::Stop) {}

WallTime BinlogSampler::file_created() const {
    return WallTime(std::chrono::seconds(format_header().timestamp()));
}

bool BinlogSampler::step() {
    const auto event = dump_.next();
    if (!event)
        return false;
    if (file_ != dump_.file()) {
        file_ = dump_.file();
        decoder_.set_state({.format = std::make_shared<const binlog::Format>(dump_.format())});
    }
    bytes_read_ += event->bytes.size();
    counted_.bytes += event->bytes.size();
    const binlog::EventRun run{file_, event->offset, event->bytes};
    if (counting_ || !decoder_.state().boundaries.inside())
        decoder_.decode(run, *this);
    else
        decoder_.skim(run);
    return true;
}

const binlog::Transaction* BinlogSampler::next(std::uint64_t max_bytes) {
    const auto& state = decoder_.state();
    counting_ = false;
    while (state.boundaries.inside()) {
        if (bytes_read_ >= max_bytes || !step())
            return nullptr;
    }
    while (!state.boundaries.inside()) {
        counted_ = {};
        if (bytes_read_ >= max_bytes || !step())
            return nullptr;
    }
    return &state.transaction;
}

LoggedTransaction BinlogSampler::count(std::uint64_t max_bytes) {
    const auto& state = decoder_.state();
    const auto& transaction = state.transaction;
    counted_.id = binlog::id_text(transaction.gtid.id);
    if (counted_.id.empty())
        counted_.id = mysql::LogPosition{transaction.file, transaction.position}.text();
    counted_.time = transaction.time;
    const auto logged_size = transaction.gtid.transaction_size;
    counting_ = true;
    while (state.boundaries.inside() && counted_.bytes < max_bytes && step()) {
    }
    counted_.read_in_part = state.boundaries.inside();
    counted_.size_known = !counted_.read_in_part || logged_size > 0;
    counted_.bytes = std::max(counted_.bytes, logged_size);
    return std::exchange(counted_, {});
}

TableWork& BinlogSampler::work_on(const std::string& schema, const std::string& table) {
    auto& tables = counted_.tables;
    const auto found = std::ranges::find_if(
        tables, [&](const TableWork& work) { return work.table == table && work.schema == schema; });
    return found != tables.end() ? *found : tables.emplace_back(schema, table);
}

void BinlogSampler::on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) {
    auto& work = work_on(rows.table->schema, rows.table->name);
    const auto count = binlog::count_rows(rows);
    work.rows += count;
    if (rows.action != binlog::RowAction::Insert) {
        work.sought_rows += count;
        ++work.seeking_events;
    }
}

void BinlogSampler::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    const auto& query = statement.query;
    if (query.kind != binlog::QueryKind::Ddl && query.kind != binlog::QueryKind::Statement)
        return;
    const binlog::SqlText text(query);
    const auto tables = sql::tables_changed_by(text.view(), query.schema);
    for (const auto& table : tables)
        work_on(table.schema, table.name);
    const bool ddl = query.kind == binlog::QueryKind::Ddl;
    counted_.ddl |= ddl;
    // A server that passes a statement on adds its own lag to the time.
    const bool own = statement.event.server_id() == format_header().server_id();
    const Duration time = std::chrono::seconds(own ? query.seconds : 0);
    // DDL that is about no table, such as a GRANT, explains no lag.
    if ((counted_.statement.empty() || time > counted_.statement_time) && !(ddl && tables.empty()))
        counted_.statement = without_credentials(beginning_of(text.view(), max_statement_length));
    counted_.statement_time = std::max(counted_.statement_time, time);
}

} // namespace relaylens::monitor
