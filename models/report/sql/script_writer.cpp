#include "models/report/sql/script_writer.h"

#include <fmt/format.h>

namespace relaylens::report {
namespace {

using binlog::RowAction;
using binlog::Transaction;
using binlog::Value;
using Expect = ScriptGuard::Expect;

/// In the flags of a rows event of MariaDB's.
constexpr std::uint16_t no_constraint_checks = 0x80;

/// What finds the row once `change` is made.
std::vector<Value> image_after(const RowChange& change) {
    std::vector<Value> image(std::from_range, change.before);
    for (std::size_t index = 0; index < image.size(); ++index) {
        if (!image[index].absent() && !change.after[index].absent())
            image[index] = change.after[index];
    }
    return image;
}

std::vector<Value> only(std::span<const std::size_t> columns, std::span<const Value> image) {
    std::vector<Value> part(std::from_range, image);
    for (std::size_t index = 0; index < part.size(); ++index) {
        if (!std::ranges::contains(columns, index))
            part[index].state = Value::State::Absent;
    }
    return part;
}

} // namespace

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
    const auto keywords =
        std::string_view(query.kind == binlog::QueryKind::Savepoint ? "SAVEPOINT" : "ROLLBACK TO");
    auto name = trimmed(query.sql.substr(std::min(keywords.size(), query.sql.size())));
    if (name.size() >= 2 && (name.starts_with('`') || name.starts_with('"')))
        name = name.substr(1, name.size() - 2);
    return lowercase(name);
}

std::string RowMode::assignments() const {
    return fmt::format("sql_mode = '{}NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', foreign_key_checks = {:d}",
                       lenient ? "" : "STRICT_ALL_TABLES,", foreign_key_checks);
}

std::string ScriptWriter::settings() {
    return "NAMES utf8mb4, time_zone = '+00:00', " + RowMode().assignments();
}

ScriptWriter::ScriptWriter(ScriptOptions options)
    : options_(std::move(options)), cautions_(options_.ignore_side_effects),
      tables_(options_.server, options_.stop), triggers_(cautions_) {}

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

RowMode ScriptWriter::mode_for(const SqlTable& table, const RowChange& change, std::uint16_t rows_flags,
                               bool foreign_key_checks) {
    return {.lenient = rows_.needs_lenient_mode(table, change),
            .foreign_key_checks = foreign_key_checks,
            .constraint_checks = !table.table->mariadb || (rows_flags & no_constraint_checks) == 0};
}

void ScriptWriter::switch_to(TextBuffer& out, RowMode mode) {
    if (mode == mode_)
        return;
    const auto constraints = mode.constraint_checks == mode_.constraint_checks
                                 ? ""
                                 : fmt::format(", check_constraint_checks = {:d}", mode.constraint_checks);
    guard_.run(out, "SET " + mode.assignments() + constraints);
    mode_ = mode;
}

std::string_view ScriptWriter::guard_text(std::string_view requirement) {
    guard_text_.clear();
    if (!requirement.empty()) {
        guard_text_.append(requirement);
        guard_text_.append(" AND ");
    }
    guard_.write_condition(guard_text_);
    return guard_text_.view();
}

void ScriptWriter::write_row(TextBuffer& out, const SqlTable& table, const RowChange& change,
                             std::uint16_t rows_flags, bool foreign_key_checks, std::string_view prefix,
                             std::string_view requirement) {
    const auto action = change.action();
    const auto conflicts = options_.conflicts;
    auto expected = Expect::OneRow;
    std::string row_is_there;
    if (conflicts == Conflicts::Keep || (conflicts == Conflicts::Overwrite && action == RowAction::Delete)) {
        expected = Expect::AnyRows;
    } else if (action == RowAction::Update &&
               (conflicts == Conflicts::Overwrite || !rows_.surely_changes(table, change))) {
        // A row that holds the new values already is not counted as changed.
        expected = Expect::NoError;
        const auto test = rows_.row_test(table, image_after(change));
        row_is_there = test.empty()
                           ? "ROW_COUNT() = 1"
                           : fmt::format("EXISTS (SELECT 1 FROM {} WHERE {} FOR UPDATE)", table.name, test);
    }
    switch_to(out, mode_for(table, change, rows_flags, foreign_key_checks));
    out.append(prefix);
    rows_.write(out, table, change,
                {.as_before = conflicts != Conflicts::Overwrite,
                 .key_is_free = conflicts == Conflicts::Keep,
                 .guard = guard_text(requirement)});
    guard_.advance(out, expected, row_is_there);
    if (conflicts == Conflicts::Keep && action == RowAction::Update && table.has_key_in(change.before))
        write_column_by_column(out, table, change);
}

/// These find nothing if the whole change was made. The key comes last, as the others go by it.
void ScriptWriter::write_column_by_column(TextBuffer& out, const SqlTable& table, const RowChange& change) {
    std::vector<std::vector<std::size_t>> parts;
    std::vector<std::size_t> key;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (change.compares(table, index))
            (std::ranges::contains(table.key, index) ? key : parts.emplace_back()).push_back(index);
    }
    if (!key.empty())
        parts.push_back(key);
    if (parts.size() < 2)
        return;
    for (const auto& columns : parts) {
        rows_.write(out, table, {change.before, only(columns, change.after)},
                    {.as_before = true, .guard = guard_text({})});
        guard_.advance(out, Expect::NoError);
    }
}

void ScriptWriter::write_upsert(TextBuffer& out, const SqlTable& table, std::span<const Value> row,
                                std::uint16_t rows_flags, bool foreign_key_checks) {
    const auto key = only(table.key, row);
    switch_to(out, mode_for(table, {{}, row}, rows_flags, foreign_key_checks));
    for (const RowChange& change : {RowChange{key, row}, RowChange{{}, row}}) {
        rows_.write(out, table, change, {.key_is_free = true, .guard = guard_text({})});
        guard_.advance(out, Expect::NoError);
    }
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
                                 std::span<const std::string> statements,
                                 std::span<const std::string> checks) {
    TextBuffer out;
    out.append(title);
    out.append(take_cautions());
    ScriptGuard guard(1 - std::ssize(statements) - std::ssize(checks));
    guard.begin(out, settings());
    ScriptGuard::outside_transaction(out, before_transaction);
    if (!checks.empty())
        out.append("-- Checks of the tables as they are when this runs.\n");
    for (const auto& statement : statements)
        guard.run(out, statement);
    for (const auto& check : checks)
        guard.stop_if(out, check);
    out.append('\n');
    return std::string(out.view());
}

void ScriptWriter::write_ending(TextBuffer& out, std::string_view outcome) const {
    if (options_.conflicts == Conflicts::Keep)
        out.append(fmt::format("SELECT @rl_skipped AS further_rows_left_as_they_were FROM DUAL WHERE "
                               "@rl_step = {} AND @rl_skipped > 0;\n",
                               guard_.step()));
    guard_.end(out, outcome);
}

} // namespace relaylens::report
