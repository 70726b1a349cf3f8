#include "models/base/credentials.h"
#include "models/base/utf8.h"
#include "models/report/sql/cascade_checks.h"
#include "models/report/sql/conflicts.h"
#include "models/report/sql/live_rows.h"
#include "models/report/sql/script_writer.h"

#include <fmt/format.h>

#include <ranges>

namespace relaylens::report {
namespace {

using binlog::Outcome;
using binlog::QueryKind;
using binlog::RowAction;
using binlog::Transaction;
using binlog::Value;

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
            selection_.add_comment(comment_on(transaction));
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
        print_header();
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

    /// What the script does to one table.
    struct Use {
        std::set<RowAction> actions;
        std::set<std::size_t> written; ///< Only without a definition.
        bool in_transaction = false;
        bool searched_for_children = false;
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
                printable(without_credentials(whole_characters(binlog::sql_text(query), 60)))));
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
        const LaterLog log = read_later_log(
            options_, *first_, selection_, [&](std::size_t index) { return counts(fates_[index]); }, later);
        try {
            cascades_.judge_the_past(log, place_);
        } catch (const Inexact& cause) {
            refuse(place_, cause.what());
        }
        if (log.reaches_present)
            compare_with_server(later);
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
                                  conflicts_.count() > conflicts_.lines().size() ? "the first" : "them"));
    }

    void compare_with_server(LaterWrites& later) {
        mysql::Connection connection(*options_.server, options_.stop);
        LiveRows live(connection, later);
        for_each_change([&](std::size_t index, const SqlTable& table, const RowChange& change) {
            if (options_.progress && index % 1024 == 0)
                options_.progress([&] {
                    return fmt::format("Comparing rows with the server: {}%",
                                       100 * index / selection_.size());
                });
            if (!later.is_latest(index, table, change))
                return;
            const auto logged = later.after(index, table, change);
            try {
                if (!logged.gone && !logged.displaced)
                    live.add(index, table, change.reversed());
            } catch (const Inexact&) {
                return; // Writing the script finds it again, and knows its place.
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
        for (std::size_t index = selection_.size(); index-- > 0;) {
            if (fates_[index] != fate)
                continue;
            if (options_.stop.stop_requested())
                throw Cancelled();
            const auto entry = selection_.read(index);
            if (!entry.table) {
                out.append(entry.bytes);
                place_ = trimmed(entry.bytes.substr(entry.bytes.find(' ', 3)));
                continue;
            }
            uses_[entry.table].in_transaction |= fate == Fate::Undone;
            try {
                write_undo(out, entry, later.after(index, entry.table->sql, entry.change),
                           context_of(entry, index, later));
            } catch (const Inexact& cause) {
                refuse(place_, cause.what());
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

    void use(const ScriptTable& table, const RowChange& undo) {
        Use& used = uses_[&table];
        if (used.actions.insert(undo.action()).second)
            triggers_.check(table, undo.action());
        for (std::size_t index = 0; !table.sql.table->definition && index < undo.after.size(); ++index) {
            if (table.sql.columns[index].writable && (undo.before.empty() || undo.changes(index)))
                used.written.insert(index);
        }
    }

    RowContext context_of(const ChangeSpool::Entry& entry, std::size_t index,
                          const LaterWrites& later) const {
        // If a logged cascade of an UPDATE is let through, its rows are undone one by one.
        const bool undoes_cascade = options_.ignore_side_effects && entry.action == RowAction::Update &&
                                    (entry.rows_flags & binlog::rows_flag::cascades_logged) != 0;
        return {.rows_flags = entry.rows_flags,
                .foreign_key_checks = !was_unchecked(entry.action, entry.rows_flags) && !undoes_cascade,
                .row = later.first_of_row(index),
                .more_follow = later.first_of_row(index) != index};
    }

    void write_undo(TextBuffer& out, const ChangeSpool::Entry& entry, const Overwritten& later,
                    RowContext context) {
        const SqlTable& table = entry.table->sql;
        const bool overwrites = options_.conflicts == Conflicts::Overwrite;
        RowChange undo = entry.change.reversed();
        const auto action = undo.action();

        if (later.gone || later.displaced) {
            if (!overwrites || (action == RowAction::Delete && table.key.empty()))
                return rows_.leave_row(out, context);
            if (action != RowAction::Delete && (later.gone || action == RowAction::Insert))
                return write_back(out, entry, undo.after, context);
        }
        if (!overwrites && action == RowAction::Delete && !later.columns.empty())
            return;
        std::vector<Value> before, after;
        if (!later.columns.empty() && action != RowAction::Insert) {
            before.assign_range(undo.before);
            after.assign_range(undo.after);
            for (const auto& [index, latest] : later.columns) {
                if (action == RowAction::Update && !(overwrites && undo.changes(index)))
                    after[index].state = Value::State::Absent;
                // Without a key, the row is found by what it has become.
                if (table.key.empty())
                    before[index] = latest;
            }
            // The later write has renewed these too, even if to the same second.
            for (std::size_t index = 0; index < after.size(); ++index) {
                if (table.columns[index].updates_itself && !overwrites)
                    after[index].state = Value::State::Absent;
            }
            undo = {before, after};
        }
        if (action == RowAction::Update &&
            std::ranges::none_of(std::views::iota(0UZ, table.columns.size()), [&](std::size_t index) {
                return table.columns[index].writable && undo.changes(index);
            }))
            return;
        use(*entry.table, undo);
        const bool searches = action == RowAction::Delete && !options_.ignore_side_effects &&
                              (context.foreign_key_checks || !overwrites) &&
                              cascades_.may_have_children(*entry.table);
        if (searches) {
            write_search_for_children(out, *entry.table, undo.before);
            context.requirement = "@rl_referred = 0";
        }
        rows_.write(out, table, undo, context);
    }

    /// Makes the row what it was, in place of any that has its key.
    void write_back(TextBuffer& out, const ChangeSpool::Entry& entry, std::span<const Value> row,
                    const RowContext& context) {
        use(*entry.table, {{}, row});
        if (entry.table->sql.key.empty())
            return rows_.write(out, entry.table->sql, {{}, row}, context);
        use(*entry.table, {row, row});
        cascades_.sets_all_columns(*entry.table);
        rows_.write_upsert(out, entry.table->sql, row, context);
    }

    /// The foreign keys are those that the script's account sees when it runs, so the query is made then.
    void write_search_for_children(TextBuffer& out, const ScriptTable& table, std::span<const Value> row) {
        const auto test = rows_.statements().row_test(table.sql, row);
        if (test.empty())
            throw Inexact("a row without a key cannot be searched for rows that refer to it");
        uses_[&table].searched_for_children = true;
        out.append(
            fmt::format("SET @rl_referred = NULL, @rl_query = CONCAT(@rl_children_{}, ", table.number));
        write_text_literal(out, " WHERE " + test + " FOR UPDATE");
        out.append("); PREPARE rl_query FROM @rl_query; EXECUTE rl_query; ");
        if (options_.conflicts == Conflicts::Keep)
            guard_.stop_if(
                out, "IF(@rl_referred IS NULL, 'the search for rows that refer to its row failed', NULL)");
        else
            guard_.stop_if(out,
                           "IF(@rl_referred = 0, NULL, 'other rows refer to the row that it would delete')");
    }

    void print_header() {
        std::vector<std::string> statements, checks, searches;
        for (const ScriptTable& table : tables_.all()) {
            const auto use = uses_.find(&table);
            if (use == uses_.end() || use->second.actions.empty())
                continue;
            const binlog::Table& logged = *table.sql.table;
            statements.push_back(lock_definition(logged));
            if (!options_.trust_schema)
                checks.push_back(columns_check(logged, writable_columns(table.sql)));
            if (const auto& written = use->second.written; !written.empty())
                checks.push_back(generated_check(logged, std::vector(std::from_range, written)));
            if (options_.ignore_side_effects)
                continue;
            if (use->second.in_transaction)
                checks.push_back(engine_check(logged));
            for (const RowAction action : use->second.actions)
                checks.push_back(trigger_check(logged, action));
            if (use->second.searched_for_children)
                searches.push_back(
                    fmt::format("SET @rl_children_{} = {}", table.number, referrers_query(logged)));
        }
        if (!options_.ignore_side_effects)
            checks.append_range(cascades_.script_checks());
        statements.append_range(searches);

        std::string title =
            "-- Relaylens: undoes logged changes, newest first, as one transaction.\n"
            "-- Each statement runs only if all before it have succeeded, so do not edit them.\n";
        for (const auto& line : conflicts_.lines())
            title += fmt::format("-- {}: {}\n",
                                 options_.conflicts == Conflicts::Keep ? "Kept" : "Overwritten", line);
        options_.print(header(title, rows_.statements().take_carrier_definitions(), statements, checks));
    }

    static std::vector<std::size_t> writable_columns(const SqlTable& table) {
        return std::views::iota(0UZ, table.columns.size()) |
               std::views::filter([&](std::size_t index) { return table.columns[index].writable; }) |
               std::ranges::to<std::vector>();
    }

    ChangeSpool selection_{tables_};
    std::vector<Fate> fates_; ///< For each entry of `selection_`.
    std::optional<Transaction> first_;
    OpenTransaction open_;
    std::map<std::string, PreparedXa> prepared_;
    CascadeChecks cascades_{cautions_};
    ConflictList conflicts_;
    std::unordered_map<const ScriptTable*, Use> uses_;
    std::string place_; ///< For a refusal.
};

} // namespace

std::unique_ptr<SqlScript> make_undo_script(ScriptOptions options) {
    return std::make_unique<UndoScript>(std::move(options));
}

} // namespace relaylens::report
