#include "models/log/cache/continuity.h"

#include "models/binlog/small_events.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/server_stream.h"

#include <algorithm>
#include <ranges>

namespace relaylens::log {
namespace {

/// Empty if no segment has a whole event.
std::optional<SegmentEnd> last_cached(const LogCopy& copy) {
    for (const Segment& segment : copy.repaired_segments() | std::views::reverse) {
        SegmentEnd end = find_end(segment);
        if (end.size < segment.size && !segment.in_use)
            copy.repair(segment);
        if (!end.last_event.empty())
            return end;
    }
    return std::nullopt;
}

/// The server edits other parts of a format description as it sends it.
bool same_file(binlog::Bytes left_format, binlog::Bytes right_format) {
    const binlog::Event left{left_format}, right{right_format};
    return left.timestamp() == right.timestamp() && left.server_id() == right.server_id();
}

/// Uses the connection up.
bool sends_again(mysql::Connection& connection, const SegmentEnd& cached) {
    const LogPosition last{cached.position.file, cached.position.offset - cached.last_event.size()};
    const bool reachable = last.offset <= mysql::max_dump_offset;
    try {
        BinlogReader reader(connection, {reachable ? last : LogPosition{last.file}});
        if (!same_file(reader.format_event().bytes, cached.format_event))
            return false;
        const auto& event = reader.require_event();
        return !reachable || (reader.position() == cached.position && event.bytes == cached.last_event);
    } catch (const mysql::UnreadableLog&) {
        return false;
    }
}

bool rotates_to(const SegmentEnd& cached, const std::string& file) {
    const auto event = binlog::event_at(cached.last_event, 0, binlog::parse_format(cached.format_event));
    return event.type() == binlog::EventType::Rotate && binlog::parse_rotate(event).file == file;
}

/// Sets the sequel, and returns whether `log.copy` is of the server's log.
bool continues(MatchedLog& log, const SegmentEnd& cached, const CacheManifest& known,
               mysql::Connection& connection, const mysql::ConnectionOptions& server,
               const std::stop_token& stop) {
    const LogPosition& end = cached.position;
    if (const auto file = std::ranges::find(log.files, end.file, &mysql::BinlogFile::name);
        file != log.files.end()) {
        const bool past_reach = end.offset > mysql::max_dump_offset && file + 1 != log.files.end();
        log.sequel = past_reach ? LogPosition{file[1].name, mysql::first_event_offset} : end;
        return end.offset <= file->size && sends_again(connection, cached);
    }
    const LogPosition oldest{log.files.front().name, mysql::first_event_offset};
    const auto stem = [](const std::string& name) { return name.substr(0, name.rfind('.')); };
    if (oldest < end || stem(oldest.file) != stem(end.file))
        return false;
    GtidMarks ours = known.marks;
    ours.add(cached.marks);
    const GtidMarks purged = marks_before(server, oldest.file, stop);
    if (!purged.reaches(ours))
        return false;
    const bool gtids_tell = !cached.anonymous && !purged.ids().empty() &&
                            (known.dropped.empty() || known.dropped.back().to <= end);
    if (rotates_to(cached, oldest.file) || (gtids_tell && ours.reaches(purged)))
        log.copy.note_if_room([&](CacheManifest& manifest) { add_span(manifest.quiet, {end, oldest}); });
    log.sequel = oldest;
    return true;
}

MatchedLog match_once(const CaptureCache& cache, const mysql::ConnectionOptions& server,
                      const std::stop_token& stop) {
    mysql::Connection connection(server, stop);
    const std::string identity = identity_of(connection);
    const std::vector<LogCopy> copies = cache.copies_of(server.route());
    const auto last = copies.empty() ? std::nullopt : std::optional(copies.back());
    // The cache is read first: another window may be adding to it, and must not get ahead of the list.
    const CacheManifest known = last ? last->manifest() : CacheManifest();
    const auto cached = last ? last_cached(*last) : std::nullopt;
    const auto files = mysql::list_binlogs(connection);
    if (last && known.identity == identity) {
        MatchedLog log{*last, files};
        // With no events left, nothing vouches for what the manifest says.
        if (!cached) {
            last->edit_manifest(
                [](CacheManifest& manifest) { manifest = {manifest.identity, manifest.successor}; });
            return log;
        }
        if (continues(log, *cached, known, connection, server, stop)) {
            last->note_if_room([&](CacheManifest& manifest) { manifest.marks.add(cached->marks); });
            return log;
        }
    }
    MatchedLog log{cache.begin_copy(server.route(), last, identity), files};
    const bool begun_by_another = !log.copy.segments().empty() || log.copy.manifest().identity != identity;
    return begun_by_another ? match_once(cache, server, stop) : log;
}

} // namespace

MatchedLog match_log(const CaptureCache& cache, const mysql::ConnectionOptions& server,
                     const std::stop_token& stop) {
    constexpr int attempts = 3;
    for (int attempt = 1;; ++attempt) {
        try {
            MatchedLog log = match_once(cache, server, stop);
            log.copy.note_if_room(
                [&](CacheManifest& manifest) { manifest.oldest_file = log.files.front().name; });
            return log;
        } catch (const mysql::LogPurged&) {
            // The file went between listing and reading it.
            if (attempt == attempts)
                throw;
        }
    }
}

GtidMarks marks_before(const mysql::ConnectionOptions& server, const std::string& file,
                       const std::stop_token& stop) {
    BinlogReader reader(server, {LogPosition{file}}, stop);
    reader.require_event(); // The format description.
    GtidMarks marks;
    marks.add(reader.require_event());
    return marks;
}

} // namespace relaylens::log
