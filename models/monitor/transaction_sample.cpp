#include "models/monitor/transaction_sample.h"

#include "models/base/utf8.h"
#include "models/binlog/row_counter.h"
#include "models/sql/credentials.h"
#include "models/sql/statement_tables.h"

#include <algorithm>

namespace relaylens::monitor {
namespace {

using replication::LoggedTransaction;
using replication::TableWork;

constexpr std::size_t max_statement_length = 300;

class WorkCounter : public binlog::Visitor {
public:
    /// `server_id` is that of the server whose log it is.
    WorkCounter(LoggedTransaction& counted, std::uint32_t server_id)
        : counted_(counted), server_id_(server_id) {}

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) override { rows_.add(rows); }
    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override;
    /// Enters the rows in `counted`.
    void finish();

private:
    TableWork& work_on(const std::string& schema, const std::string& table);

    LoggedTransaction& counted_;
    std::uint32_t server_id_;
    binlog::RowCounter rows_;
};

TableWork& WorkCounter::work_on(const std::string& schema, const std::string& table) {
    auto& tables = counted_.tables;
    const auto found = std::ranges::find_if(
        tables, [&](const TableWork& work) { return work.table == table && work.schema == schema; });
    return found != tables.end() ? *found : tables.emplace_back(schema, table);
}

void WorkCounter::finish() {
    for (const binlog::TableRows& each : rows_.tables()) {
        auto& work = work_on(each.table->schema, each.table->name);
        work.rows = each.rows.total();
        work.sought_rows = each.rows.updated + each.rows.deleted;
        work.seeking_events = each.update_and_delete_events;
    }
}

void WorkCounter::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    const auto& query = statement.query;
    if (query.kind != binlog::QueryKind::Ddl && query.kind != binlog::QueryKind::Statement)
        return;
    const binlog::SqlText text(query);
    const auto tables = sql::tables_changed_by(text);
    for (const auto& table : tables)
        work_on(table.schema, table.name);
    const bool ddl = query.kind == binlog::QueryKind::Ddl;
    counted_.ddl |= ddl;
    // A server that passes a statement on adds its own lag to the time.
    const bool own = statement.event.server_id() == server_id_;
    const Duration time = std::chrono::seconds(own ? query.seconds : 0);
    // DDL that is about no table, such as a GRANT, explains no lag.
    if ((counted_.statement.empty() || time > counted_.statement_time) && !(ddl && tables.empty()))
        counted_.statement = sql::without_credentials(beginning_of(text.view(), max_statement_length));
    counted_.statement_time = std::max(counted_.statement_time, time);
}

} // namespace

LoggedTransaction sample_transaction(log::BinlogReader& reader, std::uint64_t max_bytes) {
    const auto& transaction = *reader.transaction();
    LoggedTransaction counted{.id = binlog::id_text(transaction.gtid.id), .time = transaction.time};
    if (counted.id.empty())
        counted.id = mysql::LogPosition{transaction.file, transaction.position}.text();
    const auto logged_size = transaction.gtid.transaction_size;
    const auto before = reader.bytes_read() - (reader.position().offset - transaction.position);
    WorkCounter counter(counted, reader.format_event().server_id());
    counted.read_in_part = !reader.decode_transaction(counter, max_bytes);
    counter.finish();
    counted.size_known = !counted.read_in_part || logged_size > 0;
    counted.bytes = std::max(reader.bytes_read() - before, logged_size);
    return counted;
}

} // namespace relaylens::monitor
