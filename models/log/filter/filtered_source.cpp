#include "models/log/filter/filtered_source.h"

namespace relaylens::log {
namespace {

void copy_into(Block& block, const std::string& file, const binlog::Event& event) {
    block.file = file;
    block.position = event.position;
    block.bytes.clear();
    block.bytes.append(event.bytes);
}

} // namespace

FilteredSource::FilteredSource(EventSource& source, binlog::DefinitionSource* definitions, Filter filter,
                               Facts facts)
    : source_(source), filter_(std::move(filter)), keeps_facts_(facts),
      decoder_(filter_.needs_totals() ? nullptr : definitions), second_decoder_(definitions),
      search_(filter_) {}

bool FilteredSource::read(Block& block, const std::stop_token& stop) {
    while (!output_.take_released(block)) {
        if (failure_)
            std::rethrow_exception(failure_);
        if (finished_)
            return false;
        try {
            finished_ = !source_.read(input_, stop);
            if (finished_)
                finish();
            else
                decoder_.decode(input_.run(), *this);
            input_.bytes.clear();
        } catch (const Error&) {
            failure_ = std::current_exception();
        }
    }
    return true;
}

TransactionFacts FilteredSource::take_facts(const binlog::Transaction& transaction) {
    if (!filter_.needs_totals())
        return facts_of(transaction);
    const std::scoped_lock lock(kept_mutex_);
    auto facts = std::move(kept_facts_.at(0));
    kept_facts_.pop_front();
    return facts;
}

void FilteredSource::on_begin(const binlog::Transaction& transaction) {
    facts_ = facts_of(transaction);
    // Even a No waits for the end: this may be what commits an XA transaction that was passed on.
    verdict_ = filter_.judge(*facts_);
    if (verdict_ == Verdict::Yes && filter_.needs_totals())
        verdict_ = Verdict::Unknown;
    facts_->rows = facts_->size = 0;
    format_ = decoder_.state().format;
    first_event_.bytes.clear();
    last_format_event_.bytes.clear();
    prepared_xa_id_.clear();
    search_.on_begin(transaction);
}

void FilteredSource::on_event(const binlog::Event& event) {
    if (searching())
        search_.on_event(event);
    if (event.inside_payload)
        return;
    // It stands for changes that are missing, and any of them might have matched.
    const bool incident = event.type() == binlog::EventType::Incident;
    if (incident && facts_ && verdict_ != Verdict::Yes) {
        verdict_ = Verdict::No;
        output_.drop_held();
    }
    const bool passes = !facts_ || verdict_ == Verdict::Yes || incident;
    if (passes || verdict_ == Verdict::Unknown || !open_xa_ids_.empty())
        output_.hold(input_.file, event.position, event.bytes);
    if (passes)
        output_.release();
    if (!facts_)
        return;
    *facts_->size += event.bytes.size();
    if (first_event_.bytes.empty())
        copy_into(first_event_, input_.file, event);
    if (event.type() == binlog::EventType::FormatDescription)
        copy_into(last_format_event_, input_.file, event);
}

void FilteredSource::on_rows(const binlog::Transaction& transaction, const binlog::RowsEvent& event) {
    if (searching())
        search_.on_rows(transaction, event);
    else if (verdict_ == Verdict::Unknown)
        *facts_->rows += binlog::count_rows(event);
    if (searching() && search_.found())
        keep();
}

void FilteredSource::on_statement(const binlog::Transaction& transaction,
                                  const binlog::Statement& statement) {
    using enum binlog::QueryKind;
    const auto& query = statement.query;
    if (query.kind == XaPrepare)
        prepared_xa_id_ = binlog::xa_id_in(query.sql);
    const bool ends_kept_xa = (query.kind == XaCommit || query.kind == XaRollback) &&
                              open_xa_ids_.erase(binlog::xa_id_in(query.sql)) != 0;
    if (searching())
        search_.on_statement(transaction, statement);
    if ((searching() && search_.found()) || (ends_kept_xa && verdict_ != Verdict::Yes))
        keep();
}

void FilteredSource::on_end(const binlog::Transaction&, binlog::Outcome outcome, std::uint64_t) {
    settle();
    if (verdict_ == Verdict::Yes && outcome == binlog::Outcome::Prepared)
        open_xa_ids_.insert(prepared_xa_id_);
    facts_.reset();
}

void FilteredSource::settle() {
    if (verdict_ == Verdict::Unknown && filter_.needs_totals() && held_transaction_matches())
        keep();
    if (verdict_ == Verdict::Yes)
        return;
    output_.drop_held();
    if (!last_format_event_.bytes.empty()) {
        output_.hold(last_format_event_.file, last_format_event_.position, last_format_event_.bytes.view());
        output_.release();
    }
}

bool FilteredSource::held_transaction_matches() {
    if (const auto verdict = filter_.judge(*facts_); verdict != Verdict::Unknown)
        return verdict == Verdict::Yes;
    search_.set_totals(*facts_->rows, *facts_->size);
    second_decoder_.set_state({.format = format_});
    output_.visit_held([&](const Block& block) { second_decoder_.decode(block.run(), search_); });
    return search_.found();
}

void FilteredSource::keep() {
    verdict_ = Verdict::Yes;
    output_.release();
    if (keeps_facts_ == Facts::Keep && filter_.needs_totals()) {
        const std::scoped_lock lock(kept_mutex_);
        kept_facts_.push_back(*facts_);
    }
}

void FilteredSource::finish() {
    if (!facts_)
        return;
    settle();
    // Whoever reads on must learn that the log ends inside a transaction, if that is a fault.
    if (verdict_ != Verdict::Yes && !source_.may_continue()) {
        output_.hold(first_event_.file, first_event_.position, first_event_.bytes.view());
        keep();
    }
}

} // namespace relaylens::log
