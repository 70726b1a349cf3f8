#include "models/report/changes/text_changes.h"

#include "models/base/digits.h"
#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/event_time.h"
#include "models/log/browse/json_changes.h"
#include "models/report/changes/text_value.h"
#include "models/report/changes/transaction_text.h"
#include "models/sql/unsafe_statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

namespace relaylens::report {
namespace {

using binlog::RowAction;
using binlog::Value;

/// Terminal escapes, or nothing.
struct Inks {
    std::string_view plain, bold, faint, red, green, yellow;
};

constexpr Inks terminal_inks{"\x1b[0m", "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m"};

class TextChangeWriter : public log::ChangeWriter {
public:
    explicit TextChangeWriter(bool colour) : ink_(colour ? terminal_inks : Inks()) {}

    void begin(TextBuffer&, const binlog::Transaction&) override { header_due_ = true; }

    void connection(TextBuffer& out, const binlog::Transaction& transaction, std::uint32_t id) override {
        write_header_once(out, transaction, id);
    }

    void rows_query(TextBuffer& out, const binlog::Transaction& transaction, std::string_view sql) override {
        write_header_once(out, transaction);
        write_lines(out, ink_.faint, "  -- ", beginning_of(sql, max_text_value));
    }

    void row(TextBuffer& out, const binlog::Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& row) override {
        write_header_once(out, transaction);
        if (!headed_ || headed_->table.get() != event.table || headed_action_ != event.action)
            write_heading(out, event);
        separator_ = "    ";
        if (event.action == RowAction::Update) {
            write_update(out, row);
        } else {
            for (const Value& value : row.before.empty() ? row.after : row.before)
                write_named(out, value);
            if (row.stored.empty())
                out.append("    all defaults");
        }
        out.append('\n');
    }

    void statement(TextBuffer& out, const binlog::Transaction& transaction,
                   const binlog::Statement& statement) override {
        write_header_once(out, transaction);
        const binlog::Query& query = statement.query;
        const binlog::StatementContext& context = statement.context;
        const binlog::SqlText sql(query);
        std::vector<std::string> notes;
        if (!query.schema.empty() && query.kind >= binlog::QueryKind::Ddl)
            notes.push_back(fmt::format("in {}", query.schema));
        if (context.insert_id)
            notes.push_back(fmt::format("INSERT_ID={}", *context.insert_id));
        if (context.last_insert_id)
            notes.push_back(fmt::format("LAST_INSERT_ID={}", *context.last_insert_id));
        if (context.rand_seeds)
            notes.push_back(fmt::format("RAND seeds {}", fmt::join(*context.rand_seeds, " and ")));
        for (const auto& variable : context.variables)
            notes.push_back(fmt::format("@{}={}", variable.name, variable.literal));
        if (!notes.empty())
            write_lines(out, ink_.faint, "  -- ", fmt::to_string(fmt::join(notes, ", ")));
        write_lines(out, {}, "  ", sql.view());
        if (query.error_code != 0)
            warn(out, fmt::format("It failed with error {}, after changing something.", query.error_code));
        if (const auto reasons = sql::unsafe_reasons(sql); !reasons.empty())
            warn(out, fmt::format("Unsafe to replay: {}.", fmt::join(reasons, ", ")));
    }

    void unusual_event(TextBuffer& out, const binlog::Transaction* transaction, std::string_view file,
                       const binlog::Event& event) override {
        header_due_ = header_due_ || !transaction;
        write_header_once(out, transaction ? *transaction
                                           : binlog::Transaction{.file = std::string(file),
                                                                 .position = event.position,
                                                                 .server_id = event.server_id(),
                                                                 .time = binlog::header_time(event)});
        if (event.type() == binlog::EventType::Incident)
            return warn(out, fmt::format("Changes are missing from the log here ({}).",
                                         binlog::parse_incident(event)));
        if (is_known(event.type()))
            return write_lines(out, ink_.faint, "  -- ",
                               fmt::format("{} of the file to load",
                                           format_bytes(binlog::parse_file_block(event).data.size())));
        TextBuffer digits;
        write_hex(digits, event.bytes.substr(0, max_text_value / 2), HexCase::Upper);
        warn(out, fmt::format("Unknown event of type {}, {}: 0x{}{}", static_cast<unsigned>(event.type()),
                              format_count(event.bytes.size(), "byte"), digits.view(),
                              event.bytes.size() > max_text_value / 2 ? "…" : ""));
    }

    void end(TextBuffer& out, const binlog::Transaction& transaction, binlog::Outcome outcome) override {
        write_header_once(out, transaction);
        if (outcome == binlog::Outcome::RolledBack)
            warn(out, "Rolled back: only its changes to non-transactional tables stand.");
        else if (outcome == binlog::Outcome::Prepared)
            warn(out, "Prepared only: a later XA COMMIT or XA ROLLBACK decides.");
        else if (outcome == binlog::Outcome::Abandoned)
            warn(out, "Not committed: the log breaks off here, and may hold this transaction again.");
    }

private:
    /// What all rows of a table share.
    struct Wording {
        std::shared_ptr<const binlog::Table> table;
        std::string name;
        std::vector<std::string> columns;
    };

    /// It waits for the event after the GTID, which may name the connection.
    void write_header_once(TextBuffer& out, const binlog::Transaction& transaction,
                           std::uint32_t connection_id = 0) {
        if (!std::exchange(header_due_, false))
            return;
        if (std::exchange(has_written_, true))
            out.append('\n');
        out.append(ink_.bold);
        text_.write_time(out, transaction.time, ' ');
        out.append(" UTC  ");
        if (!std::holds_alternative<std::monostate>(transaction.gtid.id)) {
            text_.write_id(out, transaction.gtid.id);
            out.append("  ");
        }
        out.append(ink_.plain);
        write_printable(out, transaction.file);
        out.append(':');
        out.advance_to(write_unsigned(out.room(max_number_size), transaction.position));
        out.append("  server ");
        out.advance_to(write_unsigned(out.room(max_number_size), transaction.server_id));
        if (connection_id != 0) {
            out.append("  connection ");
            out.advance_to(write_unsigned(out.room(max_number_size), connection_id));
        }
        out.append('\n');
        headed_ = nullptr;
    }

    void write_lines(TextBuffer& out, std::string_view ink, std::string_view indent, std::string_view text) {
        out.append(ink);
        for (std::size_t start = 0, end = 0; end < text.size(); start = end + 1) {
            end = std::min(text.find('\n', start), text.size());
            std::string_view line = text.substr(start, end - start);
            out.append(start == 0 ? "" : "\n");
            out.append(indent);
            for (; line.starts_with('\t'); line.remove_prefix(1))
                out.append("    ");
            write_printable(out, line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
        }
        out.append(ink.empty() ? "" : ink_.plain);
        out.append('\n');
        headed_ = nullptr;
    }

    void warn(TextBuffer& out, std::string_view text) { write_lines(out, ink_.yellow, "  ! ", text); }

    void write_heading(TextBuffer& out, const binlog::RowsEvent& event) {
        constexpr std::size_t max_columns_kept = 16'384;
        if (columns_kept_ > max_columns_kept) {
            wordings_.clear();
            columns_kept_ = 0;
        }
        Wording& wording = wordings_[event.table];
        const bool is_new = !wording.table;
        if (is_new) {
            wording = {*event.shared_table, printable(event.table->full_name())};
            for (const auto& column : event.table->columns)
                wording.columns.push_back(printable(column.name));
            columns_kept_ += wording.columns.size();
        }
        headed_ = &wording;
        headed_action_ = event.action;

        const bool inserts = event.action == RowAction::Insert, updates = event.action == RowAction::Update;
        out.append(inserts ? ink_.green : updates ? ink_.yellow : ink_.red);
        out.append(inserts ? "  INSERT " : updates ? "  UPDATE " : "  DELETE ");
        out.append(ink_.plain);
        out.append(wording.name);
        if (is_new)
            out.append(
                fmt::format("  {}({}){}", ink_.faint, printable(event.table->names_note()), ink_.plain));
        out.append('\n');
    }

    void write_name(TextBuffer& out, const Value& value) {
        out.append(std::exchange(separator_, ", "));
        out.append(headed_->columns[value.column - headed_->table->columns.data()]);
    }

    void write_named(TextBuffer& out, const Value& value) {
        if (value.absent())
            return;
        write_name(out, value);
        out.append('=');
        write_text_value(out, value, scratch_);
    }

    /// First what names the row: its key, or the first column, or whatever is logged only to find it.
    void write_update(TextBuffer& out, const binlog::Row& row) {
        const auto& key = headed_->table->primary_key;
        const auto changes = [&](std::size_t index) {
            return !row.after[index].absent() && !row.after[index].same_as(row.before[index]);
        };
        for (std::size_t index = 0; index < row.before.size(); ++index) {
            const bool names_row =
                key.empty() ? index == 0 || row.after[index].absent() : std::ranges::contains(key, index);
            if (names_row && !changes(index))
                write_named(out, row.before[index]);
        }
        bool changed = false;
        for (std::size_t index = 0; index < row.before.size(); ++index) {
            if (!changes(index))
                continue;
            changed = true;
            if (!write_json_update(out, row.before[index], row.after[index]))
                write_change(out, row.before[index], row.after[index]);
        }
        if (!changed)
            out.append(fmt::format("{}nothing changed", separator_));
    }

    void write_change(TextBuffer& out, const Value& before, const Value& after) {
        write_name(out, after);
        if (!before.absent()) {
            out.append(": ");
            out.append(ink_.red);
            write_text_value(out, before, scratch_);
            out.append(ink_.plain);
        }
        out.append(" → ");
        out.append(ink_.green);
        write_text_value(out, after, scratch_);
        out.append(ink_.plain);
    }

    /// Only the members that differ, if they are few.
    bool write_json_update(TextBuffer& out, const Value& before, const Value& after) {
        constexpr std::size_t max_members = 16, max_compared = 64 << 10;
        if (after.column->kind != binlog::ValueKind::Json || before.state != Value::State::Present ||
            after.state != Value::State::Present ||
            std::max(before.data.size(), after.data.size()) > max_compared)
            return false;
        const auto changes = log::json_changes(binlog::JsonNode::root(before.data),
                                               binlog::JsonNode::root(after.data), max_members + 1);
        if (changes.empty() || changes.size() > max_members || changes[0].path == "$")
            return false;
        for (const auto& change : changes) {
            write_name(out, after);
            out.append(fmt::format("->'{}': {}{}{} → {}{}{}", printable(change.path), ink_.red,
                                   printable(change.before.value_or("(absent)")), ink_.plain, ink_.green,
                                   printable(change.after.value_or("(absent)")), ink_.plain));
        }
        return true;
    }

    Inks ink_;
    TransactionText text_;
    bool has_written_ = false;
    bool header_due_ = false;
    std::unordered_map<const binlog::Table*, Wording> wordings_;
    std::size_t columns_kept_ = 0;
    /// What the line above is about, if it is a row or the heading of rows.
    const Wording* headed_ = nullptr;
    RowAction headed_action_ = RowAction::Insert;
    std::string_view separator_;
    std::string scratch_;
};

} // namespace

std::unique_ptr<log::ChangeWriter> text_change_writer(bool colour) {
    return std::make_unique<TextChangeWriter>(colour);
}

} // namespace relaylens::report
