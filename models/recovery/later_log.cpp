#include "models/recovery/later_log.h"

#include "models/log/index/hashing.h"
#include "models/log/server/server_source.h"
#include "models/recovery/literal.h"
#include "models/recovery/script_writer.h"
#include "models/sql/folded.h"
#include "models/sql/statement_tables.h"

#include <fmt/format.h>

#include <set>

namespace relaylens::recovery {
namespace {

using binlog::Transaction;
using sql::SchemaChange;
using sql::TableName;

/// The server has another transaction where ours should be.
class NotTheSameLog : public Error {
public:
    NotTheSameLog() : Error("its binlog is another") {}
};

/// MariaDB's GTIDs, like positions, may be equal by chance on servers that have nothing in common.
bool is_same(const Transaction& left, const Transaction& right) {
    return left.gtid.id == right.gtid.id && (std::holds_alternative<gtid::Gtid>(left.gtid.id) ||
                                             (left.time == right.time && left.server_id == right.server_id));
}

std::vector<log::Place> places_to_find(const Transaction& transaction) {
    std::vector<log::Place> places;
    if (const auto* id = std::get_if<gtid::Gtid>(&transaction.gtid.id))
        places.emplace_back(*id);
    if (const auto* id = std::get_if<gtid::MariadbGtid>(&transaction.gtid.id))
        places.emplace_back(*id);
    // Only in MariaDB may a GTID come twice.
    if (!std::holds_alternative<gtid::Gtid>(transaction.gtid.id))
        places.emplace_back(log::FilePosition{transaction.file, transaction.position});
    return places;
}

class LaterLogReader : binlog::Visitor, binlog::DefinitionSource {
public:
    LaterLogReader(const ScriptOptions& options, const Transaction& first, ChangeSpool& selection,
                   const std::function<bool(std::size_t)>& counts, LaterWrites& writes)
        : options_(options), selection_(selection), counts_(counts), writes_(writes), resume_at_(first) {
        advance_selection();
    }

    LaterLog read() {
        std::string problem;
        try {
            if (options_.reopen_log)
                read_all(*options_.reopen_log({resume_at_.file, resume_at_.position}));
        } catch (const ScriptRefused&) {
            throw;
        } catch (const Error& fault) {
            // A fault or a gap after the selection only ends what is at hand.
            problem = fault.what();
        }
        if (options_.server)
            problem = read_on_at_server();
        if (next_.table)
            throw ScriptRefused(
                fmt::format("No exact undo script can be made. The log cannot be read from the "
                            "first selected change to the last: it has a gap after {}{}{}",
                            place_of(resume_at_), problem.empty() ? "." : ": ", problem));
        if (!found_.reaches_present)
            found_.end = place_of(resume_at_) + (problem.empty() ? "" : " (" + problem + ')');
        return found_;
    }

private:
    void read_all(log::EventSource& source) {
        decoder_.set_state({});
        for (log::Block block; source.read(block, options_.stop);) {
            decoder_.decode(block.run(), *this);
            bytes_read_ += block.bytes.size();
            if (options_.progress)
                options_.progress([&] {
                    return fmt::format("Looking for later changes in {}: {}", block.file,
                                       format_bytes(bytes_read_));
                });
        }
    }

    /// Returns why it could not.
    std::string read_on_at_server() {
        std::string problem;
        for (const auto& place : places_to_find(resume_at_)) {
            awaits_resume_ = true;
            try {
                read_all(*log::open_server(*options_.server, {.from = place}, false));
                if (awaits_resume_)
                    throw NotTheSameLog();
                found_.reaches_present = true;
                return {};
            } catch (const Error& failure) {
                // Once its log has proved to be ours, all of it counts.
                if (!awaits_resume_)
                    throw;
                if (problem.empty())
                    problem = fmt::format("{} cannot go on from there: {}", options_.server->address(),
                                          failure.what());
            }
        }
        return problem;
    }

    /// Without a definition, such a table would end the reading.
    Answer find(const binlog::Table& table, const Transaction& transaction) override {
        if (!options_.definitions || std::ranges::none_of(table.columns, &binlog::Column::is_old_temporal))
            return {};
        return options_.definitions->find(table, transaction);
    }

    void on_begin(const Transaction& transaction) override {
        const bool resumes = awaits_resume_;
        if (resumes && !is_same(transaction, resume_at_))
            throw NotTheSameLog();
        awaits_resume_ = false;
        seen_already_ = resumes && resume_is_read_;
        fingerprint_ = next_.table ? fingerprint_of(transaction) : 0;
    }

    void on_end(const Transaction& transaction, binlog::Outcome, std::uint64_t) override {
        resume_at_ = transaction;
        resume_is_read_ = true;
    }

    void advance_selection() {
        for (next_ = {}; !next_.table && next_index_ < selection_.size();)
            next_ = selection_.read(next_index_++);
    }

    static bool is_named_as(const binlog::Table& left, const binlog::Table& right) {
        return left.name == right.name && left.schema == right.schema;
    }

    static bool is_stored_as(const binlog::Table& left, const binlog::Table& right) {
        const auto storage = [](const binlog::Column& column) {
            return std::tuple(column.type, column.length_size,
                              column.is_old_temporal() ? 0 : column.fixed_size);
        };
        return std::ranges::equal(left.columns, right.columns, {}, storage, storage);
    }

    /// The selection's table of that name: the one that its next change is in, or else the latest.
    const SqlTable* selected_table(const binlog::Table& logged) {
        if (next_.table && next_.transaction == fingerprint_ && is_named_as(*next_.table->sql.table, logged))
            return &next_.table->sql;
        name_.schema = logged.schema;
        name_.name = logged.name;
        const auto found = tables_.find(name_);
        return found == tables_.end() ? nullptr : found->second;
    }

    void on_rows(const Transaction& transaction, const binlog::RowsEvent& logged) override {
        const SqlTable* table = seen_already_ ? nullptr : selected_table(*logged.table);
        if (!table)
            return;
        if (!is_stored_as(*table->table, *logged.table))
            return require_trust(transaction, table->table->full_name() + " has other columns");
        if (logged.table->written_by_mariadb && logged.statement_maps > 1 && next_.table &&
            next_.transaction == fingerprint_) {
            for (const auto& mapped : decoder_.state().tables)
                found_.within_cascade_reach.insert({mapped->schema, mapped->name});
        }
        binlog::RowsEvent event = logged;
        event.table = table->table.get();
        const std::function<std::string()> place = [&] { return place_of(transaction); };
        for (rows_.start(event); const binlog::Row* row = rows_.next();) {
            if (next_.table && &next_.table->sql == table && next_.transaction == fingerprint_ &&
                next_.bytes == row->stored && next_.action == event.action)
                take_selected();
            else if (const auto change = user_change(*table, *row))
                writes_.other(*table, *change, place);
        }
    }

    static std::optional<RowChange> user_change(const SqlTable& table, const binlog::Row& row) {
        try {
            return change_in(table, row);
        } catch (const Inexact&) {
            return std::nullopt; // It changes only the history of a versioned table.
        }
    }

    void take_selected() {
        const SqlTable& table = next_.table->sql;
        if (const std::size_t index = next_index_ - 1; counts_(index))
            writes_.selected(index, table, next_.change);
        if (std::exchange(last_selected_, &table) != &table) {
            const auto [entry, is_new] =
                tables_.insert_or_assign({table.table->schema, table.table->name}, &table);
            if (is_new)
                folded_names_.insert(folded_name(entry->first.schema, entry->first.name));
        }
        advance_selection();
    }

    static TableName folded_name(std::string_view schema, std::string_view name) {
        return {sql::folded(schema), sql::folded(name)};
    }

    void on_statement(const Transaction& transaction, const binlog::Statement& statement) override {
        if (seen_already_ || statement.query.kind != binlog::QueryKind::Ddl)
            return;
        for (const auto& change : sql::schema_changes_in(binlog::SqlText(statement.query))) {
            const TableName name = folded_name(change.schema, change.table);
            follow_foreign_keys(transaction, change, name);
            const auto next = folded_names_.lower_bound(name);
            if (next != folded_names_.end() && change.concerns(next->schema, next->name))
                judge_ddl(transaction, change, *next);
        }
    }

    /// Nothing says which table a key referred to. A dropped table counts, as its rows may live on in a copy.
    void follow_foreign_keys(const Transaction& transaction, const SchemaChange& change,
                             const TableName& name) {
        using enum SchemaChange::Effect;
        if ((change.drops_foreign_key || change.effect == Drops) && !created_since_.contains(name) &&
            found_.foreign_key_dropped_at.empty())
            found_.foreign_key_dropped_at = place_of(transaction);
        if (change.creates)
            created_since_.insert(name);
        else if (change.effect == Alters)
            created_since_.erase(name); // An older table may have taken the name.
    }

    void judge_ddl(const Transaction& transaction, const SchemaChange& change, const TableName& table) const {
        const auto name = printable(table.schema + '.' + table.name);
        if (change.effect != SchemaChange::Effect::Keeps)
            require_trust(transaction,
                          name + (change.effect == SchemaChange::Effect::Drops ? " was dropped"
                                                                               : " was altered or renamed"));
        if (change.moves_rows && !options_.ignore_side_effects)
            refuse(transaction,
                   fmt::format("DDL moved or removed rows of {}, and the log does not show which. Add "
                               "--ignore-side-effects to get the script anyway",
                               name));
    }

    void require_trust(const Transaction& transaction, const std::string& cause) const {
        if (!options_.trust_schema)
            refuse(transaction, printable(cause) + ". If its columns still mean what their names meant, add "
                                                   "--trust-schema");
    }

    [[noreturn]] static void refuse(const Transaction& transaction, std::string_view cause) {
        throw ScriptRefused(
            fmt::format("No exact undo script can be made. At {}, later, {}.", place_of(transaction), cause));
    }

    const ScriptOptions& options_;
    ChangeSpool& selection_;
    const std::function<bool(std::size_t)>& counts_;
    LaterWrites& writes_;
    LaterLog found_;
    binlog::Decoder decoder_{this};
    std::uint64_t bytes_read_ = 0;

    /// The first selected change that has not been met, and the index after it.
    ChangeSpool::Entry next_;
    std::size_t next_index_ = 0;
    /// The tables of those that have been met.
    std::map<TableName, const SqlTable*> tables_;
    std::set<TableName> folded_names_;
    const SqlTable* last_selected_ = nullptr;
    std::set<TableName> created_since_;

    /// The last transaction that was read whole, or until there is one the first selected.
    Transaction resume_at_;
    bool resume_is_read_ = false;
    bool awaits_resume_ = false;
    bool seen_already_ = false;
    std::uint64_t fingerprint_ = 0;
    binlog::RowReader rows_;
    TableName name_;
};

} // namespace

std::uint64_t fingerprint_of(const Transaction& transaction) {
    const auto& id = transaction.gtid.id;
    const std::hash<std::string_view> hash_of;
    return std::holds_alternative<std::monostate>(id)
               ? log::mixed(hash_of(transaction.file), transaction.position)
               : hash_of(binlog::id_text(id));
}

LaterLog read_later_log(const ScriptOptions& options, const Transaction& first, ChangeSpool& selection,
                        const std::function<bool(std::size_t)>& counts, LaterWrites& writes) {
    return LaterLogReader(options, first, selection, counts, writes).read();
}

} // namespace relaylens::recovery
