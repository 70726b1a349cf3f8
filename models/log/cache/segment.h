#pragma once

#include "models/log/cache/gtid_marks.h"
#include "models/log/server/stream_chunk.h"
#include "models/platform/io/open_file.h"

#include <filesystem>

namespace relaylens::log {

/// One file of the cache: an ordinary binlog that holds the format description of one of the server's files
/// and an unbroken run of its transactions. Its name says where that run begins.
struct Segment {
    std::filesystem::path path;
    LogPosition start;           ///< Of the first event after the format description.
    std::uint64_t head_size = 0; ///< The magic number and the format description.
    std::uint64_t size = 0;
    /// It is being written, or its writer was killed. As in a server's file, the format description says so.
    bool in_use = false;
    WallTime first_time; ///< Of its first event, to the second.
    std::uint64_t inode = 0;

    std::uint64_t position_of(std::uint64_t offset) const { return start.offset + (offset - head_size); }
    LogPosition end() const { return {start.file, position_of(size)}; }
    bool is_same_file(const Segment& other) const { return start == other.start && inode == other.inode; }
    bool empty() const { return size == head_size; }
    bool holds(const LogPosition& position) const { return start <= position && position < end(); }
};

std::string segment_name(const LogPosition& start);
/// Empty if the file is gone or is no segment.
std::optional<Segment> read_segment(const std::filesystem::path& path);

/// The end of what is whole and sound in a segment.
struct SegmentEnd {
    std::uint64_t size = 0;
    LogPosition position;
    std::string format_event;
    std::string last_event; ///< Empty if there is none.
    GtidMarks marks;
    bool anonymous = false; ///< The last transaction has no GTID.
};

/// Reads all of it. Throws Error if it cannot be opened.
SegmentEnd find_end(const Segment& segment);

/// Opens a segment's file for writing, and keeps others from writing or dropping it. Fails if another has it.
OpenResult claim_segment(const std::filesystem::path& path, OpenMode mode = OpenMode::Write);
/// Throws SystemError.
void mark_in_use(const OpenFile& file);
/// Cuts it to `size`, and marks it as closed once the rest is safe on disk. Returns why that failed.
std::error_code close_segment(const OpenFile& file, std::uint64_t size);

} // namespace relaylens::log
