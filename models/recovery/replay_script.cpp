#include "models/platform/io/spool.h"
#include "models/recovery/catalog_checks.h"
#include "models/recovery/script_writer.h"
#include "models/recovery/statement.h"
#include "models/sql/lexer.h"
#include "models/sql/unsafe_statement.h"

#include <fmt/format.h>

namespace relaylens::recovery {
namespace {

using binlog::Outcome;
using binlog::QueryKind;
using binlog::Transaction;

constexpr std::string_view outcome_of_failure = "Stopped. Only the transactions before this step were made.";

/// The log has the seed of RAND(), so it gives the same numbers unless rows are read in another order.
std::vector<std::string_view> reasons_to_differ(const binlog::Query& query) {
    auto reasons = sql::unsafe_reasons(binlog::SqlText(query));
    if (std::ranges::contains(reasons, "rand") &&
        sql::is_one_of(sql::Lexer(query.sql).verb().text, {"insert"}) &&
        !lowercase(query.sql).contains("select"))
        std::erase(reasons, "rand");
    return reasons;
}

/// Repeats each transaction whole, and stops at the first that does not fit.
class ReplayScript final : public ScriptWriter {
public:
    explicit ReplayScript(ScriptOptions options) : ScriptWriter(std::move(options)) {}

    void begin(TextBuffer&, const Transaction& transaction) override {
        drop_open_text();
        open_ = {.xa_id = lowercase(transaction.gtid.xa_id)};
    }

    void end(TextBuffer&, const Transaction& transaction, Outcome outcome) override {
        if (outcome == Outcome::Abandoned || !open_.has_changes) {
            drop_open_text();
        } else {
            rows_.switch_to(out(), {});
            outcome == Outcome::RolledBack ? guard_.run(out(), "ROLLBACK") : guard_.commit(out());
            define_carriers_first();
        }
        if (held_.empty())
            aside_.truncate(0);
        if (outcome == Outcome::Prepared)
            hold(transaction);
        keep_open_text();
        if (options_.follow && whole_size_ > 0) {
            out().append("ROLLBACK; ");
            guard_.raise_if_failed(out(), outcome_of_failure);
            print_text();
        }
    }

    void print(std::string_view caution) override {
        drop_open_text();
        if (!caution.empty())
            cautions_.add(caution);
        for (const auto& [id, held] : held_) {
            if (held.end > held.begin)
                cautions_.add(fmt::format("Left out: the XA transaction at {}, which has not committed by "
                                          "the end of the selection.",
                                          held.place));
        }
        if (!printed_ && whole_size_ == 0)
            cautions_.add("The selection has no changes.");
        write_ending(out(), outcome_of_failure);
        print_text();
    }

    void print_up_to_fault(std::uint64_t position) override {
        drop_open_text();
        guard_.stop_if(out(), "'the log is damaged from here on'");
        keep_open_text();
        print(fmt::format("Incomplete: the script ends before a fault at offset {}.", position));
    }

private:
    struct OpenTransaction {
        std::string xa_id;
        std::set<std::string> savepoints;
        bool has_changes = false;
        bool introduced = false;
        const binlog::Table* replaced_in = nullptr; ///< If the last row was a delete whose statement goes on.
    };

    /// A prepared XA transaction, as a range of `aside_` and the steps in it.
    struct Held {
        std::uint64_t begin = 0, end = 0;
        ScriptGuard::Step first_step = 0, end_step = 0;
        std::string place;
    };

    TextBuffer& out() { return script_.text(); }

    void keep_open_text() {
        whole_size_ = script_.size();
        whole_step_ = guard_.step();
    }

    void drop_open_text() {
        if (script_.size() == whole_size_)
            return;
        script_.truncate(whole_size_);
        guard_.go_back_to(whole_step_);
        rows_.forget_mode();
        triggers_.check_again();
    }

    void introduce(const Transaction& transaction) {
        if (!std::exchange(open_.introduced, true))
            out().append(comment_on(transaction));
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

    void check_triggers(const ScriptTable& table, binlog::RowAction action) {
        if (!triggers_.check(table, action) || options_.ignore_side_effects)
            return;
        auto check = trigger_check(*table.sql.table, action);
        if (checks_come_first_)
            first_checks_.push_back(std::move(check));
        else
            guard_.stop_if(out(), check);
    }

    void take_row(const Transaction& transaction, const binlog::RowsEvent& event,
                  const binlog::Row& row) override {
        const ScriptTable& table = tables_.of(event);
        RowChange change{row.before, row.after};
        std::string at_its_time;
        if (table.sql.period) {
            const auto versioned = as_user_made_it(*table.sql.period, row);
            if (!versioned)
                return;
            change = versioned->change;
            const auto microseconds = versioned->time.time_since_epoch().count();
            at_its_time = fmt::format("SET STATEMENT timestamp = {}.{:06} FOR ", microseconds / 1'000'000,
                                      microseconds % 1'000'000);
        }
        introduce(transaction);
        check_triggers(table, change.action());
        rows_.write(out(), table.sql, change, {event.flags, checks_foreign_keys(event), at_its_time});
        open_.has_changes = may_have_failed_unseen_ = true;
    }

    void take_statement(const Transaction& transaction, const binlog::Statement& statement) override {
        const auto& query = statement.query;
        switch (query.kind) {
        case QueryKind::Savepoint:
        case QueryKind::RollbackToSavepoint: return write_savepoint(transaction, query);
        case QueryKind::XaEnd: open_.xa_id = binlog::xa_id_in(query.sql); return;
        case QueryKind::XaCommit:
        case QueryKind::XaRollback: return complete_xa(query);
        case QueryKind::Ddl:
        case QueryKind::Statement: break;
        default: return;
        }
        if (const auto reasons = reasons_to_differ(query); !reasons.empty())
            cautions_.hazard(fmt::format("a statement may give another result when it is run again ({})",
                                         reasons.front()));
        const bool is_ddl = query.kind == QueryKind::Ddl;
        if (is_ddl) {
            triggers_.follow_ddl(binlog::SqlText(query));
            checks_come_first_ = false;
        }
        const bool is_first = !open_.introduced;
        introduce(transaction);
        rows_.switch_to(out(), {});
        // The statement's own error would hide the reason.
        if (is_first && std::exchange(may_have_failed_unseen_, false))
            guard_.raise_if_failed(out(), outcome_of_failure);
        // It must not commit what a failed transaction has left, and some DDL needs autocommit.
        if (is_first && is_ddl)
            ScriptGuard::leave_transaction(out());
        else if (is_first)
            out().append("ROLLBACK;\n");
        const bool written_by_mariadb = std::holds_alternative<gtid::MariadbGtid>(transaction.gtid.id);
        write_logged_statement(out(), guard_, statement, written_by_mariadb);
        guard_.run(out(), fmt::format("SET {}, timestamp = DEFAULT, auto_increment_increment = 1, "
                                      "auto_increment_offset = 1, lc_time_names = 0, sql_auto_is_null = 0, "
                                      "autocommit = 0, {}",
                                      settings(), may_write("TRUE", written_by_mariadb)));
        open_.has_changes = true;
    }

    /// These are repeated, since only the server knows which tables can roll back.
    void write_savepoint(const Transaction& transaction, const binlog::Query& query) {
        const auto name = savepoint_in(query);
        const bool sets = query.kind == QueryKind::Savepoint;
        if (sets)
            open_.savepoints.insert(name);
        else if (!open_.savepoints.contains(name))
            throw Inexact("a transaction rolls back to a savepoint that the log does not have");
        introduce(transaction);
        guard_.run(out(), fmt::format("{} {}", sets ? "SAVEPOINT" : "ROLLBACK TO", script_name(name)));
    }

    void hold(const Transaction& transaction) {
        Held& held = held_[open_.xa_id] = set_aside();
        held.place = place_of(transaction);
        ScriptGuard::jump(out(), held.first_step, held.end_step);
        triggers_.check_again();
    }

    void complete_xa(const binlog::Query& query) {
        const auto held = held_.extract(binlog::xa_id_in(query.sql));
        if (query.kind != QueryKind::XaCommit || lowercase(query.sql).ends_with("one phase"))
            return;
        if (!held)
            throw Inexact("an XA transaction commits, but its rows come before the selection. Start earlier");
        ScriptGuard::jump(out(), guard_.step(), held.mapped().first_step);
        bring_back(held.mapped());
        ScriptGuard::jump(out(), held.mapped().end_step, guard_.step());
        keep_open_text();
    }

    Held set_aside() {
        const auto begin = aside_.size();
        script_.copy(whole_size_, script_.size(), [&](std::string_view text) { aside_.text().append(text); });
        script_.truncate(whole_size_);
        return {begin, aside_.size(), whole_step_, guard_.step()};
    }

    void bring_back(const Held& held) {
        aside_.copy(held.begin, held.end, [&](std::string_view text) { out().append(text); });
    }

    void define_carriers_first() {
        const auto definitions = rows_.statements().take_carrier_definitions();
        if (definitions.empty())
            return;
        const auto moved = set_aside();
        ScriptGuard::outside_transaction(out(), definitions);
        bring_back(moved);
        aside_.truncate(moved.begin);
    }

    void print_text() {
        if (std::exchange(printed_, true)) {
            options_.print(take_cautions());
        } else {
            options_.print(
                header("-- Relaylens: repeats logged changes. Each transaction is made whole or not at "
                       "all, and the first that fails ends the script.\n",
                       {}, {}, first_checks_, script_));
        }
        script_.copy(0, script_.size(), options_.print);
        script_.truncate(0);
        whole_size_ = 0;
        checks_come_first_ = false;
    }

    Spool script_;
    /// What follows these belongs to the open transaction.
    std::uint64_t whole_size_ = 0;
    ScriptGuard::Step whole_step_ = guard_.step();
    OpenTransaction open_;
    Spool aside_;
    std::map<std::string, Held> held_;
    /// Until DDL may have changed their answers, checks stand before any change.
    bool checks_come_first_ = true;
    std::vector<std::string> first_checks_;
    /// A row that is not as expected raises no error.
    bool may_have_failed_unseen_ = false;
    bool printed_ = false;
};

} // namespace

std::unique_ptr<SqlScript> make_replay_script(ScriptOptions options) {
    return std::make_unique<ReplayScript>(std::move(options));
}

} // namespace relaylens::recovery
