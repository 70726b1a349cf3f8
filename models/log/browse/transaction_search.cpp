#include "models/log/browse/transaction_search.h"

#include <future>

namespace relaylens::log {
namespace {

/// Notes the verdict on each transaction that it is shown.
class VerdictRecorder : public ChangeSearch {
public:
    struct Case {
        const TransactionRecord* record;
        Verdict* verdict;
    };

    VerdictRecorder(const Filter& filter, const IndexedSource& source, std::span<const Case> cases)
        : ChangeSearch(filter), source_(source), cases_(cases) {}

    void on_begin(const binlog::Transaction& transaction) override {
        close_case();
        const EventAddress address = source_.address_of(transaction.position);
        while (cases_.size() > 1 && cases_.front().record->address < address)
            cases_ = cases_.subspan(1);
        open_ = true;
        set_totals(cases_.front().record->rows(), cases_.front().record->size);
        ChangeSearch::on_begin(transaction);
    }

    /// A transaction that was cut short has no end of its own.
    void close_case() {
        if (std::exchange(open_, false))
            *cases_.front().verdict = found() ? Verdict::Yes : Verdict::No;
    }
    bool last_case_matches() const { return open_ && cases_.size() == 1 && found(); }

private:
    const IndexedSource& source_;
    std::span<const Case> cases_;
    bool open_ = false;
};

class IndexFilter {
public:
    IndexFilter(Filter filter, std::shared_ptr<const TransactionIndex> index,
                std::shared_ptr<binlog::DefinitionSource> definitions)
        : filter_(std::move(filter)), index_(std::move(index)),
          definitions_(filter_.needs_values() ? std::move(definitions) : nullptr) {}

    void operator()(const TransactionIndex::Run& run, std::vector<std::uint32_t>& offsets,
                    const std::stop_token& stop) {
        std::vector<Verdict> verdicts(run.records.size());
        std::vector<VerdictRecorder::Case> doubtful;
        for (const std::uint32_t i : offsets) {
            verdicts[i] = judge(run.records[i]);
            if (verdicts[i] == Verdict::Unknown)
                doubtful.push_back({&run.records[i], &verdicts[i]});
        }
        examine_side_by_side(doubtful, stop);
        std::erase_if(offsets, [&](std::uint32_t i) { return verdicts[i] != Verdict::Yes; });
    }

private:
    /// What follows from a shape alone.
    struct Judged {
        std::uint32_t number = 0;
        std::shared_ptr<const Shape> shape;
        Verdict verdict = Verdict::Unknown;
    };

    Verdict judge_changes(const Shape& shape, TransactionFacts facts) const {
        if (shape.changes.empty() && (shape.traits & (trait::ddl | trait::statement)) == 0)
            return filter_.judge(facts);
        Verdict verdict = Verdict::No;
        const auto consider = [&](ChangeType type, const sql::TableName* table) {
            facts.types = {&type, 1};
            facts.tables = {table, table ? 1U : 0U};
            verdict = verdict == Verdict::Yes ? verdict : std::max(verdict, filter_.judge(facts));
        };
        for (const Shape::Change& change : shape.changes)
            consider(static_cast<ChangeType>(change.action), change.table.get());
        if (shape.traits & trait::ddl)
            consider(ChangeType::Ddl, nullptr);
        if (shape.traits & trait::statement)
            consider(ChangeType::Statement, nullptr);
        return verdict;
    }

    Verdict judge(const TransactionRecord& record) {
        Judged& judged = judged_[record.shape % shapes_remembered];
        if (!judged.shape || judged.number != record.shape) {
            judged.number = record.shape;
            judged.shape = index_->shape(record.shape);
            judged.verdict = judge_changes(*judged.shape, {.server_id = judged.shape->server_id});
        }
        if (judged.verdict != Verdict::Unknown)
            return judged.verdict;
        facts_.time = record.time;
        facts_.server_id = judged.shape->server_id;
        facts_.rows = record.rows();
        facts_.size = record.size;
        // Putting the GTID together takes longer than most tests do.
        if (const Verdict verdict = filter_.judge(facts_); verdict != Verdict::Unknown)
            return verdict;
        TransactionFacts facts = facts_;
        facts.id = judged.shape->id_with(record.gtid_number);
        return judge_changes(*judged.shape, facts);
    }

    void examine_side_by_side(std::span<const VerdictRecorder::Case> cases,
                              const std::stop_token& stop) const {
        constexpr std::size_t min_worth_a_thread = 256;
        const std::size_t threads = std::max(std::thread::hardware_concurrency(), 1U);
        const std::size_t share = std::max(cases.size() / threads + 1, min_worth_a_thread);
        std::vector<std::future<void>> others;
        for (; cases.size() > share; cases = cases.subspan(share))
            others.push_back(
                std::async(std::launch::async, [=, this] { examine(cases.first(share), stop); }));
        examine(cases, stop);
        for (std::future<void>& other : others)
            other.get();
    }

    void examine(std::span<const VerdictRecorder::Case> cases, const std::stop_token& stop) const {
        while (!cases.empty()) {
            try {
                return read_cases(cases, stop);
            } catch (const Error&) {
                // The oldest may have left the capture meanwhile.
                const std::size_t before = cases.size();
                while (!cases.empty() && index_->has_dropped(cases.front().record->address))
                    cases = cases.subspan(1);
                if (cases.size() == before)
                    throw;
            }
        }
    }

    void read_cases(std::span<const VerdictRecorder::Case> cases, const std::stop_token& stop) const {
        IndexedSource source(*index_);
        for (const VerdictRecorder::Case& each : cases)
            source.add(*each.record);
        binlog::Decoder decoder(definitions_.get());
        VerdictRecorder recorder(filter_, source, cases);
        source.decode(decoder, recorder, stop, [&] { return recorder.last_case_matches(); });
        recorder.close_case();
    }

    Filter filter_;
    std::shared_ptr<const TransactionIndex> index_;
    std::shared_ptr<binlog::DefinitionSource> definitions_;
    static constexpr std::size_t shapes_remembered = 1 << 15;
    std::vector<Judged> judged_{shapes_remembered};
    TransactionFacts facts_;
};

/// Reads one transaction until a subclass has set `match`.
class PlaceFinder : public binlog::Visitor {
public:
    explicit PlaceFinder(const TransactionSource& source) : events_(*source.index) {
        events_.add(source.transaction.record);
    }

    std::optional<ChangePlace> find(binlog::DefinitionSource* definitions, const std::stop_token& stop) {
        binlog::Decoder decoder(definitions);
        events_.decode(decoder, *this, stop, [&] { return match.has_value(); });
        return match;
    }
    void on_event(const binlog::Event& event) override {
        place = {events_.address_of(event), event.inside_payload ? place.inner + 1 : 0};
    }

    EventPlace place;
    std::optional<ChangePlace> match;

private:
    IndexedSource events_;
};

class NumberFinder : public PlaceFinder {
public:
    NumberFinder(const TransactionSource& source, std::uint64_t number)
        : PlaceFinder(source), left_(number) {}

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        pass(binlog::count_rows(event));
    }
    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override {
        if (statement.query.kind >= binlog::QueryKind::Ddl)
            pass(1);
    }

private:
    void pass(std::uint64_t changes) {
        if (left_ >= changes)
            left_ -= changes;
        else if (!match)
            match = {place, left_};
    }

    std::uint64_t left_;
};

class MatchFinder : public PlaceFinder {
public:
    MatchFinder(const TransactionSource& source, const Filter& filter)
        : PlaceFinder(source), matcher_(filter), record_(source.transaction.record) {}

    void on_begin(const binlog::Transaction& transaction) override {
        TransactionFacts facts = facts_of(transaction);
        facts.rows = record_.rows();
        facts.size = record_.size;
        matcher_.begin(std::move(facts));
    }
    void on_event(const binlog::Event& event) override {
        PlaceFinder::on_event(event);
        if (event.type() == binlog::EventType::RowsQuery || event.type() == binlog::EventType::AnnotateRows)
            matcher_.set_rows_query(binlog::parse_rows_query(event));
    }
    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        if (match || matcher_.judge(event) == Verdict::No)
            return;
        reader_.start(event);
        for (std::uint64_t number = 0; const binlog::Row* row = reader_.next(); ++number) {
            if (matcher_.matches(event, *row)) {
                match = {place, number};
                return;
            }
        }
    }
    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override {
        if (!match && matcher_.matches(statement.query))
            match = {place};
    }

private:
    ChangeMatcher matcher_;
    const TransactionRecord& record_;
    binlog::RowReader reader_;
};

} // namespace

TransactionFilter transaction_filter_for(const Filter& filter, std::shared_ptr<const TransactionIndex> index,
                                         std::shared_ptr<binlog::DefinitionSource> definitions) {
    return filter.empty() ? TransactionFilter()
                          : IndexFilter(filter, std::move(index), std::move(definitions));
}

std::optional<ChangePlace> first_match(const TransactionSource& source, const Filter& filter,
                                       const std::stop_token& stop) {
    return MatchFinder(source, filter).find(filter.needs_values() ? source.definitions.get() : nullptr, stop);
}

std::optional<ChangePlace> numbered_change(const TransactionSource& source, std::uint64_t number,
                                           const std::stop_token& stop) {
    return NumberFinder(source, number).find(source.definitions.get(), stop);
}

} // namespace relaylens::log
