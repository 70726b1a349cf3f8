#include "models/report/sql/script.h"

#include "models/base/credentials.h"
#include "models/base/spool.h"
#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/unsafe_statement.h"
#include "models/report/sql/literal.h"
#include "models/report/sql/row.h"
#include "models/report/sql/statement.h"

#include <fmt/format.h>

#include <unordered_map>

namespace relaylens::report {
namespace {

using binlog::Outcome;
using binlog::QueryKind;
using binlog::Transaction;

constexpr std::size_t max_cached_tables = 1024;
/// In the flags of a rows event of MariaDB's.
constexpr std::uint16_t no_constraint_checks = 0x80;

/// The settings that differ from row to row. Each transaction starts and ends with the default ones.
struct RowMode {
    bool lenient = false;
    bool foreign_key_checks = true;
    bool constraint_checks = true; ///< Only MariaDB can switch them off, so `assignments` leaves it out.

    bool operator==(const RowMode&) const = default;
    std::string assignments() const {
        return fmt::format(
            "sql_mode = '{}NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', foreign_key_checks = {:d}",
            lenient ? "" : "STRICT_ALL_TABLES,", foreign_key_checks);
    }
};

const std::string script_settings =
    fmt::format("SET NAMES utf8mb4, time_zone = '+00:00', {}", RowMode().assignments());
const std::string settings_after_statement =
    script_settings + ", timestamp = DEFAULT, auto_increment_increment = 1, auto_increment_offset = 1, "
                      "lc_time_names = 0, sql_auto_is_null = 0;\n";

std::string place_of(const Transaction& transaction) {
    const auto id = binlog::id_text(transaction.gtid.id);
    return printable(
        fmt::format("{}:{}{}{}", transaction.file, transaction.position, id.empty() ? "" : " ", id));
}

/// The server writes "SAVEPOINT `name`" and "ROLLBACK TO `name`", with the quotes of the session's mode.
std::string savepoint_in(const binlog::Query& query) {
    const auto keywords = std::string_view(query.kind == QueryKind::Savepoint ? "SAVEPOINT" : "ROLLBACK TO");
    auto name = trimmed(query.sql.substr(std::min(keywords.size(), query.sql.size())));
    if (name.size() >= 2 && (name.starts_with('`') || name.starts_with('"')))
        name = name.substr(1, name.size() - 2);
    return lowercase(name);
}

/// An undo script is written in log order, a statement to a line, and printed backwards.
class Script final : public SqlScript {
public:
    explicit Script(ScriptOptions options)
        : options_(std::move(options)),
          checks_(options_.side_effects, options_.undo, options_.ignore_side_effects, cautions_) {
        for (const auto& caution : options_.known_cautions)
            cautions_.add(caution);
    }

    void begin(TextBuffer&, const Transaction& transaction) override {
        script_.truncate(whole_size_);
        open_ = {.xa_id = lowercase(transaction.gtid.xa_id)};
    }

    void row(TextBuffer&, const Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& row) override {
        refusing_at(transaction, [&] { write_row(transaction, event, row); });
    }

    void statement(TextBuffer&, const Transaction& transaction, const binlog::Statement& statement) override {
        refusing_at(transaction, [&] { write_statement(transaction, statement); });
    }

    void unusual_event(TextBuffer&, const Transaction*, std::string_view file,
                       const binlog::Event& event) override {
        const auto place = fmt::format("{}:{}", printable(file), event.position);
        if (event.type() == binlog::EventType::Incident)
            refuse(place, "the server says that changes are missing from the log here");
        if (!binlog::is_known(event.type()) && (event.flags() & binlog::event_flag::ignorable) == 0)
            refuse(place, "an event of a type that is unknown here may change data");
    }

    void end(TextBuffer&, const Transaction& transaction, Outcome outcome) override {
        refusing_at(transaction, [&] { close(transaction, outcome); });
        if (options_.follow && whole_size_ > 0)
            print_what_is_whole();
    }

    void print(std::string_view caution) override {
        if (!caution.empty())
            cautions_.add(caution);
        for (const auto& [id, held] : held_) {
            if (options_.undo && held.end > held.begin)
                refuse(held.place, "an XA transaction is prepared, but its outcome is not in the selection");
            if (held.end > held.begin)
                cautions_.add(
                    fmt::format("Left out: the XA transaction at {}, whose outcome is not in the selection.",
                                held.place));
        }
        print_what_is_whole();
    }

private:
    struct KnownTable {
        SqlTable sql;
        const mysql::SideEffects* effects = nullptr;
    };

    struct OpenTransaction {
        std::string xa_id;
        std::map<std::string, std::uint64_t> savepoints; ///< For undo: the script's size at each.
        bool has_changes = false;
        bool introduced = false;
        bool started = false; ///< START TRANSACTION has been written.
        RowMode mode;
        const binlog::Table* replaced_in = nullptr; ///< If the last row was a delete whose statement goes on.
    };

    /// A prepared XA transaction, as a range of `aside_`.
    struct Held {
        std::uint64_t begin;
        std::uint64_t end;
        std::string place;
    };

    [[noreturn]] void refuse(std::string_view place, std::string_view cause) const {
        throw ScriptRefused(fmt::format("No exact {}script can be made. At {}, {}.",
                                        options_.undo ? "undo " : "", place, cause));
    }

    void refusing_at(const Transaction& transaction, auto work) {
        try {
            work();
        } catch (const Inexact& cause) {
            refuse(place_of(transaction), cause.what());
        }
    }

    void append(std::string_view text) { script_.text().append(text); }

    const KnownTable& known(const binlog::RowsEvent& event) {
        if (const auto found = tables_.find(event.table); found != tables_.end()) [[likely]]
            return found->second;
        if (tables_.size() >= max_cached_tables)
            tables_.clear();
        SqlTable table(*event.shared_table);
        const auto& effects = checks_.look_up(table);
        return tables_.emplace(event.table, KnownTable{std::move(table), &effects}).first->second;
    }

    void write_comment(const Transaction& transaction) {
        append(fmt::format("-- {} {}\n", format_iso(transaction.time), place_of(transaction)));
    }

    void introduce(const Transaction& transaction, bool start) {
        if (options_.undo)
            return;
        if (!std::exchange(open_.introduced, true))
            write_comment(transaction);
        if (start && !std::exchange(open_.started, true))
            append("START TRANSACTION;\n");
    }

    void switch_to(RowMode mode) {
        const auto wanted = options_.undo ? open_.mode : mode;
        if (mode != open_.mode)
            append(fmt::format("SET {};\n", wanted.assignments()));
        if (mode.constraint_checks != open_.mode.constraint_checks)
            append(fmt::format("SET check_constraint_checks = {:d};\n", wanted.constraint_checks));
        open_.mode = mode;
    }

    /// Call it once for each row.
    bool checks_foreign_keys(const binlog::RowsEvent& event) {
        using enum binlog::RowAction;
        const auto has = [&](std::uint16_t flag) { return (event.flags & flag) != 0; };
        const bool may_be_replaced = event.action == Delete && !has(binlog::rows_flag::statement_end);
        const bool replaces =
            std::exchange(open_.replaced_in, may_be_replaced ? event.table : nullptr) == event.table;
        // Where cascades are logged, a child may come before its parent, and the server must add none of its
        // own: a REPLACE had none, although it is logged as a delete and an insert.
        if (has(binlog::rows_flag::cascades_logged) && (event.action != Insert || replaces))
            return false;
        return !has(binlog::rows_flag::no_foreign_key_checks);
    }

    void write_row(const Transaction& transaction, const binlog::RowsEvent& event, const binlog::Row& row) {
        const auto& [table, effects] = known(event);
        if (options_.undo && table.is_sequence)
            return cautions_.add(fmt::format("The sequence {} is not set back.", table.table->full_name()));
        if (options_.undo && !(is_whole(table, row.before) && is_whole(table, row.after)))
            throw Inexact(
                fmt::format("a row of {} is logged as a partial image, as binlog_row_image was not FULL",
                            printable(table.table->full_name())));
        RowChange change{row.before, row.after};
        std::optional<VersionedChange> versioned;
        if (table.period) {
            if (versioned = as_user_made_it(*table.period, row); !versioned)
                return;
            change = versioned->change;
            if (options_.undo)
                cautions_.add(fmt::format(
                    "{} is system-versioned: its history keeps both the changes and their undoing.",
                    table.table->full_name()));
        }
        if (options_.undo)
            std::swap(change.before, change.after);
        checks_.check(table, *effects, change, event.flags);

        introduce(transaction, true);
        switch_to({.lenient = rows_.needs_lenient_mode(table, change),
                   .foreign_key_checks = checks_foreign_keys(event),
                   .constraint_checks = !table.table->mariadb || (event.flags & no_constraint_checks) == 0});
        if (versioned && !options_.undo) {
            const auto microseconds = versioned->time.time_since_epoch().count();
            append(fmt::format("SET STATEMENT timestamp = {}.{:06} FOR ", microseconds / 1'000'000,
                               microseconds % 1'000'000));
        }
        rows_.write(script_.text(), table, change);
        open_.has_changes = true;
    }

    void write_statement(const Transaction& transaction, const binlog::Statement& statement) {
        const auto& query = statement.query;
        switch_to({});
        switch (query.kind) {
        case QueryKind::Savepoint:
        case QueryKind::RollbackToSavepoint: return write_savepoint(transaction, query);
        case QueryKind::XaEnd: open_.xa_id = binlog::xa_id_in(query.sql); return;
        case QueryKind::XaCommit:
        case QueryKind::XaRollback: return complete_xa(transaction, query);
        case QueryKind::Ddl:
        case QueryKind::Statement: break;
        default: return;
        }
        const bool is_ddl = query.kind == QueryKind::Ddl;
        if (options_.undo) {
            throw Inexact(
                fmt::format("the log has {}, which does not say what was there before: {}. Narrow "
                            "the selection with --from, --to or --filter",
                            is_ddl ? "DDL" : "a statement in place of rows",
                            printable(without_credentials(whole_characters(binlog::sql_text(query), 60)))));
        }
        if (!binlog::unsafe_reasons(query).empty())
            cautions_.add(fmt::format("Unsafe: a statement at {} may give another result when run again.",
                                      place_of(transaction)));
        if (is_ddl)
            checks_.follow_ddl(binlog::sql_text(query), query.schema);
        introduce(transaction, !is_ddl);
        write_logged_statement(script_.text(), statement,
                               std::holds_alternative<gtid::MariadbGtid>(transaction.gtid.id));
        append(settings_after_statement);
        open_.has_changes = true;
    }

    /// A replay repeats these, since only the server knows which tables can roll back.
    void write_savepoint(const Transaction& transaction, const binlog::Query& query) {
        const auto name = savepoint_in(query);
        if (query.kind == QueryKind::Savepoint)
            open_.savepoints[name] = script_.size();
        else if (!open_.savepoints.contains(name))
            throw Inexact("a transaction rolls back to a savepoint that the log does not have");
        if (options_.undo)
            return script_.truncate(open_.savepoints[name]);
        introduce(transaction, true);
        append(fmt::format("{} {};\n", query.kind == QueryKind::Savepoint ? "SAVEPOINT" : "ROLLBACK TO",
                           script_name(name)));
    }

    void complete_xa(const Transaction& transaction, const binlog::Query& query) {
        const auto held = held_.extract(binlog::xa_id_in(query.sql));
        if (query.kind != QueryKind::XaCommit || lowercase(query.sql).ends_with("one phase"))
            return;
        if (!held)
            return cautions_.add(fmt::format(
                "Left out: the XA transaction committed at {}, whose rows are not in the selection.",
                place_of(transaction)));
        aside_.copy(held.mapped().begin, held.mapped().end, [&](std::string_view text) { append(text); });
        whole_size_ = script_.size();
    }

    void move_open_text_to(Spool& target) {
        script_.copy(whole_size_, script_.size(), [&](std::string_view text) { target.text().append(text); });
        script_.truncate(whole_size_);
    }

    Held set_aside() {
        const auto begin = aside_.size();
        move_open_text_to(aside_);
        return {begin, aside_.size()};
    }

    /// MySQL 5.7 creates no temporary table inside a transaction.
    void define_carriers_first() {
        const auto definitions = rows_.take_carrier_definitions();
        if (definitions.empty())
            return;
        const auto moved = set_aside();
        append(definitions);
        aside_.copy(moved.begin, moved.end, [&](std::string_view text) { append(text); });
        aside_.truncate(moved.begin);
    }

    /// With GTIDs, MySQL lets no transaction change tables of both kinds. These come last, as they cannot be
    /// rolled back if something else fails.
    void undo_after_commit() {
        cautions_.add(
            "Tables without transactions, such as MyISAM, are changed after the COMMIT, row by row.");
        move_open_text_to(untransactional_);
    }

    void close(const Transaction& transaction, Outcome outcome) {
        if (outcome == Outcome::Abandoned || !open_.has_changes) {
            script_.truncate(whole_size_);
        } else if (options_.undo) {
            if (outcome == Outcome::RolledBack)
                throw Inexact("a transaction was rolled back, and the log does not say which of its tables "
                              "kept the changes");
            switch_to({});
            write_comment(transaction);
            if (transaction.ended_by_commit_query && outcome == Outcome::Committed)
                undo_after_commit();
        } else {
            switch_to({});
            if (open_.started)
                append(outcome == Outcome::RolledBack ? "ROLLBACK;\n" : "COMMIT;\n");
            define_carriers_first();
        }
        if (held_.empty())
            aside_.truncate(0);
        if (outcome == Outcome::Prepared)
            (held_[open_.xa_id] = set_aside()).place = place_of(transaction);
        whole_size_ = script_.size();
    }

    void print_what_is_whole() {
        script_.truncate(whole_size_);
        const bool is_first = !std::exchange(printed_, true);
        std::string header;
        if (is_first)
            header = options_.undo
                         ? "-- Relaylens: undoes logged changes, newest first, as one transaction.\n"
                         : "-- Relaylens: repeats logged changes.\n";
        if (is_first && whole_size_ + untransactional_.size() == 0)
            cautions_.add("The selection has no changes.");
        for (const auto& caution : cautions_.take_new()) {
            options_.caution(caution);
            header += "-- " + caution + '\n';
        }
        if (is_first)
            header += script_settings + ", autocommit = 1;\n";
        if (options_.undo) {
            options_.print(header + rows_.take_carrier_definitions() + "START TRANSACTION;\n");
            script_.copy_lines_backwards(options_.print);
            options_.print("COMMIT;\n");
            untransactional_.copy_lines_backwards(options_.print);
        } else {
            options_.print(header);
            script_.copy(0, whole_size_, options_.print);
        }
        whole_size_ = 0;
        script_.truncate(0);
    }

    ScriptOptions options_;
    Cautions cautions_;
    SideEffectChecks checks_;
    RowStatements rows_;
    /// Each entry holds its table, so no other can take that address.
    std::unordered_map<const binlog::Table*, KnownTable> tables_;

    Spool script_;
    std::uint64_t whole_size_ = 0; ///< What follows belongs to the open transaction.
    OpenTransaction open_;
    Spool untransactional_;
    Spool aside_;
    std::map<std::string, Held> held_;
    bool printed_ = false;
};

} // namespace

std::unique_ptr<SqlScript> make_sql_script(ScriptOptions options) {
    return std::make_unique<Script>(std::move(options));
}

} // namespace relaylens::report
