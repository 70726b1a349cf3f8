#include "models/base/utf8.h"
#include "models/recovery/conflicts.h"
#include "models/recovery/live_rows.h"
#include "models/recovery/script_writer.h"
#include "models/recovery/undo_steps.h"
#include "models/schema/unlogged_ddl.h"
#include "models/sql/credentials.h"

#include <fmt/format.h>

#include <set>

namespace relaylens::recovery {
namespace {

using binlog::Outcome;
using binlog::QueryKind;
using binlog::Transaction;

constexpr std::ptrdiff_t min_batched_rows = 200;
constexpr std::size_t batch_size = 16 << 10;

/// Collects the selection, reads what has happened to its rows since, and writes it backwards.
class UndoScript final : public ScriptWriter {
public:
    explicit UndoScript(ScriptOptions options) : ScriptWriter(std::move(options)) {}

    void begin(TextBuffer&, const Transaction& transaction) override {
        open_ = {.first = selection_.size(), .xa_id = lowercase(transaction.gtid.xa_id)};
    }

    void end(TextBuffer&, const Transaction& transaction, Outcome outcome) override {
        const bool has_changes = selection_.size() > open_.first;
        if (has_changes) {
            selection_.add_comment(comment_on(transaction), transaction.position);
            fates_.push_back(Fate::Pending);
        }
        refusing_at(transaction, [&] {
            const Span changes{open_.first, selection_.size()};
            if (outcome == Outcome::Prepared) {
                prepared_[open_.xa_id] = {changes, place_of(transaction)};
            } else if (has_changes && outcome == Outcome::RolledBack) {
                throw Inexact(
                    "a transaction was rolled back, and the log does not say which of its tables kept "
                    "the changes");
            } else if (has_changes && outcome == Outcome::Committed) {
                if (transaction.ended_by_commit_query)
                    cautions_.hazard(
                        "a table without transactions, such as a MyISAM one, was changed, and an undo "
                        "that failed half way could not be rolled back");
                settle(changes, transaction.ended_by_commit_query ? Fate::AfterCommit : Fate::Undone);
            }
        });
    }

    void print(std::string_view caution) override {
        if (!caution.empty())
            cautions_.add(caution);
        for (const auto& [id, prepared] : prepared_) {
            if (prepared.changes.end > prepared.changes.first)
                refuse(prepared.place,
                       "an XA transaction is prepared, but its outcome is not in the selection");
        }
        tables_.disconnect();
        LaterWrites later(selection_.size());
        if (std::ranges::any_of(fates_, counts))
            look_at_what_followed(later);
        else
            cautions_.add("The selection has no changes.");

        Spool body;
        write_backwards(body, Fate::Undone, later);
        const auto commit_step = guard_.step();
        write_backwards(body, Fate::AfterCommit, later);
        write_ending(body.text(),
                     guard_.step() == commit_step
                         ? "Nothing was changed."
                         : fmt::format("What came before step {} is committed if it passed.", commit_step));
        print_header(body);
        body.copy(0, body.size(), options_.print);
    }

private:
    enum class Fate : std::uint8_t {
        Pending, ///< It stays so if its transaction does not commit.
        RolledBack,
        Undone,
        /// With GTIDs, MySQL lets no transaction change tables with and without transactions.
        AfterCommit,
    };

    struct Span {
        std::size_t first = 0, end = 0;
    };

    struct OpenTransaction {
        std::size_t first = 0;
        std::string xa_id;
        std::map<std::string, std::size_t> savepoints;
        std::uint64_t fingerprint = 0;
    };

    struct PreparedXa {
        Span changes;
        std::string place;
    };

    static bool counts(Fate fate) { return fate >= Fate::Undone; }

    void settle(Span changes, Fate fate) {
        std::ranges::replace(std::span(fates_).subspan(changes.first, changes.end - changes.first),
                             Fate::Pending, fate);
    }

    void take_row(const Transaction& transaction, const binlog::RowsEvent& event,
                  const binlog::Row& row) override {
        const ScriptTable& table = tables_.of(event);
        const auto name = [&] { return table.sql.table->full_name(); };
        if (table.sql.is_sequence)
            return cautions_.add(fmt::format("The sequence {} is not set back.", name()));
        if (!is_whole(table.sql, row.before) || !is_whole(table.sql, row.after))
            throw Inexact(
                fmt::format("a row of {} is logged as a partial image, as binlog_row_image was not FULL",
                            printable(name())));
        const auto change = change_in(table.sql, row);
        if (!change)
            return;
        if (table.sql.period)
            cautions_.add(fmt::format(
                "{} is system-versioned: its history keeps both the changes and their undoing.", name()));
        triggers_.check(table, change->reversed().action());
        cascades_.selected(table, event, *change, transaction);
        steps_.selected(table, *change);
        if (!first_)
            first_ = transaction;
        if (selection_.size() == open_.first)
            open_.fingerprint = fingerprint_of(transaction);
        selection_.add(table, event, row, open_.fingerprint);
        fates_.push_back(Fate::Pending);
    }

    void take_statement(const Transaction&, const binlog::Statement& statement) override {
        const auto& query = statement.query;
        switch (query.kind) {
        case QueryKind::Savepoint: open_.savepoints[savepoint_in(query)] = selection_.size(); return;
        case QueryKind::RollbackToSavepoint: {
            const auto savepoint = open_.savepoints.find(savepoint_in(query));
            if (savepoint == open_.savepoints.end())
                throw Inexact("a transaction rolls back to a savepoint that the log does not have");
            return settle({savepoint->second, selection_.size()}, Fate::RolledBack);
        }
        case QueryKind::XaEnd: open_.xa_id = binlog::xa_id_in(query.sql); return;
        case QueryKind::XaCommit:
        case QueryKind::XaRollback: return complete_xa(query);
        case QueryKind::Ddl:
        case QueryKind::Statement:
            throw Inexact(fmt::format(
                "the log has {}, which does not say what was there before: {}. Narrow the selection "
                "with --from, --to or --filter",
                query.kind == QueryKind::Ddl ? "DDL" : "a statement in place of rows",
                printable(sql::without_credentials(whole_characters(binlog::sql_text(query), 60)))));
        default: return;
        }
    }

    /// Its rows stay locked until the commit, so they may be undone where they stand in the log.
    void complete_xa(const binlog::Query& query) {
        const auto prepared = prepared_.extract(binlog::xa_id_in(query.sql));
        if (query.kind != QueryKind::XaCommit || lowercase(query.sql).ends_with("one phase"))
            return;
        if (!prepared)
            throw Inexact("an XA transaction commits, but its rows come before the selection. Start earlier");
        settle(prepared.mapped().changes, Fate::Undone);
    }

    void for_each_change(auto visit) {
        for (std::size_t index = 0; index < selection_.size(); ++index) {
            if (const auto entry = selection_.read(index); entry.table && counts(fates_[index]))
                visit(index, entry.table->sql, entry.change);
        }
    }

    void look_at_what_followed(LaterWrites& later) {
        LaterLog log = read_later_log(
            options_, *first_, selection_, [&](std::size_t index) { return counts(fates_[index]); }, later);
        std::optional<mysql::Connection> connection;
        if (log.reaches_present)
            look_for_unlogged_ddl(connection.emplace(*options_.server, options_.stop), log);
        try {
            cascades_.judge_the_past(log, place_);
        } catch (const Inexact& cause) {
            refuse(place_, cause.what());
        }
        if (connection)
            compare_with_server(*connection, later);
        else
            cautions_.add(
                fmt::format("The log at hand ends with {}. The script itself compares each row with what "
                            "the selection left.",
                            log.end));
        if (!later.any())
            return;
        for_each_change([&](std::size_t index, const SqlTable& table, const RowChange& change) {
            conflicts_.consider(table, change, later.after(index, table, change));
        });
        if (conflicts_.count() == 0)
            return;
        if (options_.conflicts == Conflicts::Refuse)
            throw ConflictsFound(conflicts_.count(), conflicts_.lines());
        cautions_.add(fmt::format("Later changes to {} are {}. The script's comments list {}.",
                                  format_count(conflicts_.count(), "row"),
                                  options_.conflicts == Conflicts::Keep ? "kept" : "overwritten",
                                  conflicts_.count() > conflicts_.lines().size()
                                      ? fmt::format("the first {}", conflicts_.lines().size())
                                      : "them"));
    }

    void look_for_unlogged_ddl(mysql::Connection& connection, LaterLog& log) const {
        schema::UnloggedDdl unlogged(connection, *options_.server, first_->time, options_.stop);
        const auto describe = [](const schema::ObservedDdl& ddl) {
            return fmt::format(
                "{}, by DDL on {} that the binlog lacks", format_iso(ddl.latest),
                printable(ddl.change.schema + (ddl.change.table.empty() ? "" : "." + ddl.change.table)));
        };
        std::set<sql::TableName> selected;
        for (const ScriptTable& table : tables_.all())
            selected.insert({table.sql.table->schema, table.sql.table->name});
        if (const auto ddl = options_.trust_schema ? std::nullopt : unlogged.on_any_of(selected))
            refuse(place_of(*first_),
                   fmt::format("the selection begins, and one of its tables may have been altered or renamed "
                               "later, at {}. If its "
                               "columns still mean what their names meant, add --trust-schema",
                               describe(*ddl)));
        if (!cascades_.has_doubts() || !log.foreign_key_dropped_at.empty())
            return;
        if (const auto ddl = unlogged.dropping_foreign_key().or_else(
                [&] { return unlogged.on_any_of(log.within_cascade_reach); }))
            log.foreign_key_dropped_at = describe(*ddl);
    }

    void compare_with_server(mysql::Connection& connection, LaterWrites& later) {
        LiveRows live(connection, later);
        std::set<const SqlTable*> counted;
        for_each_change([&](std::size_t index, const SqlTable& table, const RowChange& change) {
            if (options_.progress && index % 1024 == 0)
                options_.progress([&] {
                    return fmt::format("Comparing rows with the server: {}%",
                                       100 * index / selection_.size());
                });
            try {
                if (table.key.empty() && counted.insert(&table).second)
                    steps_.add_check(live.first_run_check(table, change.reversed()));
                if (!later.is_latest(index, table, change))
                    return;
                if (const auto logged = later.after(index, table, change); !logged.gone && !logged.displaced)
                    live.add(index, table, change.reversed());
            } catch (const Inexact&) {
                return; // Writing the script finds it again, and knows its place.
            } catch (const binlog::DecodeError&) {
                return; // Likewise.
            }
        });
        live.finish();
    }

    void write_backwards(Spool& body, Fate fate, const LaterWrites& later) {
        TextBuffer& out = body.text();
        const auto first_step = guard_.step();
        // The client sends all up to a delimiter at once. That spares round trips, during which rows are
        // locked.
        const bool in_batches = std::ranges::count(fates_, fate) > min_batched_rows;
        if (in_batches)
            out.append("DELIMITER //\n");
        auto batch_start = body.size();
        std::uint64_t position = 0; // Of the transaction at `place_`.
        for (std::size_t index = selection_.size(); index-- > 0;) {
            if (fates_[index] != fate)
                continue;
            if (options_.stop.stop_requested())
                throw Cancelled();
            const auto entry = selection_.read(index);
            if (!entry.table) {
                out.append(entry.bytes);
                place_ = trimmed(entry.bytes.substr(entry.bytes.find(' ', 3)));
                position = entry.transaction;
                continue;
            }
            try {
                steps_.write(out, entry, index, later);
            } catch (const Inexact& cause) {
                refuse(place_, cause.what());
            } catch (const binlog::DecodeError& fault) {
                throw binlog::LogFault(place_.substr(0, place_.find(fmt::format(":{}", position))), position,
                                       fault.what());
            }
            if (in_batches && body.size() - batch_start >= batch_size) {
                out.append("DO 0 //\n");
                batch_start = body.size();
            }
        }
        if (in_batches)
            out.append("DO 0 //\nDELIMITER ;\n");
        rows_.switch_to(out, {});
        if (guard_.step() != first_step)
            guard_.commit(out);
    }

    void print_header(const Spool& body) {
        std::string title =
            "-- Relaylens: undoes logged changes, newest first, as one transaction.\n"
            "-- Each statement runs only if all before it have succeeded, so do not edit them.\n";
        for (const auto& line : conflicts_.lines())
            title += fmt::format("-- {}: {}\n",
                                 options_.conflicts == Conflicts::Keep ? "Kept" : "Overwritten", line);
        options_.print(header(title, rows_.statements().take_carrier_definitions(), steps_.first_statements(),
                              steps_.checks(), body));
    }

    ChangeSpool selection_{tables_};
    std::vector<Fate> fates_; ///< For each entry of `selection_`.
    std::optional<Transaction> first_;
    OpenTransaction open_;
    std::map<std::string, PreparedXa> prepared_;
    CascadeChecks cascades_{cautions_};
    ConflictList conflicts_;
    UndoSteps steps_{options_, guard_, rows_, triggers_, cascades_};
    std::string place_; ///< For a refusal.
};

} // namespace

std::unique_ptr<SqlScript> make_undo_script(ScriptOptions options) {
    return std::make_unique<UndoScript>(std::move(options));
}

} // namespace relaylens::recovery
