#include "models/log/cache/server_session.h"

#include "models/log/cache/segment_search.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;

/// Fetched after the transaction that was asked for, to show it among its neighbours.
constexpr std::uint64_t neighbourhood_bytes = 256 << 10;
/// A stream that is no further than this from a transaction is waited for.
constexpr std::uint64_t stream_reach = 4 << 20;
/// A small cache is indexed within this time. A large one is not waited for.
constexpr Duration index_patience = 50ms;

/// What an index says of a place.
struct Lookup {
    std::optional<TransactionNumber> number;
    /// If not, the server may have an earlier transaction that is also at that time or later.
    bool certain = false;
    /// All before this is too early.
    LogPosition not_before;
};

Lookup look_up(const TransactionIndex& index, const Place& place) {
    const auto number = index.seek(place);
    const std::vector<Gap> gaps = index.gaps();
    if (const auto* at = std::get_if<FilePosition>(&place)) {
        const LogPosition wanted{at->file, at->position};
        const auto found = number ? index.find(*number) : std::nullopt;
        // The head of a file is indexed even if its first transactions are not.
        const bool after_a_hole =
            found && (*number == index.bounds().first || std::ranges::contains(gaps, *number, &Gap::next));
        return {number, found && found->place().file == at->file &&
                            (!after_a_hole || found->place().position <= wanted.offset)};
    }
    if (!std::holds_alternative<WallTime>(place))
        return {number, number.has_value()};
    const auto before = index.find(number.value_or(index.bounds().end) - 1);
    if (!before)
        return {number};
    return {number,
            number && !std::ranges::contains(gaps, *number, &Gap::next),
            {before->place().file, before->place().position}};
}

/// Empty if no segment is likely to have the place.
std::shared_ptr<TransactionIndex> index_around(const LogCopy& copy, const Place& place,
                                               const std::stop_token& stop) {
    SegmentIndex surroundings(copy, [](const std::string&) {});
    if (const auto segment = likeliest_segment(copy.segments(), place))
        surroundings.follow({*segment}, stop);
    surroundings.index()->set_gaps({});
    return surroundings.index();
}

} // namespace

ServerSession::Found ServerSession::find(const Place& place, const std::stop_token& stop) {
    // A server that is known to be out of reach is not waited for.
    if (session_.status().phase == SessionStatus::Phase::Reconnecting) {
        if (auto found = find_in_cache(place, stop))
            return std::move(*found);
    }
    try {
        return find_on_server(place, stop);
    } catch (const mysql::ServerError& error) {
        if (auto found = find_in_cache(place, stop))
            return std::move(*found);
        throw Error(fmt::format("{} is not in the cache, and cannot be fetched. {}", place_text(place),
                                error.what()));
    } catch (const mysql::LogPurged&) {
        if (auto found = find_in_cache(place, stop))
            return std::move(*found);
        throw;
    } catch (const Error&) {
        if (auto found = earlier_ ? find_in_cache(place, stop) : std::nullopt)
            return std::move(*found);
        if (earlier_)
            throw Error(place_text(place) + " is not in this earlier log.");
        throw;
    }
}

std::optional<ServerSession::Found> ServerSession::find_in_cache(const Place& place,
                                                                 const std::stop_token& stop) {
    show_last_copy();
    const auto ticket = lister_.ask_to_catch_up();
    if (const auto copy = lister_.state().copy;
        copy && !lister_.has_caught_up(ticket, index_patience, stop)) {
        auto index = index_around(*copy, place, stop);
        if (const Lookup found = look_up(*index, place); found.certain)
            return Found{std::move(index), *found.number};
    }
    for (bool complete = false; !complete;) {
        complete = lister_.has_caught_up(ticket, 50ms, stop);
        auto index = latest_index();
        const Lookup found = look_up(*index, place);
        if (found.certain || (complete && found.number && std::holds_alternative<WallTime>(place)))
            return Found{std::move(index), *found.number};
    }
    return std::nullopt;
}

ServerSession::Found ServerSession::find_on_server(const Place& place, const std::stop_token& stop) {
    const MatchedLog log = match(stop);
    lister_.has_caught_up(lister_.ask_to_catch_up(), index_patience, stop);
    auto [copy, index] = lister_.state();
    Lookup known = copy == log.copy ? look_up(*index, place) : Lookup();
    if (!known.certain) {
        const LogPosition not_before = known.not_before;
        index = index_around(log.copy, place, stop);
        known = look_up(*index, place);
        known.not_before = std::max(known.not_before, not_before);
    }
    if (known.certain)
        return {index, *known.number};
    // The server knows nothing of what is cached from files that it has purged.
    const auto segments = log.copy.segments();
    if (const auto* time = std::get_if<WallTime>(&place)) {
        const auto kept = std::ranges::find_if(segments, [&](const Segment& segment) {
            return segment.start >= LogPosition{log.files.front().name};
        });
        if (kept != segments.begin() && (kept == segments.end() || *time < kept->first_time + 1s)) {
            auto found = find_in_cache(place, stop);
            const auto transaction = found ? found->index->find(found->number) : std::nullopt;
            if (transaction && compare_log_names(transaction->place().file, log.files.front().name) < 0)
                return std::move(*found);
        }
    }
    return obtain(log, pinpoint(route_.server, place, known.not_before, stop), neighbourhood_bytes, stop);
}

ServerSession::Found ServerSession::fill(const Gap& gap, const std::stop_token& stop) {
    const auto shown = holdings().shown;
    const MatchedLog log = match(stop);
    const LogPosition from = std::max<LogPosition>({gap.from.file, gap.from.position},
                                                   {log.files.front().name, mysql::first_event_offset});
    const LogPosition to{gap.to.file, gap.to.position};
    const LogPosition first =
        shown == log.copy && from < to ? next_transaction(route_.server, from, stop).value_or(to) : to;
    if (first >= to)
        throw mysql::LogPurged(route_.server.address() + " no longer has those transactions. Open a backup "
                                                         "of its binlogs, or look on a replica.");
    return obtain(log, first, route_.cache.quota() / 4, stop);
}

ServerSession::Found ServerSession::obtain(const MatchedLog& log, const LogPosition& target,
                                           std::uint64_t more, const std::stop_token& stop) {
    ++fetches_;
    const std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int>*)> counted(
        &fetches_, [](std::atomic<int>* count) { --*count; });
    more = std::min(more, route_.cache.quota() / 4);
    while (true) {
        const bool fetched = fetch(route_, log, target, more, stop);
        if (auto found = fetched ? find_cached(log.copy, target, stop) : std::nullopt)
            return std::move(*found);
        const std::vector<Segment> segments = log.copy.segments();
        const auto arriving = [&](const Segment& segment) { return segment.in_use && segment.holds(target); };
        // Its segment may have been closed between the two looks.
        if (fetched && std::ranges::none_of(segments, arriving)) {
            if (auto found = find_cached(log.copy, target, stop))
                return std::move(*found);
            throw Error(fmt::format("The transaction at {} could not be kept in the cache. Try again.",
                                    target.text()));
        }
        if (!fetched && (segments.empty() || segments.back().end() <= target) &&
            (segments.empty() || log.bytes_between(segments.back().end(), target) > stream_reach))
            interrupt_stream();
        if (holdings().shown != log.copy)
            throw LogChanged(route_.server.address() + " has begun another binlog. Try again.");
        if (!sleep_for(20ms, stop))
            throw Cancelled();
    }
}

std::optional<ServerSession::Found>
ServerSession::find_cached(const LogCopy& copy, const LogPosition& position, const std::stop_token& stop) {
    const FilePosition place{position.file, position.offset};
    if (!likeliest_segment(copy.segments(), place))
        return std::nullopt;
    if (lister_.has_caught_up(lister_.ask_to_catch_up(), index_patience, stop)) {
        const auto [shown, index] = lister_.state();
        if (const Lookup found = look_up(*index, place); shown == copy && found.certain)
            return Found{index, *found.number};
    }
    // A large cache takes seconds to index.
    const auto index = index_around(copy, place, stop);
    const auto number = index->seek(place);
    return number ? std::optional(Found{index, *number}) : std::nullopt;
}

} // namespace relaylens::log
