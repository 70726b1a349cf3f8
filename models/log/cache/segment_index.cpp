#include "models/log/cache/segment_index.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

/// An index keeps the shapes and table names of what it has dropped, so an endless stream needs a new one.
bool is_mostly_dropped(const TransactionRange& bounds) {
    return std::to_underlying(bounds.first) >= std::max<std::uint64_t>(100'000, 4 * bounds.size());
}

} // namespace

SegmentIndex::SegmentIndex(LogCopy copy, const Indexer::Warn& warn, Paths damaged)
    : copy_(std::move(copy)), warn_(warn), indexer_(*index_, warn), damaged_(std::move(damaged)) {}

bool SegmentIndex::follow(const std::vector<Segment>& segments, const std::stop_token& stop) {
    const auto is_there = [&](const Entry& entry) {
        return std::ranges::any_of(segments,
                                   [&](const Segment& one) { return one.is_same_file(entry.segment); });
    };
    while (!entries_.empty() && !is_there(entries_.front())) {
        index_->drop_file(entries_.front().segment.path);
        entries_.pop_front();
    }
    if (is_mostly_dropped(index_->bounds()))
        return false;
    if (entries_.empty())
        file_.reset();
    else if (std::exchange(outdated_, false))
        return false;

    auto entry = entries_.begin();
    std::vector<Segment> added;
    std::optional<Segment> last_found;
    for (const Segment& segment : segments) {
        const bool listed = entry != entries_.end() && entry->segment.is_same_file(segment);
        // A hole that is being filled is taken in when that is done.
        const bool filling = segment.in_use && &segment != &segments.back();
        if (listed && entry + 1 == entries_.end())
            last_found = segment;
        else if (listed ? !filling && segment.size != entry->segment.size
                        : !filling && entry != entries_.end())
            return false;
        else if (!listed && !filling)
            added.push_back(segment);
        entry += listed ? 1 : 0;
    }
    if (entry != entries_.end())
        return false;

    if (last_found) {
        read_on(stop);
        settle_last(*last_found);
    }
    for (const Segment& segment : added) {
        enter(segment);
        // Gaps are shown while a long index is being made, but not worked out for each of many tiny files.
        if (segment.size > block_size)
            mark_gaps();
        read_on(stop);
        settle_last(segment);
    }
    mark_gaps();
    return true;
}

void SegmentIndex::enter(const Segment& segment) {
    entries_.push_back({segment, index_->bounds().end});
    indexer_.start_afresh();
    offset_ = segment.head_size;
    try {
        file_.emplace(segment.path);
        file_->read(LogFile::first_position, block_, binlog::header_size);
        indexer_.add({segment.start.file, LogFile::first_position, block_.bytes.view()}, segment.path,
                     LogFile::first_position);
    } catch (const Error& damage) {
        give_up_on_last(damage);
    }
}

void SegmentIndex::read_on(const std::stop_token& stop) {
    try {
        while (file_ && file_->read(offset_, block_)) {
            if (stop.stop_requested())
                throw Cancelled();
            const Segment& segment = entries_.back().segment;
            indexer_.add({segment.start.file, segment.position_of(offset_), block_.bytes.view()},
                         segment.path, offset_);
            offset_ += block_.bytes.size();
        }
    } catch (const Error& damage) {
        give_up_on_last(damage);
    }
}

/// `found` is how the segment was before it was last read.
void SegmentIndex::settle_last(const Segment& found) {
    entries_.back().segment = found;
    const bool torn = offset_ < found.size || (offset_ == found.size && indexer_.unfinished());
    // A writer may have opened it again since.
    if (const auto now = read_segment(found.path);
        file_ && torn && !found.in_use && now && !now->in_use && now->size == found.size)
        give_up_on_last(Error("it ends within a transaction"));
}

void SegmentIndex::give_up_on_last(const Error& damage) {
    file_.reset();
    const auto before = read_segment(entries_.back().segment.path);
    if (!before)
        return; // It was dropped or erased.
    const bool repaired =
        copy_.repair(*before) && read_segment(before->path).value_or(Segment()).size < before->size;
    // Otherwise a writer may have mended it since it was read.
    if (const bool is_news = damaged_.insert(before->path).second; !is_news && !repaired)
        return;
    outdated_ = true;
    warn_(fmt::format("The rest of {} is not listed: {}.{}", before->path.string(), damage.what(),
                      repaired ? " It was cut off, and can be fetched again." : ""));
}

void SegmentIndex::mark_gaps() {
    const CacheManifest manifest = copy_.manifest();
    std::vector<Gap> gaps;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const LogPosition& start = entries_[i].segment.start;
        // Before the first segment, only what was once there counts as missing.
        if (i == 0 && manifest.dropped.empty())
            continue;
        const LogPosition end = i == 0 ? manifest.dropped.front().from : entries_[i - 1].segment.end();
        if (const auto reason = manifest.explain({end, start}))
            gaps.push_back({*reason, entries_[i].first, {end.file, end.offset}, {start.file, start.offset}});
    }
    index_->set_gaps(std::move(gaps));
}

} // namespace relaylens::log
