#include "models/capture/browse/summary.h"

#include "models/base/credentials.h"
#include "models/binlog/unsafe_statement.h"
#include "models/capture/block_pipeline.h"
#include "models/capture/browse/outline.h"
#include "models/capture/filter/filtered_source.h"
#include "models/capture/log_file.h"
#include "models/capture/statement_tables.h"

#include <algorithm>
#include <list>
#include <map>
#include <ranges>
#include <unordered_map>

namespace relaylens::capture {
namespace {

struct TablePart {
    std::shared_ptr<const binlog::Table> table;
    RowCounts rows;
    std::uint64_t row_bytes = 0;
};

/// What one block has of a transaction.
struct TransactionPart {
    WallTime time;
    std::uint64_t bytes = 0;
    std::uint64_t rows = 0; ///< That the filter selects.
    std::uint64_t unselected_rows = 0;
    TransactionClock clock;
    const TablePart* first_table = nullptr;
    bool has_statement = false, has_ddl = false;
    bool continues = false; ///< It began in an earlier block.
    bool ends = false;
    bool may_rank = false; ///< Then it has an entry in `BlockTally::candidates`.
};

struct BlockTally {
    struct Statement {
        std::size_t part = 0;
        bool ddl = false;
        Summary::Statement shown;
    };

    std::uint64_t events = 0, bytes = 0, statements = 0, ddl = 0, incidents = 0, unknown_events = 0;
    std::unordered_map<const binlog::Table*, TablePart> tables;
    std::map<TableName, std::uint64_t> statements_by_table;
    std::vector<TransactionPart> parts;
    std::vector<binlog::Transaction> candidates;
    std::vector<Statement> ddl_and_unsafe;
    ChangedKeys keys;

    void clear() {
        events = bytes = statements = ddl = incidents = unknown_events = 0;
        tables.clear();
        statements_by_table.clear();
        parts.clear();
        candidates.clear();
        ddl_and_unsafe.clear();
        keys.clear();
    }
};

/// A transaction needs more than one of these to be in a ranking.
struct Marks {
    std::uint64_t bytes = 0, seconds = shortest_long_seconds - 1;
};

/// Adds up the tallies of blocks, in log order.
class SummaryBuilder {
public:
    explicit SummaryBuilder(std::size_t most_listed) : most_listed_(most_listed) {}

    /// Of the transactions that are yet to begin; empty if they have none.
    std::span<const Serial> serials;

    void add(const BlockTally& block) {
        totals_.events += block.events;
        totals_.bytes += block.bytes;
        totals_.statements += block.statements;
        totals_.ddl += block.ddl;
        totals_.incidents += block.incidents;
        totals_.unknown_events += block.unknown_events;
        for (const TablePart& part : block.tables | std::views::values) {
            Summary::Table& table = tables_[{part.table->schema, part.table->name}];
            table.rows += part.rows;
            table.row_bytes += part.row_bytes;
            table.lacks_key = table.lacks_key || part.table->primary_key.empty();
            totals_.rows += part.rows;
        }
        for (const auto& [name, count] : block.statements_by_table)
            tables_[name].statements += count;
        hot_rows_.count(block.keys);

        const binlog::Transaction* candidate = block.candidates.data();
        auto statement = block.ddl_and_unsafe.begin();
        for (std::size_t i = 0; i < block.parts.size(); ++i) {
            add(block.parts[i], block.parts[i].may_rank ? candidate++ : nullptr);
            for (; statement != block.ddl_and_unsafe.end() && statement->part == i; ++statement)
                add(*statement);
        }
    }

    Marks marks() const {
        Marks marks;
        if (totals_.largest.size() == most_listed_)
            marks.bytes = totals_.largest.back().bytes;
        if (totals_.longest.size() == most_listed_)
            marks.seconds = totals_.longest.back().seconds;
        return marks;
    }

    Summary summary() const {
        Summary summary = totals_;
        for (const auto& [name, table] : tables_)
            summary.tables.emplace_back(table).name = name;
        std::ranges::stable_sort(summary.tables, std::greater(), [](const Summary::Table& table) {
            return std::pair(table.rows.total(), table.statements);
        });
        summary.hot_rows = hot_rows_.hottest(most_listed_);
        summary.uncounted_changes = hot_rows_.uncounted_changes();
        if (all_rows_ > 0)
            summary.bytes_per_row = static_cast<double>(bytes_with_rows_) / static_cast<double>(all_rows_);
        return summary;
    }

private:
    void add(const TransactionPart& part, const binlog::Transaction* candidate) {
        if (part.continues) {
            open_.bytes += part.bytes;
            open_.rows += part.rows;
            open_.unselected_rows += part.unselected_rows;
            open_.clock.go_on_with(part.clock);
            open_.has_statement = open_.has_statement || part.has_statement;
            open_.has_ddl = open_.has_ddl || part.has_ddl;
        } else {
            begin(part);
        }
        if (candidate && part.first_table && !first_table_)
            first_table_ = part.first_table->table;
        if (!part.ends)
            return;
        count_whole();
        if (!candidate)
            return;
        const Summary::Ranked ranked{
            *candidate, serial_, open_.bytes, open_.rows, open_.clock.seconds(*candidate), first_table_};
        rank(totals_.largest, ranked, &Summary::Ranked::bytes);
        if (ranked.seconds >= shortest_long_seconds)
            rank(totals_.longest, ranked, &Summary::Ranked::seconds);
    }

    void begin(const TransactionPart& part) {
        open_ = part;
        first_table_.reset();
        totals_.first_time = std::min(part.time, totals_.first_time.value_or(WallTime::max()));
        totals_.last_time = std::max(part.time, totals_.last_time.value_or(WallTime::min()));
        if (!serials.empty()) {
            serial_ = serials.front();
            serials = serials.subspan(1);
        }
    }

    void count_whole() {
        ++totals_.transactions;
        totals_.timeline.add(open_.time, {1, open_.rows, open_.bytes, is_large(open_.bytes, open_.rows)});
        totals_.with_statements += open_.has_statement ? 1 : 0;
        totals_.with_ddl += open_.has_ddl ? 1 : 0;
        if (open_.rows > 0) {
            ++totals_.with_rows;
            bytes_with_rows_ += open_.bytes;
            all_rows_ += open_.rows + open_.unselected_rows;
        }
    }

    void rank(std::vector<Summary::Ranked>& ranking, const Summary::Ranked& ranked,
              std::uint64_t Summary::Ranked::* measure) const {
        ranking.insert(std::ranges::upper_bound(ranking, ranked.*measure, std::greater(), measure), ranked);
        ranking.resize(std::min(ranking.size(), most_listed_));
    }

    void add(const BlockTally::Statement& statement) {
        const auto add_to = [&](std::deque<Summary::Statement>& latest) {
            latest.emplace_front(statement.shown).serial = serial_;
            latest.resize(std::min(latest.size(), most_listed_));
        };
        if (statement.ddl)
            add_to(totals_.latest_ddl);
        if (!statement.shown.unsafe_reasons.empty()) {
            ++totals_.unsafe;
            add_to(totals_.latest_unsafe);
        }
    }

    std::size_t most_listed_;
    Summary totals_;
    std::map<TableName, Summary::Table> tables_;
    HotRows hot_rows_;
    std::uint64_t bytes_with_rows_ = 0, all_rows_ = 0;

    TransactionPart open_;
    Serial serial_ = 0;
    std::shared_ptr<const binlog::Table> first_table_;
};

class CountingLane : public Lane {
public:
    /// `filtered` is null without a filter. With `whole_log`, what lies between transactions counts too.
    CountingLane(SummaryBuilder& builder, const Filter& filter, FilteredSource* filtered, bool whole_log)
        : builder_(builder), filtered_(filtered), whole_log_(whole_log), matcher_(filter),
          marks_(builder.marks()) {}

    void start_block(const Block& block, const binlog::Decoder::State& state) override {
        state_ = &state;
        inside_ = state.boundaries.inside();
        open_ = {.continues = true};
        if (block.position == LogFile::first_position && !block.bytes.empty() && whole_log_)
            tally_.bytes += binlog::file_magic.size();
    }

    void on_begin(const binlog::Transaction& transaction) override {
        inside_ = true;
        open_ = {.time = transaction.time};
        if (filtered_)
            matcher_.begin(filtered_->take_facts(transaction));
    }

    void on_event(const binlog::Event& event) override {
        using enum binlog::EventType;
        const auto type = event.type();
        open_.clock.see(event);
        if (!event.inside_payload && (inside_ || whole_log_)) {
            ++tally_.events;
            tally_.bytes += event.bytes.size();
            open_.bytes += event.bytes.size();
        }
        if (type == Incident)
            ++tally_.incidents;
        else if (!is_known(type))
            ++tally_.unknown_events;
        else if (filtered_ && (type == RowsQuery || type == AnnotateRows))
            matcher_.set_rows_query(binlog::parse_rows_query(event));
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        const auto verdict = filtered_ ? matcher_.judge(event) : Verdict::Yes;
        const bool has_key = !event.table->primary_key.empty();
        if (verdict == Verdict::No) {
            open_.unselected_rows += count_rows(event);
        } else if (verdict == Verdict::Yes && !has_key) {
            count(event, count_rows(event), event.rows.size());
        } else {
            reader_.start(event);
            while (const binlog::Row* row = reader_.next()) {
                if (verdict != Verdict::Yes && !matcher_.matches(event, *row)) {
                    ++open_.unselected_rows;
                    continue;
                }
                count(event, 1, row->stored.size());
                if (has_key)
                    tally_.keys.add(*event.shared_table, *row);
            }
        }
    }

    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override {
        open_.clock.see(statement);
        const binlog::Query& query = statement.query;
        const bool ddl = query.kind == binlog::QueryKind::Ddl;
        if ((!ddl && query.kind != binlog::QueryKind::Statement) || (filtered_ && !matcher_.matches(query)))
            return;
        const std::string sql = binlog::sql_text(query);
        ++(ddl ? tally_.ddl : tally_.statements);
        (ddl ? open_.has_ddl : open_.has_statement) = true;
        if (!ddl) {
            for (const TableName& table : tables_changed_by(sql, query.schema))
                ++tally_.statements_by_table[table];
        }
        std::vector<std::string_view> reasons = binlog::unsafe_reasons(query);
        if (ddl || !reasons.empty())
            tally_.ddl_and_unsafe.push_back(
                {tally_.parts.size(),
                 ddl,
                 {transaction, 0, without_credentials(one_line(sql)), std::move(reasons)}});
    }

    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) override {
        open_.ends = outcome != binlog::Outcome::Abandoned;
        close_part(open_.continues || open_.bytes > marks_.bytes ||
                   open_.clock.seconds(transaction) > marks_.seconds);
    }

    void deliver(bool) override {
        if (inside_)
            close_part(true);
        builder_.add(tally_);
        marks_ = builder_.marks();
        tally_.clear();
        latest_ = nullptr;
    }

private:
    void count(const binlog::RowsEvent& event, std::uint64_t rows, std::uint64_t bytes) {
        if (!latest_ || latest_->table.get() != event.table) {
            latest_ = &tally_.tables[event.table];
            if (!latest_->table)
                latest_->table = *event.shared_table;
        }
        using enum binlog::RowAction;
        RowCounts& counts = latest_->rows;
        (event.action == Insert   ? counts.inserted
         : event.action == Update ? counts.updated
                                  : counts.deleted) += rows;
        latest_->row_bytes += bytes;
        open_.rows += rows;
        if (!open_.first_table)
            open_.first_table = latest_;
    }

    void close_part(bool may_rank) {
        open_.may_rank = may_rank;
        tally_.parts.push_back(open_);
        if (may_rank)
            tally_.candidates.push_back(state_->transaction);
        inside_ = false;
    }

    SummaryBuilder& builder_;
    FilteredSource* filtered_;
    bool whole_log_;
    ChangeMatcher matcher_;
    Marks marks_;
    binlog::RowReader reader_;
    const binlog::Decoder::State* state_ = nullptr;
    BlockTally tally_;
    TablePart* latest_ = nullptr;
    bool inside_ = false;
    TransactionPart open_;
};

} // namespace

class SummaryCounter::Parts {
public:
    Parts(std::size_t most_listed, binlog::DefinitionSource* source_of_definitions)
        : builder(most_listed), definitions(source_of_definitions) {}

    /// A lane with a filter must see every transaction, so it is the only one.
    void count(EventSource& source, const Filter& filter, FilteredSource* filtered, bool whole_log,
               const std::stop_token& stop) {
        std::list<CountingLane> counting;
        std::vector<Lane*> lanes;
        while (lanes.size() < (filtered ? 1 : useful_lane_count()))
            lanes.push_back(&counting.emplace_back(builder, filter, filtered, whole_log));
        try {
            unfinished = decode_in_lanes(source, definitions, lanes, stop);
        } catch (const Error&) {
            fault = std::current_exception();
        }
    }

    SummaryBuilder builder;
    binlog::DefinitionSource* definitions;
    std::optional<binlog::Transaction> unfinished;
    std::exception_ptr fault;
};

SummaryCounter::SummaryCounter(std::size_t most_listed, binlog::DefinitionSource* definitions)
    : parts_(std::make_unique<Parts>(most_listed, definitions)) {}

SummaryCounter::~SummaryCounter() = default;

void SummaryCounter::count(EventSource& source, const Selection& selection, const std::stop_token& stop) {
    if (selection.filter.empty())
        return parts_->count(source, {}, nullptr, true, stop);
    FilteredSource filtered(source, parts_->definitions, selection.filter, FilteredSource::Facts::Keep);
    parts_->count(filtered, selection.whole_transactions ? Filter() : selection.filter, &filtered, false,
                  stop);
}

void SummaryCounter::count(EventSource& source, std::span<const Serial> serials,
                           const std::stop_token& stop) {
    parts_->builder.serials = serials;
    parts_->count(source, {}, nullptr, false, stop);
    parts_->builder.serials = {};
}

Summary SummaryCounter::summary() const {
    Summary summary = parts_->builder.summary();
    summary.unfinished = parts_->unfinished;
    summary.fault = parts_->fault;
    return summary;
}

Summary summarize(EventSource& source, binlog::DefinitionSource* definitions, const Selection& selection,
                  const std::stop_token& stop) {
    constexpr std::size_t most_listed = 10;
    SummaryCounter counter(most_listed, definitions);
    counter.count(source, selection, stop);
    return counter.summary();
}

} // namespace relaylens::capture
