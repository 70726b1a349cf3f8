#pragma once

#include "models/log/index/transaction_index.h"

namespace relaylens::log {

/// From `from` up to, and without, `to`.
struct TimeRange {
    WallTime from, to;

    bool contains(WallTime time) const { return from <= time && time < to; }
    bool operator==(const TimeRange&) const = default;
};

/// Transactions over time, in bins of equal width. The bins widen as the time spanned grows, and keep to
/// round times.
class Timeline {
public:
    static constexpr std::int64_t max_bins = 1024;

    struct Bin {
        std::uint64_t transactions = 0, rows = 0, bytes = 0;
        bool has_large = false;

        void add(const Bin& other);
    };

    void add(WallTime time, const Bin& more);
    void add(const TransactionRecord& record) {
        add(record.time, {1, record.rows(), record.size, record.large()});
    }
    /// Forgets the bins that end before `time`.
    void forget_before(WallTime time);
    /// The same with at most `count` bins, none narrower than `narrowest` or than the log tells times apart.
    Timeline coarsened(std::size_t count, Duration narrowest = {}) const;

    const std::vector<Bin>& bins() const { return bins_; }
    TimeRange range_of(std::size_t bin) const;

private:
    std::int64_t number_of(WallTime time) const;
    void make_room_for(WallTime time);
    void widen();

    Duration width_ = std::chrono::milliseconds(5);
    std::int64_t first_ = 0; ///< Counted in widths since 1970.
    std::vector<Bin> bins_;
    bool whole_seconds_ = true;
    /// Nearly every transaction falls into the same bin as the one before it.
    TimeRange latest_range_;
    std::size_t latest_bin_ = 0;
};

} // namespace relaylens::log
