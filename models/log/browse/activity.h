#pragma once

#include "models/log/browse/listing.h"
#include "models/log/browse/summary.h"

namespace relaylens::log {

struct Activity {
    static constexpr std::size_t max_listed = 100;

    Summary summary;
    TransactionNumber read_to = 0;
};

/// Sums up the transactions that a query lists, a part at a time, for one thread at a time.
class ActivityCounter {
public:
    /// `definitions` may be null.
    ActivityCounter(std::shared_ptr<const TransactionIndex> index, ListQuery query,
                    std::shared_ptr<binlog::DefinitionSource> definitions);

    /// Reads on for about `time`, or to the end of the index. Returns all that is known by then.
    Activity advance(Duration time, const std::stop_token& stop);

private:
    std::shared_ptr<const TransactionIndex> index_;
    ListQuery query_;
    std::shared_ptr<binlog::DefinitionSource> definitions_;
    SummaryCounter counter_;
    TransactionNumber read_to_ = 0;
};

} // namespace relaylens::log
