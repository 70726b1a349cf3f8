#include "models/log/files/decompressed_log.h"

#include "models/base/error.h"
#include "models/base/text.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace relaylens::log {
namespace {

/// A log ends after the transaction that takes it past 1 GB. One that is much larger and hardly has content
/// is not worth the disk.
constexpr std::uint64_t max_unquestioned_size = std::uint64_t{2} << 30;
constexpr std::uint64_t max_ratio = 100;

} // namespace

std::shared_ptr<DecompressedLog> DecompressedLog::open(const std::filesystem::path& path) {
    const FileStatus key = OpenFile(path).status();
    static std::mutex mutex;
    static std::map<FileStatus, std::weak_ptr<DecompressedLog>> open_logs;
    const std::scoped_lock lock(mutex);
    std::erase_if(open_logs, [](const auto& entry) { return entry.second.expired(); });
    auto log = open_logs[key].lock();
    if (!log)
        open_logs[key] = log = std::make_shared<DecompressedLog>(path);
    return log;
}

DecompressedLog::DecompressedLog(const std::filesystem::path& path) : input_(std::in_place, path) {}

void DecompressedLog::read(std::uint64_t position, std::size_t size, ByteBuffer& bytes) {
    const std::uint64_t end = std::min(extend_to(position + size), position + size);
    const std::shared_lock lock(mutex_);
    copy_.copy(position, end, [&](std::string_view piece) { bytes.append(piece); });
}

std::uint64_t DecompressedLog::extend_to(std::uint64_t end) {
    if (const std::shared_lock lock(mutex_); !input_ || copy_.size() >= end)
        return copy_.size();
    const std::scoped_lock lock(mutex_);
    try {
        for (ByteBuffer piece; input_ && copy_.size() < end; piece.clear()) {
            if (copy_.size() > std::max(max_unquestioned_size, max_ratio * stored_position_))
                throw Error(fmt::format("{} holds more than {} and {} times its size. Decompress it first.",
                                        input_->label(), format_bytes(max_unquestioned_size), max_ratio));
            const bool more = input_->read(piece, 32 << 10, {});
            stored_position_ = input_->stored_position();
            copy_.text().append(piece.view());
            copy_.text().end_record();
            if (!more)
                input_.reset();
        }
    } catch (const Error&) {
        damage_ = std::current_exception();
        input_.reset();
    }
    return copy_.size();
}

std::uint64_t DecompressedLog::stored_position() const {
    const std::shared_lock lock(mutex_);
    return stored_position_;
}

void DecompressedLog::require_undamaged() const {
    const std::shared_lock lock(mutex_);
    if (damage_)
        std::rethrow_exception(damage_);
}

} // namespace relaylens::log
