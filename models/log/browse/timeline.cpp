#include "models/log/browse/timeline.h"

#include <algorithm>
#include <array>

namespace relaylens::log {
namespace {

/// Each width is a multiple of the one before it.
Duration next_width(Duration width) {
    using namespace std::chrono_literals;
    constexpr auto widths = std::to_array<Duration>(
        {25ms, 125ms, 250ms, 500ms, 1s, 5s, 15s, 30s, 1min, 5min, 15min, 30min, 1h, 3h, 6h, 12h});
    const auto* next = std::ranges::upper_bound(widths, width);
    return next == widths.end() ? 2 * width : *next;
}

} // namespace

void Timeline::Bin::add(const Bin& other) {
    transactions += other.transactions;
    rows += other.rows;
    bytes += other.bytes;
    has_large = has_large || other.has_large;
}

void Timeline::add(WallTime time, const Bin& more) {
    if (!latest_range_.contains(time)) {
        make_room_for(time);
        latest_bin_ = number_of(time) - first_;
        latest_range_ = range_of(latest_bin_);
    }
    bins_[latest_bin_].add(more);
    whole_seconds_ = whole_seconds_ && time == std::chrono::floor<std::chrono::seconds>(time);
}

void Timeline::forget_before(WallTime time) {
    const std::int64_t count = std::clamp<std::int64_t>(number_of(time) - first_, 0, std::ssize(bins_));
    bins_.erase(bins_.begin(), bins_.begin() + count);
    first_ += count;
    latest_range_ = {};
}

Timeline Timeline::coarsened(std::size_t count, Duration narrowest) const {
    if (whole_seconds_)
        narrowest = std::max<Duration>(narrowest, std::chrono::seconds(1));
    Timeline coarse = *this;
    while (coarse.bins_.size() > std::max<std::size_t>(count, 2) || coarse.width_ < narrowest)
        coarse.widen();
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
        widen();
    const std::int64_t number = number_of(time);
    if (number < first_) {
        bins_.insert(bins_.begin(), first_ - number, {});
        first_ = number;
    }
    bins_.resize(std::max(std::ssize(bins_), number - first_ + 1));
}

void Timeline::widen() {
    const std::int64_t factor = next_width(width_) / width_;
    const std::size_t skipped = first_ % factor;
    std::vector<Bin> wider((skipped + bins_.size() + factor - 1) / factor);
    for (std::size_t i = 0; i < bins_.size(); ++i)
        wider[(skipped + i) / factor].add(bins_[i]);
    bins_ = std::move(wider);
    first_ /= factor;
    width_ *= factor;
    latest_range_ = {};
}

} // namespace relaylens::log
