#include "models/log/browse/listing_summary.h"

#include "models/log/index/indexed_source.h"

namespace relaylens::log {

ListingSummarizer::ListingSummarizer(std::shared_ptr<const TransactionIndex> index, ListQuery query,
                                     std::shared_ptr<binlog::DefinitionSource> definitions)
    : index_(std::move(index)), query_(std::move(query)), definitions_(std::move(definitions)),
      summarizer_(ListingSummary::max_listed, definitions_.get()) {}

ListingSummary ListingSummarizer::advance(Duration time, const std::stop_token& stop) {
    // Enough to make starting the workers worth while.
    constexpr std::uint64_t bytes_at_once = 16 << 20;
    const auto deadline = std::chrono::steady_clock::now() + time;
    for (bool more = true; more;) {
        IndexedSource events(*index_);
        std::vector<TransactionNumber> numbers;
        for (std::uint64_t bytes = 0; more && bytes < bytes_at_once;) {
            const TransactionIndex::Run run = index_->run_from(read_to_);
            for (const std::uint32_t i : query_.wanted_in(run, stop)) {
                events.add(run.records[i]);
                numbers.push_back(run.first + i);
                bytes += run.records[i].size;
            }
            read_to_ = run.end();
            more = !run.records.empty() && std::chrono::steady_clock::now() < deadline;
        }
        summarizer_.count(events, numbers, stop);
    }
    ListingSummary so_far{summarizer_.summary(), read_to_};
    if (so_far.summary.fault)
        std::rethrow_exception(so_far.summary.fault);
    return so_far;
}

} // namespace relaylens::log
