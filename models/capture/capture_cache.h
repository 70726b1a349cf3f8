#pragma once

#include "models/base/unique_fd.h"
#include "models/binlog/decoder.h"

#include <deque>
#include <filesystem>
#include <functional>

namespace relaylens::capture {

constexpr std::uint64_t default_capture_quota = std::uint64_t{4} << 30;

/// Keeps a stream in ordinary, owner-only binlog files, dropping the oldest file to stay within a quota.
/// The files live in a folder of their own, which goes when the cache does.
class CaptureCache {
public:
    struct Listener {
        /// `run` can now be read at `offset` in `file`.
        std::function<void(const binlog::EventRun& run, const std::filesystem::path& file,
                           std::uint64_t offset)>
            stored;
        /// `file` is about to be deleted.
        std::function<void(const std::filesystem::path& file)> dropping;
    };

    /// Also erases the captures below `parent` that a killed program left behind.
    CaptureCache(const std::filesystem::path& parent, std::uint64_t quota, Listener listener);
    ~CaptureCache();

    /// `format` is the format description event of the run's log. Throws Error if the disk is full, or if one
    /// transaction exceeds the quota.
    void append(binlog::EventRun run, binlog::Bytes format);

    const std::filesystem::path& folder() const { return folder_; }
    std::uint64_t size() const { return size_; }

private:
    struct File {
        std::filesystem::path path;
        std::uint64_t size = 0;
    };

    void start_file(std::string_view log_name);
    void store(const binlog::EventRun& run);
    void write(binlog::Bytes bytes);
    std::size_t bytes_before_cut(binlog::Bytes events) const;

    std::filesystem::path folder_;
    UniqueFd folder_lock_;
    std::uint64_t quota_;
    Listener listener_;

    std::deque<File> files_;
    UniqueFd newest_;
    std::string log_name_;
    unsigned files_started_ = 0;
    std::uint64_t size_ = 0;
};

} // namespace relaylens::capture
