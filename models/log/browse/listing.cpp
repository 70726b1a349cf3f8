#include "models/log/browse/listing.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace relaylens::log {
namespace {

constexpr int half_word = 32;

std::uint32_t sort_key(const TransactionRecord& record, SortKey key) {
    // Sizes above 2 GB are told apart to the nearest 4 KB.
    constexpr std::uint64_t exact_sizes = std::uint64_t{1} << 31;
    switch (key) {
    case SortKey::Inserted: return record.inserted;
    case SortKey::Updated: return record.updated;
    case SortKey::Deleted: return record.deleted;
    case SortKey::Rows:
        return static_cast<std::uint32_t>(
            std::min<std::uint64_t>(record.rows(), std::numeric_limits<std::uint32_t>::max()));
    case SortKey::Duration: return record.seconds;
    default:
        return static_cast<std::uint32_t>(record.size < exact_sizes ? record.size
                                                                    : exact_sizes + (record.size >> 12));
    }
}

ListingLine line_among_all(TransactionNumber number) {
    return ListingLine{std::to_underlying(number)};
}

} // namespace

std::vector<std::uint32_t> ListQuery::wanted_in(const TransactionIndex::Run& run,
                                                const std::stop_token& stop) const {
    std::vector<std::uint32_t> offsets(run.records.size());
    std::iota(offsets.begin(), offsets.end(), 0);
    if (range)
        std::erase_if(offsets, [&](std::uint32_t i) { return !range->contains(run.records[i].time); });
    if (transaction_filter)
        transaction_filter(run, offsets, stop);
    return offsets;
}

Listing::Listing(std::shared_ptr<const TransactionIndex> index, ListQuery query)
    : index_(std::move(index)), query_(std::move(query)), sort_base_(index_->bounds().first),
      progress_{.sorting = !in_log_order()}, thread_([this](const std::stop_token& stop) {
          try {
              search(stop);
          } catch (const std::exception& error) {
              const std::scoped_lock lock(mutex_);
              progress_.sorting = false;
              progress_.problem = error.what();
          }
      }) {}

Listing::Progress Listing::progress() const {
    const std::scoped_lock lock(mutex_);
    Progress progress = progress_;
    if (lists_all()) {
        const TransactionRange all = index_->bounds();
        progress.lines = {line_among_all(all.first), line_among_all(all.end)};
        progress.searched_to = all.end;
    }
    return progress;
}

Timeline Listing::timeline() const {
    const std::scoped_lock lock(mutex_);
    return timeline_;
}

std::optional<TransactionNumber> Listing::number_at(ListingLine line) const {
    if (lists_all())
        return TransactionNumber{std::to_underlying(line)};
    const std::scoped_lock lock(mutex_);
    if (!progress_.lines.contains(line))
        return std::nullopt;
    return numbers_[line - progress_.lines.first];
}

std::optional<IndexedTransaction> Listing::at(ListingLine line) const {
    return number_at(line).and_then([&](TransactionNumber number) { return index_->find(number); });
}

std::optional<ListingLine> Listing::line_of(TransactionNumber number) const {
    if (lists_all())
        return line_among_all(number);
    const std::scoped_lock lock(mutex_);
    const auto found =
        in_log_order() ? std::ranges::lower_bound(numbers_, number) : std::ranges::find(numbers_, number);
    if (found == numbers_.end() || *found != number)
        return std::nullopt;
    return progress_.lines.first + (found - numbers_.begin());
}

std::vector<TransactionNumber> Listing::numbers_in(std::span<const LineRange> ranges_of_lines) const {
    std::vector<TransactionNumber> numbers;
    const TransactionNumber oldest = index_->bounds().first;
    for (const LineRange& lines : ranges_of_lines) {
        for (ListingLine line = lines.first; line < lines.end; ++line) {
            const std::optional<TransactionNumber> number = number_at(line);
            if (!number || *number < oldest)
                throw DroppedFromCapture();
            numbers.push_back(*number);
        }
    }
    return numbers;
}

void Listing::search(const std::stop_token& stop) {
    for (TransactionNumber next = sort_base_; !stop.stop_requested();) {
        const TransactionIndex::Run run = index_->run_from(next);
        if (!run.records.empty()) {
            publish(run, query_.wanted_in(run, stop));
            next = run.end();
        } else if (in_log_order()) {
            index_->wait_for(next, stop);
        } else {
            return sort();
        }
    }
}

void Listing::publish(const TransactionIndex::Run& run, const std::vector<std::uint32_t>& offsets) {
    for (const std::uint32_t i : offsets)
        found_.add(run.records[i]);
    if (!in_log_order()) {
        for (const std::uint32_t i : offsets) {
            const std::uint32_t key = sort_key(run.records[i], query_.key);
            unsorted_.push_back(std::uint64_t{query_.descending ? ~key : key} << half_word |
                                (run.first + i - sort_base_));
        }
    }
    const std::scoped_lock lock(mutex_);
    progress_.searched_to = run.end();
    if (in_log_order() && !lists_all()) {
        for (const std::uint32_t i : offsets)
            numbers_.push_back(run.first + i);
        progress_.lines.end += offsets.size();
    }
    if (in_log_order())
        forget_dropped();
    timeline_ = found_;
}

void Listing::forget_dropped() {
    const TransactionIndex::Run oldest = index_->run_from({});
    if (oldest.first == TransactionNumber{} || oldest.records.empty())
        return;
    const auto first_kept = std::ranges::lower_bound(numbers_, oldest.first);
    progress_.lines.first += first_kept - numbers_.begin();
    numbers_.erase(numbers_.begin(), first_kept);
    found_.forget_before(oldest.records.front().time);
}

void Listing::sort() {
    std::ranges::sort(unsorted_);
    std::deque<TransactionNumber> sorted;
    for (; !unsorted_.empty(); unsorted_.pop_front())
        sorted.push_back(sort_base_ + static_cast<std::uint32_t>(unsorted_.front()));
    const std::scoped_lock lock(mutex_);
    numbers_ = std::move(sorted);
    progress_.lines.end += numbers_.size();
    progress_.sorting = false;
}

} // namespace relaylens::log
