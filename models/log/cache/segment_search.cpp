#include "models/log/cache/segment_search.h"

#include "models/binlog/event_time.h"
#include "models/log/files/log_file.h"
#include "models/log/index/transaction_index.h"

#include <algorithm>

namespace relaylens::log {
namespace {

struct FirstTransaction {
    binlog::TransactionId id;
    WallTime time;
};

/// Empty also if the segment is gone or damaged, which whoever indexes it will say.
std::optional<FirstTransaction> first_transaction(const Segment& segment) try {
    constexpr std::size_t step = 4096;
    const LogFile file(segment.path);
    const auto format = file.format();
    Block block;
    for (std::uint64_t offset = segment.head_size; format && file.read(offset, block, step);) {
        const binlog::Event event = binlog::event_at(block.bytes.view(), offset, *format);
        if (binlog::is_gtid(event.type())) {
            const binlog::GtidEvent gtid = binlog::parse_gtid(event);
            return FirstTransaction{gtid.id, binlog::transaction_time(event, gtid)};
        }
        offset += event.bytes.size();
    }
    return std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

/// Empty if they cannot be compared.
std::optional<bool> is_at_or_after(const Place& place, FirstTransaction first) {
    // Several transactions may have one time, and the segment before may end with some of them.
    if (const auto* time = std::get_if<WallTime>(&place))
        return *time > first.time;
    binlog::TransactionId wanted;
    if (const auto* mysql = std::get_if<gtid::Gtid>(&place))
        wanted = *mysql;
    else
        wanted = std::get<gtid::MariadbGtid>(place);
    const bool later = take_number(wanted) >= take_number(first.id);
    return wanted == first.id ? std::optional(later) : std::nullopt;
}

} // namespace

std::optional<Segment> likeliest_segment(const std::vector<Segment>& segments, const Place& place) {
    if (const auto* at = std::get_if<FilePosition>(&place)) {
        const auto holder = std::ranges::find_if(
            segments, [&](const Segment& segment) { return segment.holds({at->file, at->position}); });
        return holder == segments.end() ? std::nullopt : std::optional(*holder);
    }
    std::optional<Segment> likeliest;
    for (const Segment& segment : segments) {
        const auto first = first_transaction(segment);
        if (const auto reached = first ? is_at_or_after(place, *first) : std::nullopt) {
            if (!*reached)
                break;
            likeliest = segment;
        }
    }
    return likeliest;
}

} // namespace relaylens::log
