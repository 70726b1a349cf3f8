#include "models/log/cache/download.h"

#include "models/log/cache/segment_writer.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;

/// Up to this much of the past is streamed unasked.
constexpr std::uint64_t unasked_bytes = 16 << 20;
/// A hole below this size is filled rather than left.
constexpr std::uint64_t min_hole = 256 << 10;
/// So much may be written on a nearly full disk, so that a link still leads to its transaction.
constexpr std::uint64_t always_welcome = 2 << 20;

/// Stores chunks while they come from the log of one copy.
class Download {
public:
    Download(const CaptureRoute& route, const MatchedLog& log, const LogPosition& from)
        : route_(route), copy_(log.copy), writer_(route.cache, log.copy, from) {}

    bool store(const StreamChunk& chunk, const std::stop_token& stop,
               const std::function<bool(const LogPosition&, binlog::EventType)>& ends_before = {}) {
        // A reset may fall between two connections, and a dump may go on from an old file into a new log.
        const bool new_file = std::exchange(checked_file_, chunk.position.file) != chunk.position.file;
        if (chunk.position < writer_.position() ||
            (new_file && match_log(route_.cache, route_.server, stop).copy != copy_))
            throw LogChanged(route_.server.address() + " has begun another binlog. Try again.");
        if (writer_.bytes_written() + chunk.events.size() > always_welcome)
            route_.cache.require_disk_space(chunk.events.size());
        const bool wants_more = writer_.append(chunk, ends_before);
        route_.on_stored(new_file);
        return wants_more;
    }

    /// Makes the hole before it known, though a quiet server may send nothing for hours.
    void begin_after_hole(const std::stop_token& stop) {
        const BinlogReader reader(route_.server, {writer_.position()}, stop);
        writer_.begin(reader.format_event().bytes);
        route_.on_stored(true);
    }

    const SegmentWriter& writer() const { return writer_; }

private:
    const CaptureRoute& route_;
    LogCopy copy_;
    SegmentWriter writer_;
    std::string checked_file_;
};

/// After a reset, a dump may wait in a deleted file and send heartbeats as if all were well.
class ResetWatch {
public:
    ResetWatch(const mysql::ConnectionOptions& server, LogPosition reached, std::stop_source alarm)
        : reached_(std::move(reached)),
          thread_([this, server, alarm = std::move(alarm)](const std::stop_token& stop) {
              if (sees_reset(server, stop))
                  alarm.request_stop();
          }) {}

    void reach(const LogPosition& position) {
        const std::scoped_lock lock(mutex_);
        reached_ = position;
    }

private:
    LogPosition reached() {
        const std::scoped_lock lock(mutex_);
        return reached_;
    }

    bool sees_reset(const mysql::ConnectionOptions& server, const std::stop_token& stop) {
        std::optional<mysql::Connection> connection;
        for (LogPosition before = reached(); sleep_for(2s, stop);) {
            const LogPosition now = reached();
            try {
                if (std::exchange(before, now) != now)
                    continue;
                if (!connection)
                    connection.emplace(server, stop);
                if (mysql::binlog_end(*connection) < now)
                    return true;
            } catch (const mysql::ServerError& error) {
                // The stream notices a lost server by itself.
                if (!error.connection_lost())
                    return false;
                connection.reset();
            } catch (const std::exception&) {
                return false;
            }
        }
        return false;
    }

    std::mutex mutex_;
    LogPosition reached_;
    std::jthread thread_;
};

LogPosition stream_start(const MatchedLog& log, std::uint64_t quota) {
    const CacheManifest manifest = log.copy.manifest();
    // Of more than the quota, the first part would be dropped before the last had come.
    const std::uint64_t max_catch_up = manifest.streamed ? quota : std::min(quota, unasked_bytes);
    if (log.sequel && log.bytes_between(*log.sequel, log.end()) <= max_catch_up)
        return *log.sequel;
    LogPosition start = log.end();
    for (const mysql::BinlogFile& file : log.files | std::views::reverse) {
        const LogPosition head{file.name, mysql::first_event_offset};
        if (log.bytes_between(head, log.end()) > std::min(quota, unasked_bytes))
            break;
        start = head;
        // After a reset or a failover, the start of the new log is what one wants to see.
        if (!manifest.successor)
            break;
    }
    return start;
}

} // namespace

LogPosition pinpoint(const mysql::ConnectionOptions& server, const Place& place,
                     const LogPosition& not_before, const std::stop_token& stop) {
    const auto* time = std::get_if<WallTime>(&place);
    const auto* position = std::get_if<FilePosition>(&place);
    LogPosition start = locate(server, place, stop);
    if (!time && !position)
        return start;
    BinlogReader reader(server, {std::max(start, not_before)}, stop);
    while (reader.next_event() && (time || reader.position().file == position->file)) {
        const auto* transaction = reader.transaction();
        if (transaction &&
            (time ? transaction->time >= *time : reader.position().offset > position->position))
            return {transaction->file, transaction->position};
    }
    throw Error(fmt::format(fmt::runtime(time ? "{} has committed nothing at {} or later."
                                              : "{} has no transaction at {} or later in that file."),
                            server.address(), place_text(place)));
}

std::optional<LogPosition> next_transaction(const mysql::ConnectionOptions& server, const LogPosition& from,
                                            const std::stop_token& stop) {
    BinlogReader reader(server, {from}, stop);
    const auto* next = reader.next_transaction();
    return next ? std::optional(LogPosition{next->file, next->position}) : std::nullopt;
}

bool fetch(const CaptureRoute& route, const MatchedLog& log, const LogPosition& target, std::uint64_t more,
           const std::stop_token& stop) {
    const auto is_past_the_end = [&](const std::vector<Segment>& segments) {
        return segments.empty() || segments.back().start <= target;
    };
    const bool past_the_end = is_past_the_end(log.copy.segments());
    const auto right =
        log.copy.try_claim(past_the_end ? LogCopy::Right::PastTheEnd : LogCopy::Right::IntoHoles);
    const std::vector<Segment> segments = log.copy.repaired_segments();
    if (std::ranges::any_of(segments, [&](const Segment& segment) { return segment.holds(target); }))
        return true;
    if (!right || past_the_end != is_past_the_end(segments))
        return false;

    const auto next = std::ranges::upper_bound(segments, target, {}, &Segment::start);
    LogPosition from = target;
    if (next != segments.begin()) {
        const LogPosition before =
            std::max(next[-1].end(), {log.files.front().name, mysql::first_event_offset});
        from = log.bytes_between(before, target) < std::min(min_hole, more) ? before : target;
    }
    const auto claim_fetched = [&](const LogPosition& to) {
        log.copy.edit_manifest([&](CacheManifest& manifest) {
            manifest.fetched = {from, to};
            manifest.fetched_at = wall_now();
        });
    };
    claim_fetched({target.file, target.offset + 1});
    std::optional<LogPosition> after_target;
    const auto ends_before = [&](const LogPosition& position, binlog::EventType type) {
        if (!after_target && position > target)
            after_target = position;
        // Ending at a GTID makes sure that the hole which is left does lack a transaction.
        return (next != segments.end() && position >= next->start) ||
               (binlog::is_gtid(type) && after_target && log.bytes_between(*after_target, position) > more);
    };
    Download download(route, log, from);
    ServerStream stream(route.server, {.from = from, .patience = 10s});
    for (StreamChunk chunk; stream.read(chunk, stop) && download.store(chunk, stop, ends_before);) {
    }
    claim_fetched(download.writer().position());
    return true;
}

void follow(const CaptureRoute& route, const MatchedLog& log,
            const std::function<void(const StreamState&)>& on_state, const std::stop_token& stop) {
    const LogPosition from = stream_start(log, route.cache.quota());
    const bool in_mid_file = from != log.sequel && from.offset != mysql::first_event_offset;
    GtidMarks marks = in_mid_file ? marks_before(route.server, from.file, stop) : GtidMarks();

    route.cache.make_room(0);
    const std::stop_source interruption;
    const std::stop_callback on_stop(stop, [&] { interruption.request_stop(); });
    ResetWatch watch(route.server, from, interruption);
    Download download(route, log, from);
    if (log.sequel && in_mid_file)
        download.begin_after_hole(stop);
    ServerStream stream(route.server, {.from = from, .follow = true, .on_state = on_state});
    try {
        bool noted = false;
        for (StreamChunk chunk; stream.read(chunk, interruption.get_token());) {
            download.store(chunk, stop);
            watch.reach(chunk.end());
            if (noted || download.writer().bytes_written() == 0)
                continue;
            noted = true;
            log.copy.edit_manifest([&](CacheManifest& manifest) {
                manifest.streamed = true;
                manifest.marks.add(marks);
            });
        }
    } catch (const Cancelled&) {
        if (stop.stop_requested())
            throw;
    }
    throw LogChanged(route.server.address() + " has reset its binlog.");
}

} // namespace relaylens::log
