#include "models/log/filter/filter.h"

namespace relaylens::log {

void ChangeSearch::set_totals(std::uint64_t rows, std::uint64_t size) {
    rows_ = rows;
    size_ = size;
}

void ChangeSearch::on_begin(const binlog::Transaction& transaction) {
    auto facts = facts_of(transaction);
    facts.rows = rows_;
    facts.size = size_;
    matcher_.begin(std::move(facts));
    found_ = false;
}

void ChangeSearch::on_event(const binlog::Event& event) {
    if (event.type() == binlog::EventType::RowsQuery || event.type() == binlog::EventType::AnnotateRows)
        matcher_.set_rows_query(binlog::parse_rows_query(event));
}

void ChangeSearch::on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) {
    if (found_)
        return;
    const auto for_all = matcher_.judge(event);
    found_ = for_all == Verdict::Yes;
    if (for_all != Verdict::Unknown)
        return;
    reader_.start(event);
    for (const auto* row = reader_.next(); row && !found_; row = reader_.next())
        found_ = matcher_.matches(event, *row);
}

void ChangeSearch::on_statement(const binlog::Transaction&, const binlog::Statement& statement) {
    found_ = found_ || matcher_.matches(statement.query);
}

} // namespace relaylens::log
