#include "models/capture/summary.h"

#include "models/capture/block_pipeline.h"
#include "models/capture/filtered_source.h"
#include "models/capture/log_file.h"

#include <list>
#include <map>
#include <unordered_map>

namespace relaylens::capture {
namespace {

/// What one block has of a transaction.
struct TransactionPart {
    Summary::Large figures;
    bool continues = false; ///< It began in an earlier block.
    bool ends = false;
};

struct TablePart {
    std::shared_ptr<const binlog::Table> table;
    RowCounts rows;
    std::uint64_t row_bytes = 0;
};

struct BlockTally {
    Summary totals;
    std::unordered_map<const binlog::Table*, TablePart> tables;
    /// Without the whole transactions that are too small to be listed.
    std::vector<TransactionPart> transactions;
};

/// Adds up the tallies of blocks, in log order.
class SummaryBuilder {
public:
    void add(const BlockTally& block) {
        const Summary& more = block.totals;
        for (const auto count :
             {&Summary::transactions, &Summary::events, &Summary::bytes, &Summary::statements, &Summary::ddl,
              &Summary::incidents, &Summary::unknown_events})
            summary_.*count += more.*count;
        if (more.first_time) {
            summary_.first_time = std::min(*more.first_time, summary_.first_time.value_or(WallTime::max()));
            summary_.last_time = std::max(more.last_time, summary_.last_time);
        }
        for (const auto& [address, part] : block.tables) {
            Summary::Table& table = tables_[{part.table->schema, part.table->name}];
            table.rows += part.rows;
            table.row_bytes += part.row_bytes;
            summary_.rows += part.rows;
        }
        for (const TransactionPart& part : block.transactions)
            add(part);
    }

    /// A transaction needs more than this to be among the largest.
    std::uint64_t bytes_to_beat() const {
        return summary_.largest.size() < Summary::largest_listed ? 0 : summary_.largest.back().bytes;
    }

    Summary finish() {
        for (auto& [name, table] : tables_) {
            table.name = name;
            summary_.tables.push_back(std::move(table));
        }
        std::ranges::stable_sort(summary_.tables, std::greater(),
                                 [](const auto& table) { return table.rows.total(); });
        return std::move(summary_);
    }

private:
    void add(const TransactionPart& part) {
        if (part.continues) {
            open_.bytes += part.figures.bytes;
            open_.rows += part.figures.rows;
            if (!open_.first_table)
                open_.first_table = part.figures.first_table;
        } else {
            open_ = part.figures;
        }
        if (!part.ends || open_.bytes <= bytes_to_beat())
            return;
        auto& largest = summary_.largest;
        largest.insert(std::ranges::upper_bound(largest, open_.bytes, std::greater(), &Summary::Large::bytes),
                       open_);
        largest.resize(std::min(largest.size(), Summary::largest_listed));
    }

    Summary summary_;
    std::map<TableName, Summary::Table> tables_;
    Summary::Large open_;
};

class CountingLane : public Lane {
public:
    /// `filtered` is null without a filter.
    CountingLane(SummaryBuilder& builder, const Filter& filter, FilteredSource* filtered)
        : builder_(builder), filtered_(filtered), matcher_(filter) {}

    void start_block(const Block& block, const binlog::Decoder::State& state) override {
        state_ = &state;
        continues_ = inside_ = state.boundaries.inside();
        if (block.position == LogFile::first_position && !block.bytes.empty() && !filtered_)
            tally_.totals.bytes += binlog::file_magic.size();
    }

    void on_begin(const binlog::Transaction& transaction) override {
        inside_ = true;
        Summary& totals = tally_.totals;
        totals.first_time = std::min(transaction.time, totals.first_time.value_or(WallTime::max()));
        totals.last_time = std::max(transaction.time, totals.last_time.value_or(WallTime::min()));
        if (filtered_)
            matcher_.begin(filtered_->take_facts(transaction));
    }

    void on_event(const binlog::Event& event) override {
        using enum binlog::EventType;
        const auto type = event.type();
        if (!event.inside_payload && (inside_ || !filtered_)) {
            ++tally_.totals.events;
            tally_.totals.bytes += event.bytes.size();
            bytes_ += inside_ ? event.bytes.size() : 0;
        }
        if (type == Incident)
            ++tally_.totals.incidents;
        else if (!is_known(type))
            ++tally_.totals.unknown_events;
        else if (filtered_ && (type == RowsQuery || type == AnnotateRows))
            matcher_.set_rows_query(binlog::parse_rows_query(event));
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        const auto verdict = filtered_ ? matcher_.judge(event) : Verdict::Yes;
        if (verdict == Verdict::Yes)
            return count(event, count_rows(event), event.rows.size());
        if (verdict == Verdict::No)
            return;
        reader_.start(event);
        while (const binlog::Row* row = reader_.next()) {
            if (matcher_.matches(event, *row))
                count(event, 1, row->stored.size());
        }
    }

    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override {
        if (filtered_ && !matcher_.matches(statement.query))
            return;
        tally_.totals.statements += statement.query.kind == binlog::QueryKind::Statement ? 1 : 0;
        tally_.totals.ddl += statement.query.kind == binlog::QueryKind::Ddl ? 1 : 0;
    }

    void on_end(const binlog::Transaction&, binlog::Outcome outcome, std::uint64_t) override {
        const bool whole = outcome != binlog::Outcome::Abandoned;
        tally_.totals.transactions += whole ? 1 : 0;
        close_part(whole, whole && (continues_ || bytes_ > bytes_to_beat_));
    }

    void deliver(bool) override {
        close_part(false, inside_);
        builder_.add(tally_);
        bytes_to_beat_ = builder_.bytes_to_beat();
        tally_ = {};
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
        rows_ += rows;
        if (!first_table_)
            first_table_ = latest_;
    }

    void close_part(bool ends, bool keep) {
        if (keep)
            tally_.transactions.push_back(
                {{state_->transaction, bytes_, rows_, first_table_ ? first_table_->table : nullptr},
                 continues_,
                 ends});
        inside_ = continues_ = false;
        bytes_ = rows_ = 0;
        first_table_ = nullptr;
    }

    SummaryBuilder& builder_;
    FilteredSource* filtered_;
    ChangeMatcher matcher_;
    binlog::RowReader reader_;
    const binlog::Decoder::State* state_ = nullptr;
    BlockTally tally_;
    TablePart* latest_ = nullptr;
    std::uint64_t bytes_to_beat_ = 0;

    // Of the open transaction, in this block.
    bool inside_ = false, continues_ = false;
    std::uint64_t bytes_ = 0, rows_ = 0;
    const TablePart* first_table_ = nullptr;
};

} // namespace

Summary summarize(EventSource& source, binlog::DefinitionSource* definitions, const Selection& selection,
                  const std::stop_token& stop) {
    const Filter& filter = selection.filter;
    std::optional<FilteredSource> filtered;
    if (!filter.empty())
        filtered.emplace(source, definitions, filter, FilteredSource::Facts::Keep);
    SummaryBuilder builder;
    std::list<CountingLane> counting;
    std::vector<Lane*> lanes;
    while (lanes.size() < (filtered ? 1 : useful_lane_count()))
        lanes.push_back(&counting.emplace_back(builder, selection.whole_transactions ? Filter() : filter,
                                               filtered ? &*filtered : nullptr));

    std::optional<binlog::Transaction> unfinished;
    std::exception_ptr fault;
    try {
        unfinished = decode_in_lanes(filtered ? *filtered : source, definitions, lanes, stop);
    } catch (const Error&) {
        fault = std::current_exception();
    }
    Summary summary = builder.finish();
    summary.unfinished = std::move(unfinished);
    summary.fault = fault;
    return summary;
}

} // namespace relaylens::capture
