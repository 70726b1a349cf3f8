#include "models/recovery/drift/unapplied_log.h"

#include "models/log/server/binlog_reader.h"
#include "models/recovery/literal.h"
#include "models/schema/server_schema.h"
#include "models/sql/statement_tables.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::recovery {
namespace {

using binlog::QueryKind;
using binlog::Transaction;

bool is_named(const binlog::Table& table, std::string_view schema, std::string_view name) {
    return table.schema == schema && table.name == name;
}

} // namespace

class UnappliedRowReader::Visitor : public binlog::Visitor {
public:
    Visitor(UnappliedRowReader& reader, const OnRow& on_row) : reader_(reader), on_row_(on_row) {}

    bool wants_more = true;

    void on_begin(const Transaction& transaction) override {
        applied_ = reader_.unapplied_.is_applied(transaction).value_or(false);
    }

    void on_event(const binlog::Event& event) override {
        if (event.type() == binlog::EventType::Incident && wants_more)
            throw Inexact("the source's binlog has a gap since");
    }

    void on_rows(const Transaction& transaction, const binlog::RowsEvent& event) override {
        if (applied_ || !wants_more)
            return;
        if (is_named(*event.table, reader_.table_.schema, reader_.table_.name)) {
            if (!event.table->definition)
                give_up(transaction, "the table has other columns");
            for (rows_.start(event); const binlog::Row* row = wants_more ? rows_.next() : nullptr;) {
                // A row of a table that refers to itself can cascade to the next.
                wants_more = on_row_(transaction, *row);
                note_cascades(event, *row);
            }
        } else if (std::ranges::any_of(reader_.origins_, [&](const CascadeOrigin& origin) {
                       return is_named(*event.table, origin.table.schema, origin.table.name);
                   })) {
            for (rows_.start(event); const binlog::Row* row = rows_.next();)
                note_cascades(event, *row);
        }
    }

    void on_statement(const Transaction& transaction, const binlog::Statement& statement) override {
        const QueryKind kind = statement.query.kind;
        if (applied_ || !wants_more || kind == QueryKind::Savepoint)
            return;
        // Through a trigger or a function, a statement can write to any table.
        if (kind != QueryKind::Ddl)
            give_up(transaction, kind == QueryKind::Statement
                                     ? "a statement is logged without its rows"
                                     : "rows are logged that may not have been committed");
        const binlog::SqlText sql(statement.query);
        for (const auto& change : sql::schema_changes_in(sql)) {
            const bool concerned = change.concerns(reader_.table_.schema, reader_.table_.name) ||
                                   std::ranges::any_of(reader_.origins_, [&](const CascadeOrigin& origin) {
                                       return change.concerns(origin.table.schema, origin.table.name);
                                   });
            if (concerned && (change.effect != sql::SchemaChange::Effect::Keeps || change.moves_rows ||
                              change.creates || lowercase(sql.view()).contains("references")))
                give_up(transaction, "DDL changes the table or one that cascades to it");
        }
    }

private:
    [[noreturn]] static void give_up(const Transaction& transaction, std::string_view what) {
        throw Inexact(fmt::format("what the source had then is unknown, since {} at {}:{}", what,
                                  printable(transaction.file), transaction.position));
    }

    void note_cascades(const binlog::RowsEvent& event, const binlog::Row& row) {
        if (row.before.empty() ||
            (event.flags & (binlog::rows_flag::cascades_logged | binlog::rows_flag::no_foreign_key_checks)))
            return;
        const auto changes = [&](std::size_t column) {
            return column >= row.after.size() || RowChange{row.before, row.after}.changes(column);
        };
        for (const CascadeOrigin& origin : reader_.origins_) {
            if (!is_named(*event.table, origin.table.schema, origin.table.name) ||
                (!origin.referred.empty() && std::ranges::none_of(origin.referred, changes)))
                continue;
            const CascadeEffect effect = row.after.empty() ? origin.of_delete : origin.of_update;
            if (effect.deletes)
                reader_.deleted_by_ = event.table->full_name();
            if (effect.updates)
                reader_.updated_by_ = event.table->full_name();
        }
    }

    UnappliedRowReader& reader_;
    const OnRow& on_row_;
    binlog::RowReader rows_;
    bool applied_ = false;
};

void UnappliedRowReader::read(const mysql::LogPosition& end, const OnRow& on_row,
                              const std::stop_token& stop) {
    log::BinlogReader reader(mysql::with_dump_timeout(unapplied_.source), {unapplied_.from, end}, stop, this);
    Visitor visitor(*this, on_row);
    while (visitor.wants_more && reader.next_event()) {
        reader.decode_event(visitor);
        if (reader.bytes_read() > schema::max_alter_search_bytes)
            throw Inexact(fmt::format("the source has logged more than {} since",
                                      format_bytes(schema::max_alter_search_bytes)));
    }
}

void UnappliedRowReader::require_no_cascade(CascadeEffect effect) const {
    const auto& origin = effect.deletes && !deleted_by_.empty() ? deleted_by_
                         : effect.updates                       ? updated_by_
                                                                : std::string();
    if (!origin.empty())
        throw Inexact(fmt::format("what the source had then is unknown, since a change to {} may have "
                                  "cascaded to the table, and cascades are not logged",
                                  printable(origin)));
}

UnappliedRowReader::Answer UnappliedRowReader::find(const binlog::Table& table, const Transaction&) {
    return {is_named(table, table_.schema, table_.name) ? table_.definition : nullptr};
}

} // namespace relaylens::recovery
