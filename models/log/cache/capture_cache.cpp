#include "models/log/cache/capture_cache.h"

#include "models/base/text.h"
#include "models/log/cache/disk.h"
#include "models/log/size_unit.h"
#include "models/platform/io/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>

namespace relaylens::log {
namespace {

/// What the user has just gone to is old, but is dropped last for this long.
constexpr std::chrono::minutes fetch_grace{15};

constexpr std::string_view doomed_name = ".erasing";

struct DropCandidate {
    bool just_fetched = false;
    bool behind_fetched = false;
    /// When it begins, to the second, and then when it was written.
    std::pair<WallTime, std::filesystem::file_time_type> time;
    const LogCopy* copy = nullptr;
    Segment segment;
};

/// In the order in which they go.
std::vector<DropCandidate> drop_candidates(const std::vector<LogCopy>& copies, bool spare_kept) {
    std::vector<DropCandidate> candidates;
    for (const LogCopy& copy : copies) {
        const CacheManifest manifest = copy.manifest();
        const bool recent = wall_now() < manifest.fetched_at + fetch_grace;
        // Times in a log may step back; its segments go in their order all the same.
        decltype(DropCandidate::time) time;
        bool behind_fetched = false;
        const std::vector<Segment> segments = copy.segments();
        const auto new_segments = copy.new_segments();
        for (const Segment& segment : segments) {
            if (spare_kept && !new_segments.contains(segment.path.filename()))
                continue;
            std::error_code gone;
            time = std::max(time, {segment.first_time, std::filesystem::last_write_time(segment.path, gone)});
            const bool fetched = recent && manifest.fetched.overlaps({segment.start, segment.end()});
            candidates.push_back({fetched, behind_fetched && !fetched, time, &copy, segment});
            behind_fetched |= fetched;
        }
    }
    std::ranges::stable_sort(candidates, {},
                             [](const DropCandidate& one) { return std::pair(one.just_fetched, one.time); });
    return candidates;
}

void erase_tree(const std::filesystem::path& folder) {
    // Under a new name, no writer can add to it while it is emptied.
    const auto doomed = folder.parent_path() / doomed_name;
    std::error_code failure;
    std::filesystem::remove_all(doomed, failure);
    std::filesystem::rename(folder, doomed, failure);
    if (!failure)
        std::filesystem::remove_all(doomed, failure);
    if (failure && failure != std::errc::no_such_file_or_directory)
        throw SystemError("Cannot erase " + folder.string(), failure);
}

/// In `pattern`, 9 stands for a digit and X for a letter or digit. Whatever else people put there is theirs.
std::vector<std::filesystem::path> folders_named(const std::filesystem::path& parent,
                                                 std::string_view pattern) {
    const auto fits = [](unsigned char wanted, unsigned char c) {
        return wanted == '9' ? std::isdigit(c) != 0 : wanted == 'X' ? std::isalnum(c) != 0 : c == wanted;
    };
    std::vector<std::filesystem::path> folders = entries_of(parent);
    std::erase_if(folders, [&](const std::filesystem::path& entry) {
        std::error_code gone;
        return !std::ranges::equal(pattern, entry.filename().native(), fits) ||
               !std::filesystem::is_directory(entry, gone);
    });
    return folders;
}

std::vector<LogCopy> copies_in(const std::filesystem::path& server) {
    const auto folders = folders_named(server, "999999-XXXXXX");
    return {folders.begin(), folders.end()};
}

void remove_if_empty(const std::filesystem::path& server) {
    // A window that was killed while it erased has left this.
    std::error_code kept_for_what_is_not_ours;
    std::filesystem::remove_all(server / doomed_name, kept_for_what_is_not_ours);
    if (is_directory(symlink_status(server, kept_for_what_is_not_ours)))
        try_remove(server);
}

void erase_server(const std::filesystem::path& server) {
    for (const LogCopy& copy : copies_in(server))
        erase_tree(copy.folder());
    remove_if_empty(server);
}

/// Windows that have opened the server share a lock on it. It lies outside the folder, which may be erased.
std::filesystem::path hold_file(const std::filesystem::path& server) {
    return server.parent_path() / ('.' + server.filename().native() + ".held");
}

/// The first release kept each stream in a locked folder, and left it behind when it was killed.
void erase_first_release_orphans(const std::filesystem::path& parent) {
    for (const auto& entry : folders_named(parent, "stream-XXXXXX")) {
        if (OpenFile::lock(entry, Lock::ExclusiveIfFree))
            erase_tree(entry);
    }
}

} // namespace

std::uint64_t parse_quota(std::string_view text) {
    const std::string_view typed = trimmed(text);
    const std::size_t unit_start = std::min(typed.find_first_not_of("0123456789."), typed.size());
    const auto number = parse_number<double>(typed.substr(0, unit_start));
    const auto unit = size_unit(trimmed(typed.substr(unit_start)));
    // A bare 500 is hardly meant as bytes.
    if (!number || !unit || *unit == 1)
        throw UsageError(fmt::format("'{}' is not a size. Write it as 500 MB or 4 GB.", printable(text)));
    constexpr std::uint64_t max_quota = std::uint64_t{1000} << 40;
    const double bytes = *number * *unit;
    if (bytes < min_capture_quota || bytes > max_quota)
        throw UsageError(fmt::format("The quota must be between {} and {}.", format_bytes(min_capture_quota),
                                     format_bytes(max_quota)));
    return static_cast<std::uint64_t>(bytes);
}

class CaptureCache::Holds {
public:
    explicit Holds(CaptureCache cache) : cache_(std::move(cache)) {}
    Holds(const Holds&) = delete;
    Holds& operator=(const Holds&) = delete;

    ~Holds() {
        locks_.clear();
        try {
            cache_.settle();
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next start tries again
        }
    }

    void add(const std::string& route) {
        const std::scoped_lock guard(mutex_);
        if (locks_.contains(route))
            return;
        create_private_folder(cache_.folder_);
        const auto held = cache_.lock();
        const auto path = hold_file(cache_.folder_ / escape_name(route));
        auto file = OpenFile::lock(path, Lock::Shared, OpenMode::CreateIfMissing);
        if (!file)
            throw SystemError("Cannot lock " + path.string(), file.error());
        locks_.emplace(route, std::move(*file));
    }

private:
    CaptureCache cache_;
    std::mutex mutex_;
    std::map<std::string, OpenFile> locks_;
};

CaptureCache::CaptureCache(const std::filesystem::path& parent, std::filesystem::path quota_file,
                           std::uint64_t disk_reserve)
    : folder_(parent / "captures"),
      quota_file_(quota_file.empty() ? parent / "cache-quota" : std::move(quota_file)),
      disk_reserve_(disk_reserve) {}

std::uint64_t CaptureCache::quota() const {
    const auto text = read_small_file(quota_file_);
    try {
        return text ? parse_quota(*text) : default_capture_quota;
    } catch (const UsageError& mistake) {
        throw Error(fmt::format("{}: {}", quota_file_.string(), mistake.what()));
    }
}

void CaptureCache::set_quota(std::uint64_t bytes) const {
    // Dropping comes first, as a full disk has no room even for the number.
    make_room(0, bytes, false);
    create_private_folder(quota_file_.parent_path());
    replace_file(quota_file_, fmt::format("{} KB\n", bytes >> 10));
}

CaptureCache::Usage CaptureCache::usage() const {
    Usage usage{.quota = quota(), .keeps_new = keeps_new()};
    for (const LogCopy& copy : all_copies()) {
        const auto paths = entries_of(copy.folder());
        const auto new_segments = copy.new_segments();
        for (const auto& path : paths) {
            std::error_code gone;
            const auto size = std::filesystem::file_size(path, gone);
            usage.bytes += gone ? 0 : size;
            usage.kept_bytes += gone || new_segments.contains(path.filename()) ? 0 : size;
        }
    }
    return usage;
}

bool CaptureCache::keeps_new() const {
    std::error_code unreadable;
    return exists(keep_file(), unreadable);
}

void CaptureCache::set_keeps_new(bool keep) const {
    if (keep) {
        create_private_folder(keep_file().parent_path());
        replace_file(keep_file(), "While this file exists, Relaylens keeps its captures after quitting.\n");
    } else if (std::error_code failure; !remove(keep_file(), failure) && failure) {
        throw SystemError("Cannot remove " + keep_file().string(), failure);
    }
}

CaptureCache CaptureCache::for_window() const {
    CaptureCache cache = *this;
    cache.holds_ = std::make_shared<Holds>(*this);
    return cache;
}

void CaptureCache::hold(const std::string& route) const {
    if (holds_)
        holds_->add(route);
}

void CaptureCache::settle() const {
    const auto held = lock();
    const bool keep = keeps_new();
    std::exception_ptr failure;
    for (const auto& server : entries_of(folder_)) {
        const auto hold = hold_file(server);
        if (exists(hold) && !OpenFile::lock(hold, Lock::ExclusiveIfFree))
            continue;
        try_remove(hold);
        for (const LogCopy& copy : copies_in(server)) {
            try {
                keep ? copy.keep_new() : copy.erase_new();
                if (entries_of(copy.folder()).empty())
                    erase_tree(copy.folder());
            } catch (const Error&) {
                failure = std::current_exception();
            }
        }
        remove_if_empty(server);
    }
    if (failure)
        std::rethrow_exception(failure);
}

std::vector<LogCopy> CaptureCache::copies_of(const std::string& route) const {
    return copies_in(folder_ / escape_name(route));
}

std::vector<LogCopy> CaptureCache::all_copies() const {
    std::vector<LogCopy> copies;
    for (const auto& server : entries_of(folder_))
        copies.append_range(copies_in(server));
    return copies;
}

OpenResult CaptureCache::lock() const {
    return OpenFile::lock(folder_, Lock::Exclusive);
}

LogCopy CaptureCache::begin_copy(const std::string& route, const std::optional<LogCopy>& disproved,
                                 const std::string& identity) const {
    create_private_folder(folder_);
    const auto held = lock();
    erase_first_release_orphans(folder_.parent_path());
    const std::vector<LogCopy> copies = copies_of(route);
    if (!copies.empty() && copies.back() != disproved)
        return copies.back();
    const std::string last = copies.empty() ? "" : copies.back().folder().filename();
    const auto server = folder_ / escape_name(route);
    create_private_folder(server);
    // It gets its name when its manifest is in it. The random part tells it from one that was erased.
    const std::string draft = create_unique_folder(server / ".");
    LogCopy(draft).edit_manifest([&](CacheManifest& manifest) { manifest = {identity, !copies.empty()}; });
    const auto folder =
        server / fmt::format("{:06}-{}", parse_number<unsigned>(last.substr(0, 6)).value_or(0) + 1,
                             draft.substr(draft.size() - 6));
    std::error_code failure;
    std::filesystem::rename(draft, folder, failure);
    if (failure)
        throw SystemError("Cannot create " + folder.string(), failure);
    for (const LogCopy& earlier : copies) {
        if (entries_of(earlier.folder()).empty())
            erase_tree(earlier.folder());
    }
    return LogCopy(folder);
}

std::uint64_t CaptureCache::make_room(std::uint64_t bytes, std::uint64_t limit, bool spare_kept) const {
    const auto held = lock();
    // Room is handed out in steps, so that the cache is not counted for each write.
    const std::uint64_t step = std::min<std::uint64_t>(limit / 64, 4 << 20);
    const std::uint64_t granted = bytes == 0 ? 0 : std::max(bytes, step);
    const std::vector<LogCopy> copies = all_copies();
    const std::vector<DropCandidate> candidates = drop_candidates(copies, spare_kept);
    std::uint64_t needed = granted;
    for (const DropCandidate& candidate : candidates)
        needed += candidate.segment.size + (candidate.segment.in_use ? step : 0);
    // A hole in the middle of a copy has it indexed anew, so one large hole is made, not many small ones.
    std::uint64_t spare = 0;
    for (const DropCandidate& candidate : candidates) {
        const bool wanted = needed + (candidate.behind_fetched ? spare : 0) > limit && granted <= limit;
        if (wanted && candidate.copy->drop(candidate.segment)) {
            needed -= candidate.segment.size;
            spare = candidate.behind_fetched ? limit / 8 : spare;
        }
    }
    return needed <= limit ? granted : 0;
}

void CaptureCache::require_disk_space(std::uint64_t bytes) const {
    std::error_code erased;
    const std::filesystem::space_info disk = std::filesystem::space(folder_, erased);
    // Some file systems do not tell their size.
    if (!erased && disk.capacity > 0 && disk.available < bytes + disk_reserve_)
        throw Error(
            fmt::format("The disk of {} is nearly full, and its last {} are left for the history. Free "
                        "some space or lower the cache's quota, and try again.",
                        folder_.string(), format_bytes(disk_reserve_)));
}

void CaptureCache::erase(const std::string& route) const {
    const auto held = lock();
    erase_server(folder_ / escape_name(route));
}

void CaptureCache::erase_all() const {
    const auto held = lock();
    erase_first_release_orphans(folder_.parent_path());
    for (const auto& server : entries_of(folder_))
        erase_server(server);
}

} // namespace relaylens::log
