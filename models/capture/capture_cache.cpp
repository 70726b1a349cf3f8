#include "models/capture/capture_cache.h"

#include "models/base/files.h"
#include "models/base/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

namespace relaylens::capture {
namespace {

constexpr std::string_view capture_folder_prefix = "stream-";
/// Dropping one file then frees a small part of the quota.
constexpr std::uint64_t files_per_quota = 32;

/// Empty if another holds the lock and `operation` does not wait.
UniqueFd lock_folder(const std::filesystem::path& folder, int operation) {
    UniqueFd fd(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return fd && ::flock(fd.get(), operation) == 0 ? std::move(fd) : UniqueFd();
}

void erase_orphaned_captures(const std::filesystem::path& parent) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
        if (entry.path().filename().native().starts_with(capture_folder_prefix) &&
            lock_folder(entry.path(), LOCK_EX | LOCK_NB))
            std::filesystem::remove_all(entry.path(), ignored);
    }
}

} // namespace

CaptureCache::CaptureCache(const std::filesystem::path& parent, std::uint64_t quota, Listener listener)
    : quota_(quota), listener_(std::move(listener)) {
    create_private_folder(parent);
    // Keeps others from taking the new folder for an orphan before it is locked.
    const UniqueFd parent_lock = lock_folder(parent, LOCK_EX);
    erase_orphaned_captures(parent);
    std::string name = fmt::format("{}/{}XXXXXX", parent.native(), capture_folder_prefix);
    if (!::mkdtemp(name.data()))
        throw SystemError("Cannot create a folder for the capture in " + parent.string());
    folder_ = name;
    folder_lock_ = lock_folder(folder_, LOCK_EX);
}

CaptureCache::~CaptureCache() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void CaptureCache::append(binlog::EventRun run, binlog::Bytes format) {
    constexpr std::uint64_t format_position = binlog::file_magic.size();
    while (!run.bytes.empty()) {
        if (run.file != log_name_ || bytes_before_cut(run.bytes) == 0)
            start_file(run.file);
        if (files_.back().size == 0)
            write(binlog::file_magic);
        if (files_.back().size == format_position && run.position != format_position)
            store({run.file, format_position, format});
        // At least one event goes into a new file, however small the quota.
        const std::size_t first = binlog::announced_size(run.bytes);
        const std::size_t size = std::max(first, bytes_before_cut(run.bytes));
        store({run.file, run.position, run.bytes.substr(0, size)});
        run.position += size;
        run.bytes.remove_prefix(size);
    }
}

/// A full file ends before the next GTID, so that each file holds whole transactions.
std::size_t CaptureCache::bytes_before_cut(binlog::Bytes events) const {
    const std::uint64_t full = quota_ / files_per_quota;
    if (files_.back().size + events.size() <= full)
        return events.size();
    std::size_t size = 0;
    while (size < events.size()) {
        const binlog::Event event{.bytes = events.substr(size)};
        if (files_.back().size + size >= full && binlog::is_gtid(event.type()))
            break;
        size += binlog::announced_size(event.bytes);
    }
    return size;
}

void CaptureCache::start_file(std::string_view log_name) {
    const std::filesystem::path path = folder_ / fmt::format("capture.{:06}", ++files_started_);
    newest_ = UniqueFd(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!newest_)
        throw SystemError("Cannot create " + path.string());
    files_.push_back({path});
    log_name_ = log_name;
}

void CaptureCache::store(const binlog::EventRun& run) {
    const std::uint64_t offset = files_.back().size;
    write(run.bytes);
    listener_.stored(run, files_.back().path, offset);
}

void CaptureCache::write(binlog::Bytes bytes) {
    if (files_.back().size + bytes.size() > quota_)
        throw Error(
            fmt::format("A transaction in {} is larger than the capture's quota of {}. Open a copy of "
                        "that file instead.",
                        log_name_, format_bytes(quota_)));
    while (size_ + bytes.size() > quota_) {
        listener_.dropping(files_.front().path);
        std::error_code already_gone;
        std::filesystem::remove(files_.front().path, already_gone);
        size_ -= files_.front().size;
        files_.pop_front();
    }
    try {
        write_all(newest_.get(), bytes, files_.back().path.native());
    } catch (const Error&) {
        // Half an event must not stay, as the capture may go on once the disk has room again.
        std::filesystem::resize_file(files_.back().path, files_.back().size);
        throw;
    }
    files_.back().size += bytes.size();
    size_ += bytes.size();
}

} // namespace relaylens::capture
