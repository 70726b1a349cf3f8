#include "models/monitor/transaction_tally.h"

#include "models/base/sql_quoting.h"
#include "models/capture/statement_tables.h"
#include "models/mysql/probe/applier_probe.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::monitor {
namespace {

using replication::LoggedTransaction;
using replication::TableWork;

constexpr std::size_t longest_statement = 300;
constexpr std::size_t most_key_look_ups = 16;

/// Cut at the start of a UTF-8 character.
std::string beginning_of(std::string_view sql) {
    if (sql.size() <= longest_statement)
        return std::string(sql);
    auto size = longest_statement;
    while (size > 0 && (sql[size] & 0xc0) == 0x80)
        --size;
    return std::string(sql.substr(0, size)) + "…";
}

} // namespace

TransactionTally::TransactionTally(const mysql::ConnectionOptions& source, const mysql::LogPosition& start,
                                   const std::stop_token& stop)
    : connection_(source, stop), dump_(connection_, start, mysql::AtLogEnd::Stop) {}

WallTime TransactionTally::file_created() const {
    return WallTime(std::chrono::seconds(format_header().timestamp()));
}

bool TransactionTally::step() {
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

const binlog::Transaction* TransactionTally::next(std::uint64_t most_bytes) {
    const auto& state = decoder_.state();
    counting_ = false;
    while (state.boundaries.inside()) {
        if (bytes_read_ >= most_bytes || !step())
            return nullptr;
    }
    while (!state.boundaries.inside()) {
        counted_ = {};
        if (bytes_read_ >= most_bytes || !step())
            return nullptr;
    }
    return &state.transaction;
}

LoggedTransaction TransactionTally::count(std::uint64_t most_bytes) {
    const auto& state = decoder_.state();
    const auto& transaction = state.transaction;
    counted_.id = binlog::id_text(transaction.gtid.id);
    if (counted_.id.empty())
        counted_.id = mysql::LogPosition{transaction.file, transaction.position}.text();
    counted_.time = transaction.time;
    const auto logged_size = transaction.gtid.transaction_size;
    counting_ = true;
    while (state.boundaries.inside() && counted_.bytes < most_bytes && step()) {
    }
    counted_.read_in_part = state.boundaries.inside();
    counted_.size_known = !counted_.read_in_part || logged_size > 0;
    counted_.bytes = std::max(counted_.bytes, logged_size);
    return std::exchange(counted_, {});
}

TableWork& TransactionTally::work_on(const std::string& schema, const std::string& table) {
    auto& tables = counted_.tables;
    const auto found = std::ranges::find_if(
        tables, [&](const TableWork& work) { return work.table == table && work.schema == schema; });
    return found != tables.end() ? *found : tables.emplace_back(schema, table);
}

void TransactionTally::on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) {
    auto& work = work_on(rows.table->schema, rows.table->name);
    const auto count = binlog::count_rows(rows);
    work.rows += count;
    if (rows.action != binlog::RowAction::Insert) {
        work.sought_rows += count;
        ++work.seeking_events;
    }
}

void TransactionTally::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    const auto& query = statement.query;
    if (query.kind != binlog::QueryKind::Ddl && query.kind != binlog::QueryKind::Statement)
        return;
    const binlog::SqlText text(query);
    const auto tables = capture::tables_changed_by(text.view(), query.schema);
    for (const auto& table : tables)
        work_on(table.schema, table.name);
    const bool ddl = query.kind == binlog::QueryKind::Ddl;
    counted_.ddl |= ddl;
    // A server that passes a statement on adds its own lag to the time.
    const bool own = statement.event.server_id() == format_header().server_id();
    const Duration time = std::chrono::seconds(own ? query.seconds : 0);
    // DDL that is about no table may be about an account, and hold its password's hash.
    if ((counted_.statement.empty() || time > counted_.statement_time) && !(ddl && tables.empty()))
        counted_.statement = beginning_of(text.view());
    counted_.statement_time = std::max(counted_.statement_time, time);
}

std::vector<std::string> look_up_keys(mysql::Connection& replica, std::span<LoggedTransaction> transactions) {
    auto tables = replication::Workload(transactions).tables;
    std::erase_if(tables, [](const TableWork& work) { return work.sought_rows == 0; });
    std::ranges::stable_sort(tables, std::greater(), &TableWork::sought_rows);
    tables.resize(std::min(tables.size(), most_key_look_ups));
    std::vector<std::string> notes;
    for (auto& table : tables) {
        // After one refusal or timeout, the rest would most likely fare alike.
        table.keys_unknown = !notes.empty();
        try {
            if (notes.empty())
                table.keyless = mysql::probe_keys(replica, table.schema, table.table);
        } catch (const mysql::ServerError& error) {
            if (error.connection_lost())
                throw;
            // A table that the replica lacks is one that it filters out.
            if (constexpr unsigned no_schema = 1049, no_table = 1146;
                error.code() == no_schema || error.code() == no_table)
                continue;
            table.keys_unknown = true;
            notes.push_back(fmt::format(
                "Whether {} has a primary key cannot be seen. {}", table.name(),
                error.access_denied() ? fmt::format("GRANT SELECT ON {}.* TO {};", sql_name(table.schema),
                                                    sql_account(replica.query_value("SELECT CURRENT_USER()")))
                                      : error.what()));
        }
    }
    for (auto& transaction : transactions) {
        for (auto& work : transaction.tables) {
            if (const auto found = std::ranges::find(tables, work.name(), &TableWork::name);
                found != tables.end()) {
                work.keyless = found->keyless;
                work.keys_unknown = found->keys_unknown;
            }
        }
    }
    return notes;
}

} // namespace relaylens::monitor
