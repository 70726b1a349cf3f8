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
        progress.lines = index_->bounds();
        progress.searched_to = progress.lines.end;
    }
    return progress;
}

Timeline Listing::timeline() const {
    const std::scoped_lock lock(mutex_);
    return timeline_;
}

std::optional<TransactionNumber> Listing::serial_at(Line line) const {
    if (lists_all())
        return line;
    const std::scoped_lock lock(mutex_);
    if (line < progress_.lines.first || line >= progress_.lines.end)
        return std::nullopt;
    return serials_[line - progress_.lines.first];
}

std::optional<IndexedTransaction> Listing::at(Line line) const {
    return serial_at(line).and_then([&](TransactionNumber serial) { return index_->find(serial); });
}

std::optional<Listing::Line> Listing::line_of(TransactionNumber serial) const {
    if (lists_all())
        return serial;
    const std::scoped_lock lock(mutex_);
    const auto found =
        in_log_order() ? std::ranges::lower_bound(serials_, serial) : std::ranges::find(serials_, serial);
    if (found == serials_.end() || *found != serial)
        return std::nullopt;
    return progress_.lines.first + (found - serials_.begin());
}

std::vector<TransactionNumber>
Listing::serials_in(std::span<const TransactionIndex::Bounds> ranges_of_lines) const {
    std::vector<TransactionNumber> serials;
    const TransactionNumber oldest = index_->bounds().first;
    for (const TransactionIndex::Bounds& lines : ranges_of_lines) {
        for (Line line = lines.first; line < lines.end; ++line) {
            const std::optional<TransactionNumber> serial = serial_at(line);
            if (!serial || *serial < oldest)
                throw DroppedFromCapture();
            serials.push_back(*serial);
        }
    }
    return serials;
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
            serials_.push_back(run.first + i);
        progress_.lines.end += offsets.size();
    }
    if (in_log_order())
        forget_dropped();
    timeline_ = found_;
}

void Listing::forget_dropped() {
    const TransactionIndex::Run oldest = index_->run_from(0);
    if (oldest.first == 0 || oldest.records.empty())
        return;
    const auto first_kept = std::ranges::lower_bound(serials_, oldest.first);
    progress_.lines.first += first_kept - serials_.begin();
    serials_.erase(serials_.begin(), first_kept);
    found_.forget_before(oldest.records.front().time);
}

void Listing::sort() {
    std::ranges::sort(unsorted_);
    for (std::uint64_t& entry : unsorted_)
        entry = sort_base_ + static_cast<std::uint32_t>(entry);
    const std::scoped_lock lock(mutex_);
    serials_ = std::move(unsorted_);
    progress_.lines.end = serials_.size();
    progress_.sorting = false;
}

} // namespace relaylens::log
