#include "models/platform/io/open_file.h"

#include "models/base/error.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace relaylens {

OpenFile::OpenFile(const std::filesystem::path& path, OpenMode mode) {
    auto opened = try_open(path, mode);
    if (!opened)
        throw SystemError("Cannot open " + path.string(), opened.error());
    *this = std::move(*opened);
}

OpenResult OpenFile::try_open(const std::filesystem::path& path, OpenMode mode) {
    constexpr std::array flags{O_RDONLY, O_RDWR, O_RDWR | O_CREAT | O_NOFOLLOW, O_RDWR | O_CREAT | O_EXCL};
    UniqueFd fd(::open(path.c_str(), flags[std::to_underlying(mode)] | O_CLOEXEC | O_NONBLOCK, 0600));
    if (!fd)
        return std::unexpected(last_error());
    return OpenFile(std::move(fd), path);
}

OpenResult OpenFile::lock(const std::filesystem::path& path, Lock kind, OpenMode mode) {
    constexpr std::array operations{LOCK_SH, LOCK_EX, LOCK_EX | LOCK_NB};
    auto file = try_open(path, mode);
    if (file && ::flock(file->fd_.get(), operations[std::to_underlying(kind)]) != 0)
        return std::unexpected(last_error());
    return file;
}

OpenFile OpenFile::standard_input() {
    auto fd = UniqueFd::duplicate(STDIN_FILENO);
    if (!fd)
        throw SystemError("Cannot open standard input", last_error());
    return {std::move(fd), "Standard input"};
}

FileStatus OpenFile::status() const {
    struct stat found{};
    if (::fstat(fd_.get(), &found) != 0)
        throw SystemError("Cannot read " + name_, last_error());
    return {found.st_dev,
            found.st_ino,
            static_cast<std::uint64_t>(found.st_size),
            {found.st_mtim.tv_sec, found.st_mtim.tv_nsec},
            found.st_nlink == 0};
}

std::size_t OpenFile::read(std::span<char> room, const std::stop_token& stop) const {
    constexpr int stop_check_ms = 100;
    for (pollfd input{fd_.get(), POLLIN, 0}; !stop.stop_requested();) {
        if (::poll(&input, 1, stop_check_ms) <= 0)
            continue;
        if (const auto count = ::read(fd_.get(), room.data(), room.size()); count >= 0)
            return count;
        if (errno != EINTR && errno != EAGAIN)
            throw SystemError(name_ + " cannot be read", last_error());
    }
    throw Cancelled();
}

std::size_t OpenFile::read_at(std::uint64_t offset, std::span<char> room) const {
    std::size_t filled = 0;
    while (filled < room.size()) {
        const auto count = ::pread(fd_.get(), room.data() + filled, room.size() - filled,
                                   static_cast<off_t>(offset + filled));
        if (count == 0)
            break;
        if (count > 0)
            filled += count;
        else if (errno != EINTR)
            throw SystemError(fmt::format("Cannot read {} at offset {}", name_, offset + filled),
                              last_error());
    }
    return filled;
}

void OpenFile::write_at(std::uint64_t offset, std::string_view bytes) const {
    if (::lseek(fd_.get(), static_cast<off_t>(offset), SEEK_SET) < 0)
        throw SystemError("Cannot write " + name_, last_error());
    write_all(fd_.get(), bytes, name_);
}

void OpenFile::truncate(std::uint64_t size) const {
    if (::ftruncate(fd_.get(), static_cast<off_t>(size)) != 0)
        throw SystemError("Cannot write " + name_, last_error());
}

void OpenFile::sync() const {
    if (::fdatasync(fd_.get()) != 0)
        throw SystemError("Cannot write " + name_, last_error());
}

} // namespace relaylens
