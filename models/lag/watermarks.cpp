#include "models/lag/watermarks.h"

#include <algorithm>
#include <utility>

namespace relaylens::replication {
namespace {

constexpr std::size_t recent_marks = 32;
/// A day of one-second polls, at some 400 bytes each. Beyond it older marks are merged, and bounds widen.
constexpr std::size_t max_marks = 90'000;

/// Dates the first of `missing`, which are of one origin, among the `added` that `window` spans.
CommitWindow interpolate(const gtid::GtidSet& missing, const gtid::GtidSet& added, CommitWindow window,
                         const Anchors& anchors) {
    const auto& [origin, intervals] = missing.entries().front();
    const auto wanted = intervals.front().first;
    // A poll falls between two transactions, hence the halves.
    double low = static_cast<double>(added.intervals_of(origin).front().first - wanted) - 0.5;
    double high = static_cast<double>(added.intervals_of(origin).back().last - wanted) + 0.5;
    auto& [from, likely, to] = window.estimate;
    CommitWindow anchored;
    for (const auto& [gtid, time] : anchors.known) {
        if (gtid.origin != origin)
            continue;
        if (anchors.in_order && gtid.number <= wanted)
            anchored.earliest = std::max(anchored.earliest, time.earliest);
        if (anchors.in_order ? gtid.number >= wanted : missing.contains(gtid))
            anchored.latest = std::min(anchored.latest, time.latest);
        const auto distance = static_cast<double>(gtid.number - wanted);
        // An anchor past the window's end says that the server lacked something still older.
        if (distance <= 0 && time.estimate.from > from && time.estimate.from <= to)
            std::tie(low, from) = std::pair(distance, time.estimate.from);
        if (distance >= 0 && time.estimate.to < to)
            std::tie(high, to) = std::pair(distance, time.estimate.to);
    }
    from = std::min(from, to);
    const double share = low < high ? std::clamp(-low / (high - low), 0.0, 1.0) : 0.5;
    likely = from + std::chrono::duration_cast<Duration>((to - from) * share);
    return narrowed(anchored, window);
}

} // namespace

gtid::GtidSet of_origin(const gtid::GtidSet& set, const gtid::Origin& origin) {
    gtid::GtidSet part;
    for (const auto& interval : set.intervals_of(origin))
        part.add(origin, interval);
    return part;
}

void WatermarkLog::record(gtid::GtidSet progress, Instant sent, Instant received,
                          const CommitWindow& lacking) {
    if (!progress.contains(progress_))
        *this = {};
    if (auto added = progress - progress_; marks_.empty() || !added.empty()) {
        // All that was not yet logged at the last poll is as young as what was lacking then. But what is
        // lacking now proves nothing, since the poll reads that before it reads the end of the binlog.
        const auto original =
            oldest(CommitWindow::between(last_sent_, received, Basis::Watermark),
                   {.earliest = last_lacking_.earliest,
                    .estimate = {.from = last_lacking_.estimate.from, .to = lacking.estimate.to}});
        marks_.push_back({std::move(added), last_sent_, received, original});
    }
    progress_ = std::move(progress);
    last_sent_ = sent;
    last_lacking_ = lacking;
    if (marks_.size() > max_marks)
        coarsen();
}

CommitWindow WatermarkLog::locate(const gtid::GtidSet& missing, Commit commit, const Anchors& anchors) {
    auto result = CommitWindow::none_before(missing.empty() ? last_sent_ : distant_future);
    for (const auto& entry : missing.entries()) {
        const auto part = of_origin(missing, entry.origin);
        const auto& mark = oldest_with(part);
        const auto window = commit == Commit::Original
                                ? mark.original
                                : CommitWindow::between(mark.after, mark.by, Basis::Watermark);
        result = oldest(result, interpolate(part, mark.added, window, anchors));
    }
    return result;
}

gtid::GtidSet WatermarkLog::first_added_after(Instant moment) const {
    const auto mark = std::ranges::upper_bound(marks_, moment, {}, &Watermark::after);
    return mark == marks_.end() ? gtid::GtidSet() : mark->added;
}

const WatermarkLog::Watermark& WatermarkLog::oldest_with(const gtid::GtidSet& missing) {
    // A replica that is far behind is found at once from the old end, any other from the new end.
    const auto holds_any = [&](std::size_t index) { return !(missing & marks_[index].added).empty(); };
    std::size_t index = 0;
    while (index < std::min(marks_.size(), recent_marks) && !holds_any(index))
        ++index;
    if (index == recent_marks || index == marks_.size()) {
        index = marks_.size();
        for (auto unfound = missing.count(); unfound > 0 && index > 0;)
            unfound -= (marks_[--index].added & missing).count();
    }
    oldest_used_ = std::min(oldest_used_, index);
    return marks_[index];
}

WatermarkLog::Watermark WatermarkLog::merged(const Watermark& older, const Watermark& newer) {
    auto original = oldest(older.original, newer.original);
    original.latest = newer.original.latest;
    original.estimate.to = newer.original.estimate.to;
    return {older.added | newer.added, older.after, newer.by, original};
}

void WatermarkLog::forget_unused() {
    const auto first_kept = std::min(std::exchange(oldest_used_, SIZE_MAX),
                                     marks_.size() - std::min(marks_.size(), recent_marks));
    if (first_kept < recent_marks / 2) // folding copies the whole set, so it waits for a batch
        return;
    Watermark past = marks_[1];
    for (std::size_t index = 2; index < first_kept; ++index)
        past = merged(past, marks_[index]);
    marks_[first_kept - 1] = merged(marks_.front(), past);
    marks_.erase(marks_.begin(), marks_.begin() + static_cast<std::ptrdiff_t>(first_kept) - 1);
}

void WatermarkLog::coarsen() {
    // The oldest stay exact: a stopped replica waits there.
    std::deque<Watermark> coarser(marks_.begin(), marks_.begin() + recent_marks);
    std::size_t index = recent_marks;
    for (; index < marks_.size() / 2; index += 2)
        coarser.push_back(merged(marks_[index], marks_[index + 1]));
    coarser.insert(coarser.end(), marks_.begin() + static_cast<std::ptrdiff_t>(index), marks_.end());
    marks_ = std::move(coarser);
}

} // namespace relaylens::replication
