#include "models/lag/watermarks.h"

#include <utility>

namespace relaylens::replication {
namespace {

constexpr std::size_t recent_marks = 32;
/// A day of one-second polls, at some 350 bytes each. Beyond it older marks are merged, and bounds widen.
constexpr std::size_t max_marks = 90'000;

Watermark merged(const Watermark& older, const Watermark& newer) {
    return {older.added | newer.added, CommitWindow::between(older.here.earliest, newer.here.latest),
            CommitWindow::between(older.at_origin.earliest, newer.at_origin.latest)};
}

CommitWindow locate_one(const gtid::Gtid& wanted, std::span<const gtid::Interval> added,
                        const CommitWindow& window, std::span<const Anchor> anchors) {
    // A poll falls between two transactions, hence the halves.
    double low_number = static_cast<double>(added.front().first - wanted.number) - 0.5;
    double high_number = static_cast<double>(added.back().last - wanted.number) + 0.5;
    Instant low = window.earliest;
    Instant high = window.latest;
    for (const auto& anchor : anchors) {
        // An anchor past the window's end says that the server lacked something still older.
        if (anchor.gtid.origin != wanted.origin || anchor.earliest > window.latest)
            continue;
        const auto number = static_cast<double>(anchor.gtid.number - wanted.number);
        if (number == 0) {
            const Instant latest = std::min(anchor.latest, window.latest);
            // The stamp is taken before the commit shows, so it may precede the window.
            return CommitWindow::between(latest < low ? anchor.earliest : std::max(low, anchor.earliest),
                                         latest);
        }
        if (number < 0 && anchor.earliest > low)
            std::tie(low_number, low) = std::pair(number, anchor.earliest);
        if (number > 0 && anchor.latest < high)
            std::tie(high_number, high) = std::pair(number, anchor.latest);
    }
    low = std::min(low, high);
    const double share = -low_number / (high_number - low_number);
    return {low, low + std::chrono::duration_cast<Duration>((high - low) * share), high};
}

} // namespace

CommitWindow locate(const gtid::GtidSet& missing, const Watermark& mark, const CommitWindow& window,
                    std::span<const Anchor> anchors) {
    auto result = CommitWindow::none_before(distant_future);
    const auto candidates = missing & mark.added;
    auto added = mark.added.entries().begin();
    for (const auto& [origin, intervals] : candidates.entries()) {
        while (added->origin != origin)
            ++added;
        result =
            oldest(result, locate_one({origin, intervals.front().first}, added->intervals, window, anchors));
    }
    return result;
}

void WatermarkLog::record(gtid::GtidSet progress, Instant sent, Instant received,
                          const CommitWindow& lacking) {
    if (marks_.empty() || !progress.contains(progress_))
        *this = {};
    const Instant previous = marks_.empty() ? distant_past : last_sent_;
    if (auto added = progress - progress_; marks_.empty() || !added.empty())
        marks_.push_back({std::move(added), CommitWindow::between(previous, received),
                          CommitWindow::between(std::min(previous, last_lacking_.earliest),
                                                std::min(received, lacking.latest))});
    progress_ = std::move(progress);
    last_sent_ = sent;
    last_lacking_ = lacking;
    if (marks_.size() > max_marks)
        coarsen();
}

const Watermark* WatermarkLog::oldest_with(const gtid::GtidSet& missing) {
    if (missing.empty() || marks_.empty())
        return nullptr;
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
    return &marks_[index];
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
