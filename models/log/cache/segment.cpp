#include "models/log/cache/segment.h"

#include "models/base/text.h"
#include "models/binlog/event_time.h"
#include "models/log/cache/disk.h"
#include "models/log/files/log_file.h"

#include <fmt/format.h>

#include <array>

namespace relaylens::log {
namespace {

/// The checksum of a format description leaves this flag out.
void write_in_use_flag(const OpenFile& file, char flags) {
    file.write_at(LogFile::first_position + 17, {&flags, 1});
}

void advance_to_end(const LogFile& file, const Segment& segment, SegmentEnd& end) {
    Block block;
    file.read(LogFile::first_position, block, binlog::header_size);
    end.format_event = block.bytes.view();
    const binlog::Format format = binlog::parse_format(end.format_event);
    binlog::Boundaries boundaries;
    binlog::TransactionId open;
    for (std::uint64_t offset = segment.head_size; file.read(offset, block);) {
        for (binlog::Bytes rest = block.bytes.view(); !rest.empty();) {
            const binlog::Event event = binlog::event_at(rest, offset, format);
            binlog::verify_checksum(event);
            const auto step = boundaries.next(event, format);
            rest.remove_prefix(event.bytes.size());
            offset += event.bytes.size();
            if (binlog::is_gtid(event.type()))
                open = binlog::parse_gtid(event).id;
            if (boundaries.inside())
                continue;
            if (step.ends) {
                end.anonymous = std::holds_alternative<std::monostate>(open);
                end.marks.add(std::exchange(open, {}));
            } else {
                end.marks.add(event);
            }
            end.size = offset;
            end.last_event = event.bytes;
        }
    }
}

} // namespace

std::string segment_name(const LogPosition& start) {
    return fmt::format("{}-{:012}", escape_name(start.file), start.offset);
}

std::optional<Segment> read_segment(const std::filesystem::path& path) {
    const std::string name = path.filename();
    const std::size_t dash = name.rfind('-');
    const auto offset = parse_number<std::uint64_t>(std::string_view(name).substr(dash + 1));
    const auto file = OpenFile::try_open(path);
    if (dash == std::string::npos || !offset || !file)
        return std::nullopt;
    try {
        std::array<char, 1024> buffer{};
        const binlog::Bytes head(buffer.data(), file->read_at(0, buffer));
        if (!head.starts_with(binlog::file_magic))
            return std::nullopt;
        const FileStatus status = file->status();
        const binlog::Event format = binlog::event_at(head.substr(LogFile::first_position), 0, {});
        const std::size_t head_size = LogFile::first_position + format.bytes.size();
        const binlog::Event first =
            head.size() >= head_size + binlog::header_size ? binlog::Event{head.substr(head_size)} : format;
        return Segment{
            path,        {unescape_name(name.substr(0, dash)), *offset}, head_size,
            status.size, binlog::parse_format(format.bytes).in_use,      binlog::header_time(first),
            status.inode};
    } catch (const Error&) {
        return std::nullopt;
    }
}

SegmentEnd find_end(const Segment& segment) {
    const LogFile file(segment.path);
    SegmentEnd end{.size = segment.head_size};
    try {
        advance_to_end(file, segment, end);
    } catch (const SystemError&) {
        throw;
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): what is sound ends at the damage
    }
    end.position = {segment.start.file, segment.position_of(end.size)};
    return end;
}

OpenResult claim_segment(const std::filesystem::path& path, OpenMode mode) {
    return OpenFile::lock(path, Lock::ExclusiveIfFree, mode);
}

void mark_in_use(const OpenFile& file) {
    write_in_use_flag(file, binlog::event_flag::in_use);
}

std::error_code close_segment(const OpenFile& file, std::uint64_t size) {
    try {
        file.truncate(size);
        file.sync();
        write_in_use_flag(file, 0);
        return {};
    } catch (const SystemError& failure) {
        return failure.code();
    }
}

} // namespace relaylens::log
