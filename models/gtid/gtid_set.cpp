#include "models/gtid/gtid_set.h"

#include <algorithm>
#include <limits>

namespace relaylens::gtid {
namespace {

using Intervals = std::span<const Interval>;

std::vector<Interval> unite(Intervals left, Intervals right) {
    std::vector<Interval> sorted(left.size() + right.size());
    std::ranges::merge(left, right, sorted.begin(), {}, &Interval::first, &Interval::first);
    std::vector<Interval> result;
    for (const auto& next : sorted) {
        if (!result.empty() && next.first - 1 <= result.back().last)
            result.back().last = std::max(result.back().last, next.last);
        else
            result.push_back(next);
    }
    return result;
}

std::vector<Interval> subtract(Intervals from, Intervals removed) {
    std::vector<Interval> result;
    auto cut = removed.begin();
    for (auto rest : from) {
        bool used_up = false;
        for (; cut != removed.end() && cut->first <= rest.last; ++cut) {
            if (cut->first > rest.first)
                result.push_back({rest.first, cut->first - 1});
            used_up = cut->last >= rest.last;
            if (used_up)
                break; // this cut may reach into the next interval too
            rest.first = std::max(rest.first, cut->last + 1);
        }
        if (!used_up)
            result.push_back(rest);
    }
    return result;
}

bool covers(Intervals intervals, Interval wanted) {
    const auto found = std::ranges::lower_bound(intervals, wanted.last, {}, &Interval::last);
    return found != intervals.end() && found->first <= wanted.first;
}

} // namespace

Intervals GtidSet::intervals_of(const Origin& origin) const {
    const auto found = std::ranges::lower_bound(entries_, origin, {}, &Entry::origin);
    return found != entries_.end() && found->origin == origin ? Intervals(found->intervals) : Intervals();
}

void GtidSet::append(const Origin& origin, std::vector<Interval> intervals) {
    if (!intervals.empty())
        entries_.push_back({origin, std::move(intervals)});
}

std::uint64_t GtidSet::count() const {
    std::uint64_t total = 0;
    for (const auto& entry : entries_) {
        for (const auto [first, last] : entry.intervals) {
            if (__builtin_add_overflow(total, static_cast<std::uint64_t>(last - first) + 1, &total))
                return std::numeric_limits<std::uint64_t>::max();
        }
    }
    return total;
}

bool GtidSet::contains(const Gtid& gtid) const {
    return covers(intervals_of(gtid.origin), {gtid.number, gtid.number});
}

bool GtidSet::contains(const GtidSet& other) const {
    return std::ranges::all_of(other.entries_, [&](const Entry& entry) {
        const auto ours = intervals_of(entry.origin);
        return std::ranges::all_of(entry.intervals, [&](Interval wanted) { return covers(ours, wanted); });
    });
}

void GtidSet::add(const Origin& origin, Interval interval) {
    auto entry = std::ranges::lower_bound(entries_, origin, {}, &Entry::origin);
    if (entry == entries_.end() || entry->origin != origin)
        entry = entries_.insert(entry, {origin, {}});
    auto& intervals = entry->intervals;
    const auto begin = std::ranges::lower_bound(intervals, interval.first - 1, {}, &Interval::last);
    auto end = begin;
    for (; end != intervals.end() && end->first - 1 <= interval.last; ++end)
        interval = {std::min(interval.first, end->first), std::max(interval.last, end->last)};
    if (begin == end) {
        intervals.insert(begin, interval);
    } else {
        *begin = interval;
        intervals.erase(begin + 1, end);
    }
}

GtidSet GtidSet::of_server(const Uuid& uuid) const {
    GtidSet result;
    for (const auto& entry : entries_) {
        if (entry.origin.uuid == uuid)
            result.entries_.push_back(entry);
    }
    return result;
}

GtidSet GtidSet::holes() const {
    GtidSet result;
    for (const auto& [origin, intervals] : entries_)
        result.append(origin, subtract(std::array{Interval{1, intervals.back().last}}, intervals));
    return result;
}

GtidSet operator|(const GtidSet& left, const GtidSet& right) {
    GtidSet result;
    auto extra = right.entries_.begin();
    for (const auto& [origin, intervals] : left.entries_) {
        for (; extra != right.entries_.end() && extra->origin < origin; ++extra)
            result.entries_.push_back(*extra);
        const bool shared = extra != right.entries_.end() && extra->origin == origin;
        result.append(origin, shared ? unite(intervals, (extra++)->intervals) : intervals);
    }
    result.entries_.insert(result.entries_.end(), extra, right.entries_.end());
    return result;
}

GtidSet operator-(const GtidSet& left, const GtidSet& right) {
    GtidSet result;
    for (const auto& [origin, intervals] : left.entries_)
        result.append(origin, subtract(intervals, right.intervals_of(origin)));
    return result;
}

GtidSet operator&(const GtidSet& left, const GtidSet& right) {
    return left - (left - right);
}

} // namespace relaylens::gtid
