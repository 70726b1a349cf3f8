#pragma once

#include "models/log/filter/block_spool.h"
#include "models/log/filter/filter.h"

#include <mutex>
#include <set>

namespace relaylens::log {

/// The transactions of a source that have a matching change, and all events between transactions. One that
/// is still in doubt is held back, on disk if it is large.
class FilteredSource : public EventSource, private binlog::Visitor {
public:
    enum class Facts { Forget, Keep };

    FilteredSource(EventSource& source, binlog::DefinitionSource* definitions, Filter filter, Facts facts);

    bool read(Block& block, const std::stop_token& stop) override;
    bool may_continue() const override { return source_.may_continue(); }

    /// With Facts::Keep, call it once for each transaction that was passed on, in order, from any thread.
    /// The facts include the totals if the filter needs them.
    TransactionFacts take_facts(const binlog::Transaction& transaction);

private:
    void on_begin(const binlog::Transaction& transaction) override;
    void on_event(const binlog::Event& event) override;
    void on_rows(const binlog::Transaction& transaction, const binlog::RowsEvent& event) override;
    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override;
    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t end) override;

    bool searching() const { return verdict_ == Verdict::Unknown && !filter_.needs_totals(); }
    bool held_transaction_matches();
    void keep();
    void settle();
    void finish();

    EventSource& source_;
    Filter filter_;
    Facts keeps_facts_;
    binlog::Decoder decoder_;
    /// For a second look, once the totals are known.
    binlog::Decoder second_decoder_;
    ChangeSearch search_;
    Block input_;
    BlockSpool output_;
    bool finished_ = false;
    std::exception_ptr failure_;

    // Of the open transaction.
    std::optional<TransactionFacts> facts_;
    Verdict verdict_ = Verdict::Yes;
    std::shared_ptr<const binlog::Format> format_;
    Block first_event_;
    Block last_format_event_; ///< A relay log can have one inside a transaction.
    std::string prepared_xa_id_;

    /// Those passed on, until they commit or roll back.
    std::set<std::string> open_xa_ids_;
    std::mutex kept_mutex_;
    std::deque<TransactionFacts> kept_facts_;
};

} // namespace relaylens::log
