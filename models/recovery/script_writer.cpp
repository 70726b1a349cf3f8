#include "models/recovery/script_writer.h"

#include "models/base/byte_scan.h"
#include "models/recovery/catalog_checks.h"
#include "models/sql/lexer.h"

#include <fmt/format.h>

namespace relaylens::recovery {

using binlog::RowAction;
using binlog::Transaction;

std::unique_ptr<SqlScript> make_sql_script(ScriptOptions options) {
    return options.undo ? make_undo_script(std::move(options)) : make_replay_script(std::move(options));
}

std::string place_of(const Transaction& transaction) {
    const auto id = binlog::id_text(transaction.gtid.id);
    return printable(
        fmt::format("{}:{}{}{}", transaction.file, transaction.position, id.empty() ? "" : " ", id));
}

std::string comment_on(const Transaction& transaction) {
    return fmt::format("-- {} {}\n", format_iso(transaction.time), place_of(transaction));
}

/// The server writes "SAVEPOINT `name`" and "ROLLBACK TO `name`", with the quotes of the session's mode.
std::string savepoint_in(const binlog::Query& query) {
    sql::Lexer lexer(query.sql, binlog::SqlText(query).mode());
    lexer.next();
    if (query.kind != binlog::QueryKind::Savepoint)
        lexer.next();
    return lowercase(lexer.unquoted(lexer.next()));
}

std::string ScriptWriter::settings() {
    return "NAMES utf8mb4, time_zone = '+00:00', " + RowMode().assignments();
}

ScriptWriter::ScriptWriter(ScriptOptions options)
    : options_(std::move(options)), cautions_(options_.ignore_side_effects), tables_(options_),
      triggers_(cautions_), rows_(guard_, options_.conflicts) {}

void ScriptWriter::row(TextBuffer&, const Transaction& transaction, const binlog::RowsEvent& event,
                       const binlog::Row& row) {
    refusing_at(transaction, [&] {
        require_whole_cascade(event, row, true);
        take_row(transaction, event, row);
    });
}

void ScriptWriter::row_left_out(const Transaction& transaction, const binlog::RowsEvent& event,
                                const binlog::Row& row) {
    refusing_at(transaction, [&] { require_whole_cascade(event, row, false); });
}

void ScriptWriter::statement(TextBuffer&, const Transaction& transaction,
                             const binlog::Statement& statement) {
    refusing_at(transaction, [&] { take_statement(transaction, statement); });
}

void ScriptWriter::unusual_event(TextBuffer&, const Transaction*, std::string_view file,
                                 const binlog::Event& event) {
    const auto place = fmt::format("{}:{}", printable(file), event.position);
    if (event.type() == binlog::EventType::Incident)
        refuse(place, "the server says that changes are missing from the log here");
    if (!binlog::is_known(event.type()) && (event.flags() & binlog::event_flag::ignorable) == 0)
        refuse(place, "an event of a type that is unknown here may change data");
}

/// MySQL 9.6 logs the rows of a cascade with their statement, and marks them as unchecked.
void ScriptWriter::require_whole_cascade(const binlog::RowsEvent& event, const binlog::Row& row,
                                         bool selected) {
    using namespace binlog::rows_flag;
    if ((event.flags & cascades_logged) == 0)
        return;
    StatementRows& seen = statement_rows_;
    (selected ? seen.selected : seen.left_out) = true;
    seen.cascaded |= event.action != RowAction::Insert && (event.flags & no_foreign_key_checks) != 0 &&
                     is_marked_as_parent(*event.table);
    if (seen.cascaded && seen.selected && seen.left_out)
        cautions_.hazard("a foreign key cascaded, and only some of that statement's rows are selected",
                         "Select all of them, as with --whole-transactions");
    if ((event.flags & statement_end) != 0 && row.stored.end() == event.rows.end())
        seen = {};
}

void ScriptWriter::refuse(std::string_view place, std::string_view cause) const {
    throw ScriptRefused(
        fmt::format("No exact {}script can be made. At {}, {}.", options_.undo ? "undo " : "", place, cause));
}

std::string ScriptWriter::take_cautions() {
    std::string lines;
    for (const auto& caution : cautions_.take_new()) {
        options_.caution(caution);
        lines += "-- " + caution + '\n';
    }
    return lines;
}

std::string ScriptWriter::header(std::string_view title, std::string_view before_transaction,
                                 std::span<const std::string> statements, std::vector<std::string> checks,
                                 const Spool& body) {
    bool is_plain = !options_.follow && std::ranges::all_of(checks, is_ascii);
    body.copy(0, body.size(), [&](std::string_view text) { is_plain = is_plain && is_ascii(text); });
    if (!is_plain)
        checks.emplace(checks.begin(), text_check);
    TextBuffer out;
    out.append(title);
    out.append(take_cautions());
    ScriptGuard guard(1 - std::ssize(statements) - std::ssize(checks));
    guard.begin(out, settings());
    if (options_.conflicts == Conflicts::Keep)
        out.append("SET @rl_skipped = 0, @rl_skips = '';\n");
    ScriptGuard::outside_transaction(out, before_transaction);
    if (!checks.empty())
        out.append("-- Checks of the tables as they are when this runs.\n");
    for (const auto& statement : statements)
        guard.run(out, statement);
    for (const auto& check : checks)
        guard.stop_if(out, check);
    // Else a statement's own error could hide the reason.
    if (!checks.empty())
        guard.raise_if_failed(out, "Nothing was changed.");
    out.append('\n');
    return std::string(out.view());
}

void ScriptWriter::write_ending(TextBuffer& out, std::string_view outcome) const {
    if (options_.conflicts == Conflicts::Keep)
        out.append(fmt::format(
            "SELECT @rl_skipped AS further_rows_with_conflicts, @rl_skips AS their_steps FROM DUAL "
            "WHERE @rl_step = {} AND @rl_skipped > 0;\n",
            guard_.step()));
    guard_.end(out, outcome);
}

} // namespace relaylens::recovery
