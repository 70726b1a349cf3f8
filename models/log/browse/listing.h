#pragma once

#include "models/log/browse/timeline.h"

#include <functional>
#include <thread>

namespace relaylens::log {

/// Removes from `offsets`, which count from the start of `run` and rise, the transactions that are not
/// wanted. It may remember things, so each thread needs a copy of its own.
using TransactionFilter = std::function<void(
    const TransactionIndex::Run& run, std::vector<std::uint32_t>& offsets, const std::stop_token& stop)>;

enum class SortKey : std::uint8_t { LogOrder, Inserted, Updated, Deleted, Rows, Size, Duration };

struct ListQuery {
    std::optional<TimeRange> range;
    TransactionFilter transaction_filter; ///< May be empty.
    SortKey key = SortKey::LogOrder;
    bool descending = true; ///< Not for log order.

    /// As offsets from the start of `run`.
    std::vector<std::uint32_t> wanted_in(const TransactionIndex::Run& run, const std::stop_token& stop) const;
};

/// The transactions of an index that a query asks for, found on a thread of its own. In log order the
/// listing follows the index. A sorted one is empty until it is sorted, and then stays as it is.
class Listing {
public:
    struct Progress {
        LineRange lines;
        TransactionNumber searched_to{};
        bool sorting = false;
        /// Why the search has ended early.
        std::string problem;
    };

    Listing(std::shared_ptr<const TransactionIndex> index, ListQuery query);

    const std::shared_ptr<const TransactionIndex>& index() const { return index_; }
    const ListQuery& query() const { return query_; }
    bool in_log_order() const { return query_.key == SortKey::LogOrder; }
    bool lists_all() const { return !query_.range && !query_.transaction_filter && in_log_order(); }
    Progress progress() const;
    /// Of the transactions listed.
    Timeline timeline() const;

    /// Empty if it has been dropped.
    std::optional<IndexedTransaction> at(ListingLine line) const;
    std::optional<ListingLine> line_of(TransactionNumber number) const;
    /// Throws DroppedFromCapture.
    std::vector<TransactionNumber> numbers_in(std::span<const LineRange> ranges_of_lines) const;

private:
    std::optional<TransactionNumber> number_at(ListingLine line) const;
    void search(const std::stop_token& stop);
    void publish(const TransactionIndex::Run& run, const std::vector<std::uint32_t>& offsets);
    void forget_dropped();
    void sort();

    const std::shared_ptr<const TransactionIndex> index_;
    const ListQuery query_;
    const TransactionNumber sort_base_;
    /// The key in the upper half, and the distance from `sort_base_` in the lower.
    std::deque<std::uint64_t> unsorted_;
    /// The searching thread's own. Were the lock held while it is filled, a reader would hardly ever get it.
    Timeline found_;

    mutable std::mutex mutex_;
    Progress progress_;
    std::deque<TransactionNumber> numbers_;
    Timeline timeline_;

    std::jthread thread_;
};

} // namespace relaylens::log
