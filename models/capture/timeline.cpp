#include "models/capture/timeline.h"

#include <algorithm>

namespace relaylens::capture {

void Timeline::Bin::add(const Bin& other) {
    transactions += other.transactions;
    rows += other.rows;
    bytes += other.bytes;
    has_large = has_large || other.has_large;
}

void Timeline::add(const TransactionRecord& record) {
    if (!latest_range_.contains(record.time)) {
        make_room_for(record.time);
        latest_bin_ = number_of(record.time) - first_;
        latest_range_ = range_of(latest_bin_);
    }
    bins_[latest_bin_].add({1, record.rows(), record.size, record.large()});
}

void Timeline::forget_before(WallTime time) {
    const std::int64_t count = std::clamp<std::int64_t>(number_of(time) - first_, 0, std::ssize(bins_));
    bins_.erase(bins_.begin(), bins_.begin() + count);
    first_ += count;
    latest_range_ = {};
}

Timeline Timeline::coarsened(std::size_t count) const {
    Timeline coarse = *this;
    while (coarse.bins_.size() > std::max<std::size_t>(count, 2))
        coarse.double_width();
    return coarse;
}

TimeRange Timeline::range_of(std::size_t bin) const {
    const WallTime from((first_ + static_cast<std::int64_t>(bin)) * width_);
    return {from, from + width_};
}

std::int64_t Timeline::number_of(WallTime time) const {
    return time.time_since_epoch() / width_;
}

void Timeline::make_room_for(WallTime time) {
    if (bins_.empty())
        first_ = number_of(time);
    while (std::max(number_of(time) + 1, first_ + std::ssize(bins_)) - std::min(number_of(time), first_) >
           max_bins)
        double_width();
    const std::int64_t number = number_of(time);
    if (number < first_) {
        bins_.insert(bins_.begin(), first_ - number, {});
        first_ = number;
    }
    bins_.resize(std::max(std::ssize(bins_), number - first_ + 1));
}

void Timeline::double_width() {
    const std::size_t odd_start = first_ % 2;
    std::vector<Bin> wider((odd_start + bins_.size() + 1) / 2);
    for (std::size_t i = 0; i < bins_.size(); ++i)
        wider[(odd_start + i) / 2].add(bins_[i]);
    bins_ = std::move(wider);
    first_ /= 2;
    width_ *= 2;
    latest_range_ = {};
}

} // namespace relaylens::capture
