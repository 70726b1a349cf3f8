#pragma once

#include "models/log/browse/listing.h"
#include "models/log/browse/workload_summary.h"

namespace relaylens::log {

/// Of the transactions that a ListQuery lists, as far as they have been read.
struct ListingSummary {
    static constexpr std::size_t max_listed = 100;

    WorkloadSummary summary;
    TransactionNumber read_to{};
};

/// Sums up the transactions that a query lists, a part at a time, for one thread at a time.
class ListingSummarizer {
public:
    /// `definitions` may be null.
    ListingSummarizer(std::shared_ptr<const TransactionIndex> index, ListQuery query,
                      std::shared_ptr<binlog::DefinitionSource> definitions);

    /// Reads on for about `time`, or to the end of the index. Returns all that is known by then.
    ListingSummary advance(Duration time, const std::stop_token& stop);

private:
    std::shared_ptr<const TransactionIndex> index_;
    ListQuery query_;
    std::shared_ptr<binlog::DefinitionSource> definitions_;
    WorkloadSummarizer summarizer_;
    TransactionNumber read_to_{};
};

} // namespace relaylens::log
