#include "models/recovery/drift/repair_script.h"

#include "models/base/byte_scan.h"
#include "models/base/sql_quoting.h"
#include "models/base/utf8.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/recovery/catalog_checks.h"
#include "models/recovery/literal.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::recovery {
namespace {

using binlog::RowAction;
using Expect = ScriptGuard::Expect;

constexpr std::string_view nothing_changed = "Nothing was changed.";
constexpr std::size_t max_summary_lines = 12;
constexpr std::size_t max_summary_width = 200;
/// The least max_allowed_packet that any supported server has by default.
constexpr std::size_t max_statement_size = 4 << 20;

std::string listed(const Columns& columns, auto spell) {
    return fmt::to_string(fmt::join(columns | std::views::transform(spell), ", "));
}

/// Left out of an UPDATE, it might be set by ON UPDATE CURRENT_TIMESTAMP.
bool is_time_of_change(const SqlTable& table, std::size_t column) {
    const auto kind = table.table->columns[column].kind;
    return table.table->definition
               ? table.columns[column].updates_itself
               : kind == binlog::ValueKind::Timestamp || kind == binlog::ValueKind::DateTime;
}

/// Up to its WHERE. IGNORE turns a broken key or constraint into a warning, and so into a failed step.
std::string statement_for(const RowRepair& repair) {
    const SqlTable& table = *repair.table;
    const auto name = [&](std::size_t column) { return table.columns[column].name; };
    const auto value = [&](std::size_t column) { return literal_of(table, repair.wanted, column); };
    Columns columns = writable_columns(table);
    if (repair.action() == RowAction::Delete)
        return "DELETE IGNORE FROM " + table.name;
    if (repair.action() == RowAction::Insert)
        return fmt::format("INSERT IGNORE INTO {} ({}) SELECT {} FROM DUAL", table.name,
                           listed(columns, name), listed(columns, value));
    std::erase_if(columns, [&](std::size_t column) {
        return repair.present[column] == repair.wanted[column] && !is_time_of_change(table, column);
    });
    return fmt::format("UPDATE IGNORE {} SET {}", table.name, listed(columns, [&](std::size_t column) {
                           return fmt::format("{} = {}", name(column), value(column));
                       }));
}

std::string summary_of(const RowRepair& repair) {
    const SqlTable& table = *repair.table;
    const auto values = [&](const SqlRow& row, const Columns& columns) {
        return listed(columns, [&](std::size_t column) {
            return fmt::format("{} = {}", table.table->columns[column].name, row[column].identity());
        });
    };
    const Columns all = writable_columns(table);
    const auto name = table.table->full_name();
    if (repair.action() == RowAction::Insert)
        return fmt::format("Inserts into {}: {}", name, values(repair.wanted, all));
    if (repair.action() == RowAction::Delete)
        return fmt::format("Deletes from {}: {}", name, values(repair.present, all));
    const Columns changed = repair.changed_columns();
    return fmt::format("Updates {} at {}: {} (now {})", name,
                       values(repair.present, table.key.empty() ? all : table.key),
                       values(repair.wanted, changed), values(repair.present, changed));
}

/// The first repair of each table and action.
std::vector<const RowRepair*> each_kind(std::span<const RowRepair> repairs) {
    std::set<std::pair<std::string_view, RowAction>> seen;
    std::vector<const RowRepair*> firsts;
    for (const RowRepair& repair : repairs) {
        if (seen.emplace(repair.table->name, repair.action()).second)
            firsts.push_back(&repair);
    }
    return firsts;
}

/// A row without a key is not looked at for its children: each look would read the whole table.
bool is_checked_for_referrers(const RowRepair& repair) {
    return repair.action() == RowAction::Delete && !repair.table->key.empty();
}

} // namespace

RepairScript::RepairScript(const replication::ServerStatus& server) : server_(server) {
    require(replication::is_server_sql(server), "this repair is for another server");
}

void RepairScript::require(std::string_view condition, std::string_view reason) {
    guard_.stop_if(out_, fmt::format("IF({}, NULL, {})", condition, sql_string(printable(reason))));
}

// A client that stops at an error would never switch super_read_only on again. So all that could fail is
// tried or ruled out first, and while it is off, a fault only keeps the step from advancing.
void RepairScript::change_rows(std::span<const RowRepair> repairs) {
    const bool lifts = server_.settings->dialect.has_super_read_only;
    check_tables(repairs);
    check_copies(repairs);
    if (lifts)
        check_super_read_only(repairs);
    ScriptGuard::leave_transaction(out_);
    guard_.raise_if_failed(out_, nothing_changed);
    rehearse(repairs);

    guard_.run(out_, "SET @rl_log_bin = @@sql_log_bin, sql_log_bin = 0, innodb_lock_wait_timeout = 10, "
                     "lock_wait_timeout = 10");
    if (lifts) {
        out_.append(fmt::format("SET @rl_lift = {} AND @@super_read_only;\n", all_is_well()));
        guard_.run(out_, "SET innodb_lock_wait_timeout = IF(@rl_lift, 31536000, 10), lock_wait_timeout = "
                         "IF(@rl_lift, 31536000, 10), max_execution_time = 0");
        guard_.run(out_, "SET GLOBAL super_read_only = IF(@rl_lift, 0, @@super_read_only)");
    }
    guard_.run(out_, "SET autocommit = 0");
    for (const RowRepair& repair : repairs)
        change_row(repair);
    guard_.commit(out_);
    ScriptGuard::leave_transaction(out_);
    // After a reconnection the variables are gone, and what was polled is the best that is known.
    if (lifts)
        out_.append(fmt::format("SET GLOBAL super_read_only = @@super_read_only OR COALESCE(@rl_lift, {});\n",
                                server_.super_read_only ? replication::is_server_sql(server_) : "0"));
    out_.append("SET sql_log_bin = COALESCE(@rl_log_bin, 1), innodb_lock_wait_timeout = DEFAULT, "
                "lock_wait_timeout = DEFAULT;\n");
}

void RepairScript::check_tables(std::span<const RowRepair> repairs) {
    std::map<std::string_view, ParentChange> parents;
    for (const RowRepair& repair : repairs) {
        const binlog::Table& table = *repair.table->table;
        if (repair.table->period || repair.table->is_sequence)
            throw Inexact(printable(table.full_name()) + " is a sequence, or keeps its own history");
        const auto [parent, is_new] = parents.try_emplace(repair.table->name, &table);
        if (is_new) {
            guard_.stop_if(out_, columns_check(table, writable_columns(*repair.table)));
            guard_.stop_if(out_, engine_check(table));
        }
        parent->second.deletes |= repair.action() == RowAction::Delete && !is_checked_for_referrers(repair);
        for (const auto column : repair.changed_columns()) {
            if (!std::ranges::contains(parent->second.columns, table.columns[column].name))
                parent->second.columns.push_back(table.columns[column].name);
        }
    }
    for (const RowRepair* repair : each_kind(repairs))
        guard_.stop_if(out_, trigger_check(*repair->table->table, repair->action()));
    if (std::ranges::any_of(repairs, is_checked_for_referrers))
        guard_.stop_if(out_, sees_all_keys_check());
    std::erase_if(parents,
                  [](const auto& each) { return !each.second.deletes && each.second.columns.empty(); });
    if (!parents.empty())
        guard_.stop_if(out_, cascade_check(parents | std::views::values | std::ranges::to<std::vector>()));
}

/// No key would keep a second run from inserting another copy, or from deleting one that belongs there.
void RepairScript::check_copies(std::span<const RowRepair> repairs) {
    std::string previous;
    for (const RowRepair& repair : repairs) {
        const SqlTable& table = *repair.table;
        if (!table.key.empty())
            continue;
        const auto condition = fmt::format(
            "(SELECT COUNT(*) FROM {} WHERE {}) = {}", table.name,
            exact_condition(table, repair.present.empty() ? repair.wanted : repair.present), repair.copies);
        if (std::exchange(previous, condition) != condition)
            require(condition, "the rows have changed since. Ask again");
    }
}

void RepairScript::check_super_read_only(std::span<const RowRepair> repairs) {
    require(fmt::format("NOT @@read_only OR {} OR {}", has_global_privilege("SUPER"),
                        has_global_privilege("CONNECTION_ADMIN")),
            "this account needs SUPER or CONNECTION_ADMIN to write despite read_only");
    // The server renews INNODB_TRX only if nobody has read it for 0.1 s.
    guard_.run(out_, "DO SLEEP(IF(@@super_read_only, 0.12, 0))");
    // A wait must not time out while it is off, so there should be none. A prepared XA transaction has no
    // connection, as the server's own short ones have not.
    guard_.stop_if(out_,
                   "(SELECT CONCAT('connection ', trx_mysql_thread_id, ' holds row locks') FROM "
                   "information_schema.INNODB_TRX WHERE @@super_read_only AND trx_rows_locked > 0 AND "
                   "IF(trx_mysql_thread_id = 0, trx_started < CONVERT_TZ(NOW(), '+00:00', 'SYSTEM') - "
                   "INTERVAL 2 SECOND, trx_mysql_thread_id IN (SELECT ID FROM information_schema.PROCESSLIST "
                   "WHERE USER <> 'system user' AND ID <> CONNECTION_ID())) LIMIT 1)");
    std::set<std::string> tables;
    for (const RowRepair& repair : repairs)
        tables.insert(sql_string(repair.table->table->full_name()));
    require(
        fmt::format("NOT @@super_read_only OR NOT EXISTS (SELECT 1 FROM performance_schema.metadata_locks "
                    "WHERE IF(OBJECT_TYPE = 'GLOBAL', LOCK_TYPE = 'SHARED', CONCAT(OBJECT_SCHEMA, '.', "
                    "OBJECT_NAME) IN ({}) AND LOCK_TYPE IN ('SHARED_READ_ONLY', 'SHARED_NO_WRITE', "
                    "'SHARED_NO_READ_WRITE', 'EXCLUSIVE')))",
                    fmt::join(tables, ", ")),
        "another connection has locked the table");
}

/// PREPARE checks privileges and changes nothing.
void RepairScript::rehearse(std::span<const RowRepair> repairs) {
    for (const RowRepair* repair : each_kind(repairs)) {
        const SqlTable& table = *repair->table;
        const std::string& column = table.columns[writable_columns(table).at(0)].name;
        const auto sample = repair->action() == RowAction::Insert
                                ? "INSERT INTO {0} ({1}) SELECT {1} FROM {0}"
                            : repair->action() == RowAction::Update ? "UPDATE {0} SET {1} = {1}"
                                                                    : "DELETE FROM {0}";
        const auto statement = fmt::format(fmt::runtime(sample), table.name, column) + " WHERE FALSE";
        guard_.run(out_, fmt::format("SET @rl_sql = {}", sql_string(statement)));
        guard_.run(out_, "PREPARE rl_sql FROM @rl_sql");
    }
}

void RepairScript::require_no_referrers(const RowRepair& repair) {
    const SqlTable& table = *repair.table;
    const auto row = fmt::format(" WHERE {} FOR UPDATE", key_condition(table, repair.present, table.key));
    out_.append("SET @rl_referred = NULL;\n");
    execute_if_well(
        fmt::format("CONCAT(CONVERT({} USING utf8mb4), {})", referrers_query(*table.table), sql_string(row)));
    require("@rl_referred = 0", fmt::format("other rows refer to the row of {}", table.table->full_name()));
}

void RepairScript::change_row(const RowRepair& repair) {
    if (is_checked_for_referrers(repair))
        require_no_referrers(repair);
    const SqlTable& table = *repair.table;
    std::string statement = fmt::format("{} WHERE {}", statement_for(repair), all_is_well());
    if (!repair.present.empty())
        statement += fmt::format(" AND {}{}", exact_condition(table, repair.present),
                                 table.key.empty() ? " LIMIT 1" : "");
    if (statement.size() > max_statement_size)
        throw Inexact("a row is too large for one statement");
    out_.append(statement + ';');
    guard_.advance(out_, Expect::OneRow, "@@warning_count = 0");
    summarise(summary_of(repair));
}

void RepairScript::commit_empty_transactions(const gtid::GtidSet& gtids) {
    ScriptGuard::leave_transaction(out_);
    out_.append(replication::empty_transactions_sql(gtids, all_is_well()) + '\n');
    require(fmt::format("GTID_SUBSET('{}', @@global.gtid_executed)", gtids.text()),
            "an empty transaction was refused");
    summarise("Commits an empty transaction for " + gtids.text());
}

// None of these is a step: after a STOP, the START must run whatever has failed between them.
void RepairScript::run(const replication::RepairSteps& steps) {
    const auto statements = sql_of(steps, server_);
    ScriptGuard::leave_transaction(out_);
    for (auto statement : split(statements, '\n')) {
        statement = statement.substr(0, statement.rfind(';'));
        execute_if_well(sql_string(statement));
        summarise(fmt::format("Runs {}", statement));
    }
}

void RepairScript::execute_if_well(std::string_view expression) {
    out_.append(
        fmt::format("SET @rl_sql = IF({}, {}, 'DO 0'); PREPARE rl_sql FROM @rl_sql; EXECUTE rl_sql;\n",
                    all_is_well(), expression));
}

std::string RepairScript::all_is_well() const {
    TextBuffer condition;
    guard_.write_condition(condition);
    return std::string(condition.view());
}

void RepairScript::summarise(std::string_view statement) {
    summary_.push_back(printable(beginning_of(statement, max_summary_width)));
}

std::string RepairScript::finish() {
    TextBuffer start;
    const bool is_plain = is_ascii(out_.view());
    ScriptGuard before_all(is_plain ? 1 : 0);
    before_all.begin(start, "NAMES utf8mb4, time_zone = '+00:00', sql_mode = "
                            "'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', foreign_key_checks = 1");
    if (!is_plain)
        before_all.stop_if(start, text_check);
    guard_.end(out_, nothing_changed);
    if (const auto all = summary_.size(); all > max_summary_lines) {
        summary_.resize(max_summary_lines - 1);
        summary_.push_back(fmt::format("And {} more", format_count(all - summary_.size())));
    }
    return fmt::format("-- {}\n{}{}", fmt::join(summary_, "\n-- "), start.view(), out_.view());
}

} // namespace relaylens::recovery
