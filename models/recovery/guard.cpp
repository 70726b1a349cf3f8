#include "models/recovery/guard.h"

#include "models/base/digits.h"
#include "models/base/sql_quoting.h"

#include <fmt/ranges.h>

#include <array>
#include <ranges>

namespace relaylens::recovery {
namespace {

/// Outside a stored program, the only way to an error with our own text is a value that is not allowed.
void raise_error(TextBuffer& out, std::string_view text_or_null) {
    out.append(fmt::format(
        "SET sql_warnings = COALESCE(CONVERT({} USING utf8mb4), IF(@@sql_warnings, 'ON', 'OFF'));\n",
        text_or_null));
}

/// Those of the user's session that a script changes, and sets back at its end.
std::string for_each_setting(std::string_view pattern) {
    constexpr std::array names{"character_set_client",
                               "character_set_results",
                               "collation_connection",
                               "time_zone",
                               "sql_mode",
                               "foreign_key_checks",
                               "unique_checks",
                               "completion_type",
                               "sql_safe_updates",
                               "sql_big_selects",
                               "sql_select_limit",
                               "sql_auto_is_null",
                               "group_concat_max_len",
                               "autocommit"};
    const auto spelled = [&](const char* name) { return fmt::format(fmt::runtime(pattern), name); };
    return fmt::to_string(fmt::join(names | std::views::transform(spelled), ", "));
}

} // namespace

void ScriptGuard::begin(TextBuffer& out, std::string_view settings) const {
    // Only an error tells that a transaction is open. It may be the half of a script that was cut short.
    out.append("SET @rl_step = NULL, @rl_why = NULL; SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; "
               "SET @rl_idle = (ROW_COUNT() = 0); ROLLBACK AND NO CHAIN NO RELEASE;\n");
    out.append(fmt::format("SET {};\n", for_each_setting("@rl_{0} = @@{0}")));
    // MariaDB keeps old errors until a statement uses a table.
    out.append(fmt::format("DO (SELECT 1 FROM (SELECT 1) AS t); SET {}, autocommit = 0, completion_type = 0, "
                           "unique_checks = 1, sql_safe_updates = 0, sql_big_selects = 1, sql_select_limit = "
                           "18446744073709551615, sql_auto_is_null = 0, group_concat_max_len = 1048576, "
                           "@rl_step = IF(@rl_idle, {}, NULL);\n",
                           settings, step_));
}

void ScriptGuard::write_condition(TextBuffer& out) const {
    out.append("@rl_step = ");
    out.advance_to(write_signed(out.room(max_number_size), step_));
}

void ScriptGuard::write_success(TextBuffer& out, std::string_view condition, std::string_view also) {
    out.append("@rl_step = @rl_step + (");
    write_condition(out);
    out.append(" AND ");
    out.append(condition);
    if (!also.empty()) {
        out.append(" AND ");
        out.append(also);
    }
    out.append(");\n");
    ++step_;
}

// After an error ROW_COUNT() is -1.
void ScriptGuard::advance(TextBuffer& out, Expect expected, std::string_view also,
                          std::string_view assignment) {
    out.append(" SET ");
    if (!assignment.empty()) {
        out.append(assignment);
        out.append(", ");
    }
    if (expected == Expect::OneRow && also.empty()) {
        // The statement's own condition has tested the step.
        out.append("@rl_step = @rl_step + (ROW_COUNT() = 1);\n");
        ++step_;
        return;
    }
    write_success(out,
                  expected == Expect::OneRow         ? "ROW_COUNT() = 1"
                  : expected == Expect::OneRowOrNone ? "ROW_COUNT() IN (0, 1)"
                  : expected == Expect::AnyResult    ? "@@error_count = 0"
                                                     : "ROW_COUNT() >= 0",
                  also);
}

void ScriptGuard::run(TextBuffer& out, std::string_view statement) {
    out.append(statement);
    out.append(';');
    advance(out, Expect::NoError);
}

void ScriptGuard::stop_if(TextBuffer& out, std::string_view reason) {
    // As bytes, texts of any collation can be mixed.
    out.append(fmt::format("SET @rl_why = IF(@rl_step = {}, CAST({} AS BINARY), @rl_why);", step_, reason));
    advance(out, Expect::NoError, "@rl_why IS NULL");
}

void ScriptGuard::commit(TextBuffer& out) {
    out.append("/* COMMIT if all went well */ SET autocommit = (@rl_step <=> ");
    out.advance_to(write_signed(out.room(max_number_size), step_));
    out.append("); SET autocommit = 0, ");
    write_success(out, "ROW_COUNT() >= 0");
}

void ScriptGuard::jump(TextBuffer& out, Step from, Step to) {
    if (from != to)
        out.append(fmt::format("SET @rl_step = IF(@rl_step = {}, {}, @rl_step);\n", from, to));
}

void ScriptGuard::leave_transaction(TextBuffer& out) {
    out.append("ROLLBACK; SET autocommit = (ROW_COUNT() = 0);\n");
}

void ScriptGuard::outside_transaction(TextBuffer& out, std::string_view statements) {
    if (statements.empty())
        return;
    leave_transaction(out);
    out.append(statements);
    out.append("SET autocommit = 0;\n");
}

std::string ScriptGuard::failure_text(std::string_view outcome) const {
    return fmt::format(
        "CASE WHEN @rl_step = {} THEN NULL WHEN @rl_step IS NULL THEN 'The script began inside a "
        "transaction, or lost its connection or first lines. All that was uncommitted is rolled back.' "
        "ELSE CONCAT({}, ' Step ', @rl_step, ': ', COALESCE(@rl_why, 'its row has changed, or its "
        "statement failed')) END",
        step_, sql_string(outcome));
}

void ScriptGuard::raise_if_failed(TextBuffer& out, std::string_view outcome) const {
    raise_error(out, failure_text(outcome));
}

void ScriptGuard::end(TextBuffer& out, std::string_view outcome) const {
    leave_transaction(out);
    out.append(fmt::format("SET @rl_why = {}, @rl_step = NULL;\n", failure_text(outcome)));
    out.append(fmt::format("SET {};\n", for_each_setting("{0} = @rl_{0}")));
    raise_error(out, "@rl_why");
}

} // namespace relaylens::recovery
