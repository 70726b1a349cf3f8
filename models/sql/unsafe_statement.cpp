#include "models/sql/unsafe_statement.h"

#include "models/base/text.h"
#include "models/sql/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace relaylens::sql {
namespace {

/// Their result depends on the server, the session or the moment.
constexpr auto unsafe_functions = std::to_array<std::string_view>({"aes_decrypt",
                                                                   "aes_encrypt",
                                                                   "current_role",
                                                                   "current_user",
                                                                   "found_rows",
                                                                   "get_lock",
                                                                   "is_free_lock",
                                                                   "is_used_lock",
                                                                   "load_file",
                                                                   "master_gtid_wait",
                                                                   "master_pos_wait",
                                                                   "rand",
                                                                   "random_bytes",
                                                                   "release_all_locks",
                                                                   "release_lock",
                                                                   "row_count",
                                                                   "session_user",
                                                                   "sleep",
                                                                   "source_pos_wait",
                                                                   "sys_guid",
                                                                   "sysdate",
                                                                   "system_user",
                                                                   "user",
                                                                   "uuid",
                                                                   "uuid_short",
                                                                   "version",
                                                                   "wait_for_executed_gtid_set"});

/// The session's values of these reach the replica with the statement.
bool is_logged_variable(std::string_view name) {
    return is_one_of(name,
                     {"auto_increment_increment", "auto_increment_offset", "character_set_client",
                      "character_set_connection", "character_set_database", "character_set_server",
                      "collation_connection", "collation_database", "collation_server", "foreign_key_checks",
                      "identity", "last_insert_id", "lc_time_names", "pseudo_thread_id", "sql_auto_is_null",
                      "time_zone", "timestamp", "unique_checks"});
}

/// Reads a statement once, seeing each word with its two neighbours.
class UnsafeScan {
public:
    explicit UnsafeScan(const StatementText& statement)
        : lexer_(statement.text, statement.mode), verb_(lexer_.verb().text) {}

    std::vector<std::string_view> reasons() && {
        // Of DDL, only CREATE TABLE can fill a table from a query.
        const bool dml = is_dml_verb(verb_);
        if (!dml && !(is_one_of(verb_, {"create"}) && continues_with_table(lexer_)))
            return {};
        before_ = verb_;
        word_ = next_word();
        // The defaults in a table's definition are not evaluated by creating it.
        for (after_ = next_word(); !word_.empty(); advance()) {
            depth_ += word_ == "(" ? 1 : word_ == ")" ? -1 : 0;
            if (word_.size() == 1) // No keyword or function is this short.
                continue;
            follow_clauses();
            if (dml || copies_rows_)
                judge_word();
        }
        // Which of two colliding rows wins depends on the order in which they are read.
        if ((resolves_duplicates_ || is_one_of(verb_, {"replace"})) &&
            (copies_rows_ || is_one_of(verb_, {"update"})))
            add("row_order");
        return std::move(reasons_);
    }

private:
    /// Of a literal, only the first character.
    std::string_view next_word() {
        const Token token = lexer_.next();
        if (token.text == ",")
            lexer_.skip_listed_literals();
        const bool literal = token.kind == Token::Kind::String || token.kind == Token::Kind::Number;
        return literal ? token.text.substr(0, 1) : token.text;
    }
    void advance() { before_ = std::exchange(word_, std::exchange(after_, next_word())); }

    void add(std::string_view reason) {
        if (!std::ranges::contains(reasons_, reason))
            reasons_.push_back(reason);
    }

    void follow_clauses() {
        if (before_ == ".")
            return;
        if (is_one_of(word_, {"select"}) ||
            (is_one_of(word_, {"table"}) && depth_ == 0 && takes_table_query()))
            copies_rows_ |= !lists_values_;
        else if (depth_ == 0 && is_one_of(word_, {"values", "value", "set"}))
            lists_values_ |= is_one_of(verb_, {"insert", "replace"}) && !names_table();
        else if (is_one_of(word_, {"ignore"}))
            resolves_duplicates_ |= !is_one_of(after_, {"index", "key"});
        else if (is_one_of(word_, {"duplicate"}))
            resolves_duplicates_ |= is_one_of(after_, {"key"});
        else if (is_one_of(word_, {"replace"}) && is_one_of(verb_, {"create"}))
            resolves_duplicates_ |= !copies_rows_ && depth_ == 0 && !is_one_of(before_, {"or"});
    }

    /// TABLE s is short for SELECT * FROM s.
    bool takes_table_query() const {
        return is_one_of(verb_, {"insert", "replace", "create"}) &&
               !is_one_of(before_, {"create", "temporary"}) &&
               !(is_one_of(before_, {"replace"}) && !resolves_duplicates_);
    }

    /// In INSERT INTO user (name), and in shop.version(), the word is the user's own.
    bool names_table() const {
        return is_one_of(before_, {".", "into", "insert", "replace", "ignore", "table", "low_priority",
                                   "high_priority", "delayed"});
    }

    void judge_word() {
        if (word_.starts_with("@@")) {
            judge_variable();
        } else if (after_ == ".") {
            judge_table();
        } else if (after_ == "(" && !names_table()) {
            const auto* function = std::ranges::find_if(
                unsafe_functions, [&](auto name) { return equals_ignoring_case(word_, name); });
            if (function != unsafe_functions.end())
                add(*function);
        }
        if (before_ == ".")
            return;
        if (is_one_of(word_, {"limit"}) ||
            (is_one_of(word_, {"fetch"}) && is_one_of(after_, {"first", "next"})))
            add("limit");
        else if (is_one_of(word_, {"current_user"}))
            add("current_user");
        else if (locks_rows_ && is_one_of(word_, {"skip"}) && is_one_of(after_, {"locked"}))
            add("skip_locked");
        else if (locks_rows_ && is_one_of(word_, {"nowait"}))
            add("nowait");
        locks_rows_ |= is_one_of(before_, {"for"}) && is_one_of(word_, {"update", "share"});
    }

    void judge_variable() {
        auto name = word_.substr(2);
        if (after_ == "." && is_one_of(name, {"session", "local"})) {
            advance();
            name = after_;
        }
        if (!is_logged_variable(name))
            add("system_variable");
    }

    /// Sees a schema's name before its dot.
    void judge_table() {
        const auto is_named = [](std::string_view word, std::initializer_list<std::string_view> names) {
            const bool quoted = word.starts_with('`') || word.starts_with('"');
            return is_one_of(quoted ? word.substr(1, word.size() - 2) : word, names);
        };
        if (is_named(word_, {"performance_schema"})) {
            add("system_table");
        } else if (is_named(word_, {"mysql"})) {
            advance();
            if (is_named(after_, {"general_log", "slow_log"}))
                add("system_table");
        }
    }

    Lexer lexer_;
    std::string_view verb_, before_, word_, after_;
    int depth_ = 0;
    bool lists_values_ = false;
    bool copies_rows_ = false;
    bool resolves_duplicates_ = false;
    bool locks_rows_ = false;
    std::vector<std::string_view> reasons_;
};

} // namespace

std::vector<std::string_view> unsafe_reasons(const StatementText& statement) {
    return UnsafeScan(statement).reasons();
}

std::string explain_unsafe(std::string_view reason) {
    if (reason == "limit")
        return "LIMIT may pick other rows on a replica, which can read them in another order.";
    if (reason == "row_order")
        return "Which of two colliding rows wins depends on the order in which they are read.";
    if (reason == "system_variable")
        return "It reads a system variable whose value is not logged with it.";
    if (reason == "system_table")
        return "It reads a table that each server fills for itself.";
    if (reason == "skip_locked" || reason == "nowait")
        return "Its result depends on the locks that other sessions held.";
    return fmt::format("{}() may return another value on a replica.", reason);
}

} // namespace relaylens::sql
