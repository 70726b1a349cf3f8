#pragma once

#include "models/log/event_source.h"
#include "models/platform/io/open_file.h"

#include <filesystem>

namespace relaylens::log {

class DecompressedLog;

/// A binlog or relay log on disk, which may be compressed or still grow. Several threads may read it at once.
class LogFile {
public:
    static constexpr std::uint64_t first_position = 4;

    /// Throws an Error that says what the file is instead, and what to do.
    explicit LogFile(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }
    /// The server's name for it.
    const std::string& name() const { return name_; }
    bool compressed() const { return decompressed_ != nullptr; }
    /// At this moment; of a compressed log, as far as it has been read.
    std::uint64_t size() const;
    /// How many bytes on disk have been read to reach `position`, which is the furthest read so far.
    std::uint64_t stored_position(std::uint64_t position) const;
    /// Whether it has been removed since it was opened.
    bool deleted() const;
    /// The first format description, as it is now; null while the file is too short to hold it.
    std::shared_ptr<const binlog::Format> format() const;

    /// Fills `block` with the whole events in `size` bytes from `position`, or with the one event that is
    /// larger. Returns false if no whole event is there (yet). Throws LogFault for an impossible size.
    bool read(std::uint64_t position, Block& block, std::size_t size = block_size) const;
    /// For when `read` finds no whole event at `position`. Throws LogFault unless the file ends there, or is
    /// the last of its log and the server is still writing the event.
    void require_sound_end(std::uint64_t position, bool is_last_log) const;

private:
    void read_bytes(std::uint64_t position, std::size_t size, ByteBuffer& bytes) const;

    std::filesystem::path path_;
    std::string name_;
    OpenFile file_;
    std::shared_ptr<DecompressedLog> decompressed_;
};

/// The logs that files, `.index` files and folders stand for, in order and once each. Throws Error,
/// also for a file in a folder that may be a log but can be neither read nor given its place.
std::vector<std::filesystem::path> list_logs(const std::vector<std::filesystem::path>& paths);

} // namespace relaylens::log
