#pragma once

#include "models/log/cache/log_copy.h"
#include "models/log/files/log_file.h"
#include "models/log/index/indexer.h"

#include <set>

namespace relaylens::log {

/// An index of some segments of one LogCopy, with the gaps between them.
class SegmentIndex {
public:
    using Paths = std::set<std::filesystem::path>;

    /// `damaged` is that of the index which this one replaces.
    SegmentIndex(LogCopy copy, const Indexer::Warn& warn, Paths damaged = {});

    const LogCopy& copy() const { return copy_; }
    const std::shared_ptr<TransactionIndex>& index() const { return index_; }
    /// The segments that could not be read to their end. Each gets one more try, in a new index.
    const Paths& damaged() const { return damaged_; }

    /// Brings the index in line with `segments`. Returns false if only a new index can be: an index grows at
    /// its end and shrinks at its start. Throws Cancelled.
    bool follow(const std::vector<Segment>& segments, const std::stop_token& stop);
    /// Reads what has been added to the last segment. Throws Cancelled.
    void read_on(const std::stop_token& stop);

private:
    struct Entry {
        Segment segment;
        TransactionNumber first{};
    };

    void enter(const Segment& segment);
    void settle_last(const Segment& found);
    void give_up_on_last(const Error& damage);
    void mark_gaps();

    LogCopy copy_;
    Indexer::Warn warn_;
    std::shared_ptr<TransactionIndex> index_ = std::make_shared<TransactionIndex>();
    Indexer indexer_;
    std::deque<Entry> entries_;
    /// Of the last entry; empty if no more can be read from it.
    std::optional<LogFile> file_;
    std::uint64_t offset_ = 0;
    Paths damaged_;
    bool outdated_ = false;
    Block block_;
};

} // namespace relaylens::log
