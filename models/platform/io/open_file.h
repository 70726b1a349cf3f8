#pragma once

#include "models/platform/io/unique_fd.h"

#include <cstdint>
#include <expected>
#include <filesystem>
#include <span>
#include <stop_token>
#include <string>

namespace relaylens {

/// All but `Read` read and write. What is created is for its owner only, and never behind a link.
enum class OpenMode : std::uint8_t { Read, Write, CreateIfMissing, CreateNew };

enum class Lock : std::uint8_t {
    Shared,
    Exclusive,
    ExclusiveIfFree, ///< Fails with `operation_would_block` in place of waiting.
};

struct FileStatus {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::pair<std::int64_t, std::int64_t> modified; ///< Seconds and nanoseconds.
    bool deleted = false;

    auto operator<=>(const FileStatus&) const = default;
};

class OpenFile;
using OpenResult = std::expected<OpenFile, std::error_code>;

/// A file, folder or pipe. Opening a named pipe does not wait for its writer. Calls throw SystemError.
class OpenFile {
public:
    OpenFile() = default;
    explicit OpenFile(const std::filesystem::path& path, OpenMode mode = OpenMode::Read);
    /// `name` is what messages call it.
    OpenFile(UniqueFd fd, std::string name) : fd_(std::move(fd)), name_(std::move(name)) {}

    static OpenResult try_open(const std::filesystem::path& path, OpenMode mode = OpenMode::Read);
    /// The lock is held until the result is destroyed or the process ends.
    [[nodiscard]] static OpenResult lock(const std::filesystem::path& path, Lock kind,
                                         OpenMode mode = OpenMode::Read);
    static OpenFile standard_input();

    explicit operator bool() const { return static_cast<bool>(fd_); }
    FileStatus status() const;

    /// Waits for the next bytes, and returns how many came: 0 at the end. Throws Cancelled.
    std::size_t read(std::span<char> room, const std::stop_token& stop) const;
    /// Fills `room`, unless the file ends first. Several threads may call it at once.
    std::size_t read_at(std::uint64_t offset, std::span<char> room) const;
    void write_at(std::uint64_t offset, std::string_view bytes) const;
    void truncate(std::uint64_t size) const;
    /// Returns once the content is safe on disk.
    void sync() const;

private:
    UniqueFd fd_;
    std::string name_;
};

} // namespace relaylens
