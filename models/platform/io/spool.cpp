#include "models/platform/io/spool.h"

#include "models/base/error.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace relaylens {
namespace {

constexpr std::size_t piece_size = 256 << 10;
/// Left free for others: the disk may be a server's.
constexpr std::uint64_t disk_reserve = 100 << 20;

/// /tmp is often kept in memory.
std::string spool_folder() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

} // namespace

Spool::Spool(std::size_t memory) : buffer_(memory, [this](std::string_view bytes) { store(bytes); }) {}

void Spool::store(std::string_view bytes) {
    if (!file_) {
        file_description_ = "a temporary file in " + spool_folder() + " (TMPDIR names another folder)";
        auto path = spool_folder() + "/relaylens-XXXXXX";
        file_ = UniqueFd(::mkostemp(path.data(), O_CLOEXEC));
        if (!file_ || ::unlink(path.c_str()) != 0)
            throw SystemError("Cannot create " + file_description_, last_error());
    }
    // Some file systems do not tell their size.
    if (struct statvfs disk{}; stored_ > disk_reserve && ::fstatvfs(file_.get(), &disk) == 0 &&
                               disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < disk_reserve)
        throw SystemError("Cannot write " + file_description_,
                          std::make_error_code(std::errc::no_space_on_device));
    ::lseek(file_.get(), static_cast<off_t>(stored_), SEEK_SET);
    write_all(file_.get(), bytes, file_description_);
    stored_ += bytes.size();
}

void Spool::truncate(std::uint64_t size) {
    stored_ = std::min(stored_, size);
    buffer_.advance_to(buffer_.room(0) - (this->size() - size));
}

std::string_view Spool::read(std::uint64_t begin, std::uint64_t end, std::string& storage) const {
    if (begin >= stored_)
        return buffer_.view().substr(begin - stored_, end - begin);
    storage.resize(std::min(end, stored_) - begin);
    if (::pread(file_.get(), storage.data(), storage.size(), static_cast<off_t>(begin)) !=
        std::ssize(storage))
        throw SystemError("Cannot read " + file_description_, last_error());
    return storage.append(buffer_.view().substr(0, end - begin - storage.size()));
}

void Spool::copy(std::uint64_t begin, std::uint64_t end, const WriteBytes& output) const {
    for (std::string storage; begin < end;) {
        auto piece = read(begin, std::min(end, begin + piece_size), storage);
        if (const auto* line_end = static_cast<const char*>(::memrchr(piece.data(), '\n', piece.size())))
            piece = {piece.data(), line_end + 1};
        output(piece);
        begin += piece.size();
    }
}

} // namespace relaylens
