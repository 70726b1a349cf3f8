#include "models/log/cache/segment_writer.h"

#include "models/base/text.h"
#include "models/log/cache/disk.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

/// Dropping one then frees a small part of the quota, and reading one takes a few hundredths of a second.
constexpr std::uint64_t segments_per_quota = 32;
constexpr std::uint64_t max_full_segment = 16 << 20;

} // namespace

SegmentWriter::SegmentWriter(const CaptureCache& cache, LogCopy copy, LogPosition from)
    : cache_(cache), copy_(std::move(copy)), position_(std::move(from)) {}

SegmentWriter::~SegmentWriter() {
    // If this fails, the segment stays marked as in use, and its next reader repairs it.
    if (file_)
        std::ignore = close_segment(file_, whole_size_);
}

bool SegmentWriter::append(const StreamChunk& chunk,
                           const std::function<bool(const LogPosition&, binlog::EventType)>& ends_before) {
    const binlog::Format format = binlog::parse_format(chunk.format);
    binlog::Bytes rest = chunk.events.view();
    const std::size_t head = chunk.position.offset == binlog::file_magic.size() ? chunk.format.size() : 0;
    rest.remove_prefix(head);
    skip_to({chunk.position.file, chunk.position.offset + head});

    // Of the first bytes of `rest`: how many wait to be written, and how many of those end no transaction.
    std::size_t taken = 0, unfinished = 0;
    const auto flush = [&] {
        if (taken == 0)
            return;
        write(rest.substr(0, taken));
        if (unfinished < taken)
            whole_size_ = size_ - unfinished;
        rest.remove_prefix(std::exchange(taken, 0));
        unfinished = 0;
    };
    while (taken < rest.size()) {
        const binlog::Event event = binlog::event_at(rest.substr(taken), position_.offset, format);
        if (!boundaries_.inside()) {
            if (ends_before && ends_before(position_, event.type())) {
                flush();
                return false;
            }
            if (file_ && size_ + taken >= full_size_ && binlog::is_gtid(event.type())) {
                flush();
                close();
            }
        }
        if (!file_)
            open(chunk.format);
        const auto step = boundaries_.next(event, format);
        if (binlog::is_gtid(event.type()))
            open_transaction_ = binlog::parse_gtid(event).id;
        else if (step.ends)
            marks_.add(std::exchange(open_transaction_, {}));
        else if (!boundaries_.inside())
            marks_.add(event);
        taken += event.bytes.size();
        position_.offset += event.bytes.size();
        unfinished = boundaries_.inside() ? unfinished + event.bytes.size() : 0;
    }
    flush();
    return true;
}

/// The server has passed over the end of a file, the head of the next, or an event that it does not send.
void SegmentWriter::skip_to(const LogPosition& position) {
    if (position == position_)
        return;
    close();
    copy_.edit_manifest([&](CacheManifest& manifest) { add_span(manifest.quiet, {position_, position}); });
    position_ = position;
    boundaries_ = {};
}

void SegmentWriter::open(binlog::Bytes format_event) {
    full_size_ = std::min(cache_.quota() / segments_per_quota, max_full_segment);
    reserve(binlog::file_magic.size() + format_event.size());
    LogPosition start = position_;
    // What is kept is never added to, so that what is new can be erased file by file.
    const auto new_segments = copy_.new_segments();
    for (const Segment& before : copy_.repaired_segments()) {
        if (before.end() == position_ && before.size < full_size_ &&
            new_segments.contains(before.path.filename()))
            start = before.start;
    }
    OpenFile file = copy_.open_segment(start, format_event);
    path_ = copy_.folder() / segment_name(start);
    const auto opened = read_segment(path_);
    if (!opened)
        throw CaptureErased();
    // The one before was dropped just now, and has come back empty.
    if (opened->empty() && start != position_) {
        try_remove(path_);
        return open(format_event);
    }
    if (opened->end() != position_)
        throw Error(path_.string() + " was changed by another program. Resume goes on after it.");
    file_ = std::move(file);
    whole_size_ = size_ = opened->size;
}

void SegmentWriter::write(binlog::Bytes bytes) {
    if (file_.status().deleted)
        throw CaptureErased();
    reserve(bytes.size());
    file_.write_at(size_, bytes);
    size_ += bytes.size();
    bytes_written_ += bytes.size();
}

void SegmentWriter::reserve(std::uint64_t bytes) {
    if (room_ < bytes)
        room_ = cache_.make_room(bytes);
    if (room_ < bytes)
        throw Error(fmt::format("The transaction at {}:{} does not fit in the cache's quota of {}. Raise the "
                                "quota and resume.",
                                position_.file,
                                file_ ? read_segment(path_).value_or(Segment()).position_of(whole_size_)
                                      : position_.offset,
                                format_bytes(cache_.quota())));
    room_ -= bytes;
}

void SegmentWriter::close() {
    if (!file_)
        return;
    if (const auto failure = close_segment(std::exchange(file_, {}), whole_size_))
        throw SystemError("Cannot write " + path_.string(), failure);
    copy_.edit_manifest([&](CacheManifest& manifest) { manifest.marks.add(marks_); });
}

} // namespace relaylens::log
