#pragma once

#include "models/log/cache/cache_manifest.h"
#include "models/log/cache/segment.h"

#include <functional>
#include <set>

namespace relaylens::log {

class CaptureErased : public Error {
public:
    CaptureErased() : Error("The capture has been erased. Resume starts a new one.") {}
};

/// A folder with the cached parts of one log. A server gets a new one whenever its log is reset, restored or
/// replaced, so within it a position always means the same bytes. Any thread or process may use it.
class LogCopy {
public:
    /// Who may write where. Between them they keep segments from overlapping.
    enum class Right : std::uint8_t { PastTheEnd, IntoHoles };

    explicit LogCopy(std::filesystem::path folder) : folder_(std::move(folder)) {}

    const std::filesystem::path& folder() const { return folder_; }
    bool operator==(const LogCopy&) const = default;

    /// In log order.
    std::vector<Segment> segments() const;
    /// Of its first event; empty if it has none.
    std::optional<WallTime> first_time() const;
    CacheManifest manifest() const;
    /// Throws CaptureErased.
    void edit_manifest(const std::function<void(CacheManifest&)>& change) const;
    /// The same for what may be lost without harm, so that a full disk keeps nobody from reading or dropping.
    void note_if_room(const std::function<void(CacheManifest&)>& change) const;

    /// Held until the result is destroyed or the process ends. Empty if another has it.
    [[nodiscard]] OpenFile try_claim(Right right) const;
    /// Creates a segment, or opens the one of that name, and marks it as in use. Throws Error.
    OpenFile open_segment(const LogPosition& start, binlog::Bytes format_event) const;
    /// Cuts off what is torn or damaged, unless the segment is being written, and deletes it if
    /// nothing is left. Returns whether it could.
    bool repair(const Segment& segment) const;
    /// The segments, after repairing those whose writer was killed.
    std::vector<Segment> repaired_segments() const;
    /// Deletes it for the quota, unless it is being written. Returns whether it could.
    bool drop(const Segment& segment) const;

    /// The names of the segments begun since the last `keep_new` or `erase_new`.
    std::set<std::string> new_segments() const;
    void keep_new() const;
    /// Puts the copy back as it was before the first of those was begun. Throws Error.
    void erase_new() const;

private:
    void note_new_segment(const std::string& name) const;
    OpenResult lock() const;

    std::filesystem::path folder_;
};

} // namespace relaylens::log
