#include "models/report/changes/json_changes.h"

#include "models/base/digits.h"
#include "models/binlog/event_time.h"
#include "models/binlog/json_string.h"
#include "models/report/changes/json_value.h"
#include "models/report/changes/transaction_text.h"
#include "models/sql/unsafe_statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

namespace relaylens::report {
namespace {

using binlog::Table;
using binlog::Transaction;

std::string json_quoted(std::string_view text) {
    TextBuffer out;
    binlog::write_json_string(out, text);
    return std::string(out.view());
}

/// The text that all rows of a table share. A server with more tables than it keeps open gives one a new id
/// at each use, so this must be cheap to make.
class TableWords {
public:
    TableWords(std::shared_ptr<const Table> table, TextBuffer& draft) : table_(std::move(table)) {
        draft.clear();
        draft.append(R"(","schema":)");
        binlog::write_json_string(draft, table_->schema);
        draft.append(R"(,"table":)");
        binlog::write_json_string(draft, table_->name);
        if (table_->names != binlog::NameOrigin::None) {
            draft.append(R"(,"names_from":)");
            binlog::write_json_string(
                draft, table_->names == binlog::NameOrigin::Log ? "log" : table_->definition->origin);
        } else if (!table_->definition_problem.empty()) {
            draft.append(R"(,"names_unknown":)");
            binlog::write_json_string(draft, table_->definition_problem);
        }
        key_starts_.reserve(table_->columns.size() + 1);
        key_starts_.push_back(draft.view().size());
        for (const auto& column : table_->columns) {
            draft.append(',');
            binlog::write_json_string(draft, column.name);
            draft.append(':');
            key_starts_.push_back(draft.view().size());
        }
        draft.advance_to(std::fill_n(draft.room(stride), stride, ' '));
        text_ = draft.view();
    }

    const Table* table() const { return table_.get(); }

    /// Up to the first image's brace.
    void write_head(TextBuffer& out, binlog::RowAction action) const {
        using enum binlog::RowAction;
        out.append(action == Insert   ? R"("type":"insert)"
                   : action == Update ? R"("type":"update)"
                                      : R"("type":"delete)");
        write_part(out, 0, key_starts_.front());
        action == Insert ? out.append(R"(,"after":{)") : out.append(R"(,"before":{)");
    }

    void write_key(TextBuffer& out, std::size_t column, bool first) const {
        write_part(out, key_starts_[column] + first, key_starts_[column + 1]);
    }

private:
    /// A copy of fixed size is quicker than an exact one.
    static constexpr std::size_t stride = 32;

    void write_part(TextBuffer& out, std::size_t start, std::size_t end) const {
        const char* text = text_.data() + start;
        const std::size_t size = end - start;
        char* next = out.room(size + stride);
        for (std::size_t done = 0; done < size; done += stride)
            std::memcpy(next + done, text + done, stride);
        out.advance_to(next + size);
    }

    std::shared_ptr<const Table> table_; ///< Held, so that no other table gets its address.
    std::string text_;
    std::vector<std::size_t> key_starts_; ///< Each key has a comma before it. The last entry is the end.
};

/// The alignment keeps clones out of each other's cache lines.
class alignas(128) JsonChangeWriter : public log::ChangeWriter {
public:
    void begin(TextBuffer&, const Transaction&) override { place_.clear(); }

    void row(TextBuffer& out, const Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& row) override {
        const TableWords& words = words_for(event);
        open_line(out, transaction);
        words.write_head(out, event.action);
        write_image(out, words, row.before);
        if (event.action == binlog::RowAction::Update)
            out.append(R"(},"after":{)");
        write_image(out, words, row.after);
        out.append("}}\n");
    }

    void statement(TextBuffer& out, const Transaction& transaction,
                   const binlog::Statement& statement) override {
        const binlog::Query& query = statement.query;
        open_line(out, transaction);
        out.append(query.kind == binlog::QueryKind::Ddl ? R"("type":"ddl","schema":)"
                                                        : R"("type":"statement","schema":)");
        if (query.schema.empty())
            out.append("null");
        else
            binlog::write_json_string(out, query.schema);
        const binlog::SqlText sql(query);
        out.append(R"(,"sql":)");
        if (!binlog::write_json_string_if_utf8(out, sql.view())) {
            binlog::write_json_string(out, sql.view());
            out.append(R"(,"sql_hex":")");
            write_hex(out, query.sql);
            out.append('"');
        }
        if (const auto reasons = sql::unsafe_reasons(sql);
            query.kind == binlog::QueryKind::Statement || !reasons.empty()) {
            out.append(reasons.empty() ? R"(,"unsafe":[])"
                                       : fmt::format(R"(,"unsafe":["{}"])", fmt::join(reasons, R"(",")")));
        }
        if (query.error_code != 0)
            out.append(fmt::format(R"(,"error_code":{})", query.error_code));
        write_context(out, statement.context);
        out.append("}\n");
    }

    void unusual_event(TextBuffer& out, const Transaction* transaction, std::string_view file,
                       const binlog::Event& event) override {
        if (transaction)
            open_line(out, *transaction);
        else
            write_place(
                out,
                {.file = std::string(file), .position = event.position, .time = binlog::header_time(event)});
        if (event.type() == binlog::EventType::Incident) {
            out.append(R"("type":"incident","message":)");
            binlog::write_json_string(out, binlog::parse_incident(event));
        } else if (is_known(event.type())) {
            const auto block = binlog::parse_file_block(event);
            out.append(fmt::format(R"("type":"load_data","file_id":{},"data":)", block.file_id));
            write_json_text_or_hex(out, block.data);
        } else {
            out.append(fmt::format(R"("type":"unknown","event_type":{},"hex":")",
                                   static_cast<unsigned>(event.type())));
            write_hex(out, event.bytes);
            out.append('"');
        }
        out.append("}\n");
    }

    void end(TextBuffer& out, const Transaction& transaction, binlog::Outcome outcome) override {
        if (outcome != binlog::Outcome::Abandoned)
            return;
        open_line(out, transaction);
        out.append("\"type\":\"abandoned\"}\n");
    }

    std::unique_ptr<ChangeWriter> clone() const override { return json_change_writer(); }

private:
    /// A clone may have been told of this transaction's beginning in our place.
    void open_line(TextBuffer& out, const Transaction& transaction) {
        if (place_.view().empty() || transaction.position != position_ || transaction.time != time_ ||
            transaction.file != file_) {
            place_.clear();
            write_place(place_, transaction);
            position_ = transaction.position;
            time_ = transaction.time;
        }
        out.append(place_.view());
    }

    void write_place(TextBuffer& out, const Transaction& transaction) {
        if (transaction.file != file_ || file_words_.empty()) {
            file_ = transaction.file;
            file_words_ = fmt::format(R"(Z","file":{},"position":)", json_quoted(file_));
            time_ = WallTime::min();
        }
        if (std::holds_alternative<std::monostate>(transaction.gtid.id)) {
            out.append(R"({"gtid":null,"time":")");
        } else {
            out.append(R"({"gtid":")");
            text_.write_id(out, transaction.gtid.id);
            out.append(R"(","time":")");
        }
        text_.write_time(out, transaction.time, 'T');
        out.append(file_words_);
        out.advance_to(write_unsigned(out.room(max_number_size), transaction.position));
        out.append(',');
    }

    const TableWords& words_for(const binlog::RowsEvent& event) {
        constexpr std::size_t max_columns_kept = 16'384;
        if (latest_ && latest_->table() == event.table)
            return *latest_;
        if (columns_kept_ > max_columns_kept) {
            tables_.clear();
            columns_kept_ = 0;
        }
        const auto [entry, added] = tables_.try_emplace(event.table, *event.shared_table, draft_);
        columns_kept_ += added ? event.table->columns.size() : 0;
        latest_ = &entry->second;
        return *latest_;
    }

    void write_image(TextBuffer& out, const TableWords& words, std::span<const binlog::Value> image) {
        std::size_t column = 0;
        bool first = true;
        for (const binlog::Value& value : image) {
            if (!value.absent()) {
                words.write_key(out, column, std::exchange(first, false));
                write_json_value(out, value, scratch_);
            }
            ++column;
        }
    }

    static void write_context(TextBuffer& out, const binlog::StatementContext& context) {
        if (context.insert_id)
            out.append(fmt::format(R"(,"insert_id":{})", *context.insert_id));
        if (context.last_insert_id)
            out.append(fmt::format(R"(,"last_insert_id":{})", *context.last_insert_id));
        if (context.rand_seeds)
            out.append(fmt::format(R"(,"rand_seeds":[{}])", fmt::join(*context.rand_seeds, ",")));
        std::string_view separator = R"(,"variables":{)";
        for (const auto& variable : context.variables) {
            out.append(std::exchange(separator, ","));
            binlog::write_json_string(out, variable.name);
            out.append(':');
            binlog::write_json_string(out, variable.literal);
        }
        if (!context.variables.empty())
            out.append('}');
    }

    TransactionText text_;
    /// How lines begin for the transaction with this file, position and time.
    TextBuffer place_;
    std::string file_, file_words_;
    std::uint64_t position_ = 0;
    WallTime time_;

    std::unordered_map<const Table*, TableWords> tables_;
    TextBuffer draft_;
    std::size_t columns_kept_ = 0;
    const TableWords* latest_ = nullptr;
    std::string scratch_;
};

} // namespace

std::unique_ptr<log::ChangeWriter> json_change_writer() {
    return std::make_unique<JsonChangeWriter>();
}

} // namespace relaylens::report
