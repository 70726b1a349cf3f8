#include "models/log/browse/workload_summary.h"

#include "models/log/browse/outline.h"
#include "models/log/browse/summary_builder.h"
#include "models/log/files/log_file.h"
#include "models/log/filter/filtered_source.h"
#include "models/log/pipeline/block_pipeline.h"
#include "models/sql/credentials.h"
#include "models/sql/statement_tables.h"
#include "models/sql/unsafe_statement.h"

#include <algorithm>
#include <list>

namespace relaylens::log {
namespace {

class CountingWorker : public DecodeWorker {
public:
    /// `filtered` is null without a filter. With `whole_log`, what lies between transactions counts too.
    CountingWorker(SummaryBuilder& builder, const Filter& filter, FilteredSource* filtered, bool whole_log)
        : builder_(builder), filtered_(filtered), whole_log_(whole_log), matcher_(filter),
          thresholds_(builder.thresholds()) {}

    void start_block(const Block& block, const binlog::Decoder::State& state) override {
        state_ = &state;
        inside_ = state.boundaries.inside();
        open_ = {.continues = true};
        if (block.position == LogFile::first_position && !block.bytes.empty() && whole_log_)
            counts_.bytes += binlog::file_magic.size();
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
            ++counts_.events;
            counts_.bytes += event.bytes.size();
            open_.bytes += event.bytes.size();
        }
        if (type == Incident)
            ++counts_.incidents;
        else if (!is_known(type))
            ++counts_.unknown_events;
        else if (filtered_ && (type == RowsQuery || type == AnnotateRows))
            matcher_.set_rows_query(binlog::parse_rows_query(event));
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        const auto verdict = filtered_ ? matcher_.judge(event) : Verdict::Yes;
        const bool has_key = !event.table->primary_key.empty();
        if (verdict == Verdict::No) {
            open_.unselected_rows += count_rows(event);
        } else if (verdict == Verdict::Yes && !has_key) {
            note_counted(counts_.rows.add(event));
        } else {
            reader_.start(event);
            while (const binlog::Row* row = reader_.next()) {
                if (verdict != Verdict::Yes && !matcher_.matches(event, *row)) {
                    ++open_.unselected_rows;
                    continue;
                }
                counts_.rows.add(event, *row);
                note_counted(1);
                if (has_key)
                    counts_.keys.add(*event.shared_table, *row);
            }
        }
    }

    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override {
        open_.clock.see(statement);
        const binlog::Query& query = statement.query;
        const bool ddl = query.kind == binlog::QueryKind::Ddl;
        if ((!ddl && query.kind != binlog::QueryKind::Statement) || (filtered_ && !matcher_.matches(query)))
            return;
        const binlog::SqlText sql(query);
        ++(ddl ? counts_.ddl : counts_.statements);
        (ddl ? open_.has_ddl : open_.has_statement) = true;
        if (!ddl) {
            for (const sql::TableName& table : sql::tables_changed_by(sql))
                ++counts_.statements_by_table[table];
        }
        std::vector<std::string_view> reasons = sql::unsafe_reasons(sql);
        if (ddl || !reasons.empty())
            counts_.ddl_and_unsafe.push_back(
                {counts_.parts.size(),
                 ddl,
                 {transaction, {}, sql::without_credentials(one_line(sql.view())), std::move(reasons)}});
    }

    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) override {
        open_.ends = outcome != binlog::Outcome::Abandoned;
        close_part(open_.continues || open_.bytes > thresholds_.bytes ||
                   open_.clock.seconds(transaction) > thresholds_.seconds);
    }

    void deliver(bool) override {
        if (inside_)
            close_part(true);
        builder_.add(counts_);
        thresholds_ = builder_.thresholds();
        counts_.clear();
    }

private:
    void note_counted(std::uint64_t rows) {
        open_.rows += rows;
        if (!open_.first_table)
            open_.first_table = counts_.rows.latest();
    }

    void close_part(bool may_rank) {
        open_.may_rank = may_rank;
        counts_.parts.push_back(open_);
        if (may_rank)
            counts_.candidates.push_back(state_->transaction);
        inside_ = false;
    }

    SummaryBuilder& builder_;
    FilteredSource* filtered_;
    bool whole_log_;
    ChangeMatcher matcher_;
    RankingThresholds thresholds_;
    binlog::RowReader reader_;
    const binlog::Decoder::State* state_ = nullptr;
    BlockCounts counts_;
    bool inside_ = false;
    TransactionPart open_;
};

} // namespace

WorkloadSummarizer::WorkloadSummarizer(std::size_t max_listed, binlog::DefinitionSource* definitions)
    : builder_(std::make_unique<SummaryBuilder>(max_listed)), definitions_(definitions) {}

WorkloadSummarizer::~WorkloadSummarizer() = default;

void WorkloadSummarizer::count(EventSource& source, const Selection& selection, const std::stop_token& stop) {
    if (selection.filter.empty())
        return decode(source, {}, nullptr, true, stop);
    FilteredSource filtered(source, definitions_, selection.filter, FilteredSource::Facts::Keep);
    decode(filtered, selection.whole_transactions ? Filter() : selection.filter, &filtered, false, stop);
}

void WorkloadSummarizer::count(EventSource& source, std::span<const TransactionNumber> numbers,
                               const std::stop_token& stop) {
    builder_->numbers = numbers;
    decode(source, {}, nullptr, false, stop);
    builder_->numbers = {};
}

/// A worker with a filter must see every transaction, so it is the only one.
void WorkloadSummarizer::decode(EventSource& source, const Filter& filter, FilteredSource* filtered,
                                bool whole_log, const std::stop_token& stop) {
    std::list<CountingWorker> counting;
    std::vector<DecodeWorker*> workers;
    while (workers.size() < (filtered ? 1 : useful_worker_count()))
        workers.push_back(&counting.emplace_back(*builder_, filter, filtered, whole_log));
    try {
        unfinished_ = decode_in_parallel(source, definitions_, workers, stop);
    } catch (const Error&) {
        fault_ = std::current_exception();
    }
}

WorkloadSummary WorkloadSummarizer::summary() const {
    WorkloadSummary summary = builder_->summary();
    summary.unfinished = unfinished_;
    summary.fault = fault_;
    return summary;
}

WorkloadSummary summarize(EventSource& source, binlog::DefinitionSource* definitions,
                          const Selection& selection, const std::stop_token& stop) {
    constexpr std::size_t max_listed = 10;
    WorkloadSummarizer summarizer(max_listed, definitions);
    summarizer.count(source, selection, stop);
    return summarizer.summary();
}

} // namespace relaylens::log
