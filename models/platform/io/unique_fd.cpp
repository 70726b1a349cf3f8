#include "models/platform/io/unique_fd.h"

#include "models/base/error.h"

#include <fcntl.h>
#include <unistd.h>

namespace relaylens {

UniqueFd::~UniqueFd() {
    if (fd_ >= 0)
        ::close(fd_);
}

UniqueFd UniqueFd::duplicate(int fd) {
    return UniqueFd(::fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
    while (!bytes.empty()) {
        const auto count = ::write(fd, bytes.data(), bytes.size());
        if (count >= 0)
            bytes.remove_prefix(count);
        else if (errno != EINTR)
            throw SystemError("Cannot write " + std::string(name), last_error());
    }
}

std::error_code last_error() {
    return {errno, std::generic_category()};
}

} // namespace relaylens
