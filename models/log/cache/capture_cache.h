#pragma once

#include "models/log/cache/log_copy.h"

namespace relaylens::log {

constexpr std::uint64_t default_capture_quota = std::uint64_t{4} << 30;
constexpr std::uint64_t min_capture_quota = 64 << 10;
/// Left free on the disk, so that the monitor can go on recording its history.
constexpr std::uint64_t default_disk_reserve = 100 << 20;

/// Reads "4 GB", "500m" or "1.5GiB", in powers of 1024. Throws UsageError.
std::uint64_t parse_quota(std::string_view text);

/// The captures of all servers, in owner-only files under one quota. Any number of threads and
/// windows may use the same one. Nothing is created until a server is opened.
///
/// What is captured of a server is new until the last window that opened that server has closed. Then it is
/// erased or, if the user has chosen so, kept.
class CaptureCache {
public:
    struct Usage {
        std::uint64_t bytes = 0, quota = 0;
        std::uint64_t kept_bytes = 0; ///< Of `bytes`, what is not new.
        bool keeps_new = false;
    };

    /// The quota is remembered in `quota_file`; by default, in `parent`.
    explicit CaptureCache(const std::filesystem::path& parent, std::filesystem::path quota_file = {},
                          std::uint64_t disk_reserve = default_disk_reserve);

    const std::filesystem::path& folder() const { return folder_; }
    std::uint64_t quota() const;
    /// Drops what no longer fits.
    void set_quota(std::uint64_t bytes) const;
    Usage usage() const;

    /// The user's choice, which is remembered beside the quota.
    bool keeps_new() const;
    void set_keeps_new(bool keep) const;
    /// The same cache, for one window. When the last copy of the result is gone, it calls `settle`.
    CaptureCache for_window() const;
    /// For a copy made by `for_window`: keeps `settle` away from that server's capture while the window
    /// lasts.
    void hold(const std::string& route) const;
    /// Erases or keeps what is new of the servers that no window holds. Throws Error.
    void settle() const;

    /// Of the server at `route`, oldest first. Only the last can be of the log that it has now.
    std::vector<LogCopy> copies_of(const std::string& route) const;
    /// Starts the copy that follows `disproved`, unless another window just has. Returns the last copy.
    LogCopy begin_copy(const std::string& route, const std::optional<LogCopy>& disproved,
                       const std::string& identity) const;

    /// Drops the oldest segments until `bytes` more fit. Returns how many may now be written: at least
    /// `bytes`, or 0 if they cannot fit. What is kept does not count against what will be erased.
    std::uint64_t make_room(std::uint64_t bytes) const { return make_room(bytes, quota(), !keeps_new()); }

    /// Throws Error if writing `bytes` more would eat into the disk's reserve.
    void require_disk_space(std::uint64_t bytes) const;

    void erase(const std::string& route) const;
    void erase_all() const;

private:
    class Holds;

    std::uint64_t make_room(std::uint64_t bytes, std::uint64_t limit, bool spare_kept) const;
    std::filesystem::path keep_file() const { return quota_file_.parent_path() / "keep-captures"; }
    std::vector<LogCopy> all_copies() const;
    OpenResult lock() const;

    std::filesystem::path folder_;
    std::filesystem::path quota_file_;
    std::uint64_t disk_reserve_;
    std::shared_ptr<Holds> holds_;
};

} // namespace relaylens::log
