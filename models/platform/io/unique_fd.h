#pragma once

#include <string_view>
#include <system_error>
#include <utility>

namespace relaylens {

class UniqueFd {
public:
    UniqueFd() = default;
    explicit UniqueFd(int fd) : fd_(fd) {}
    UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    UniqueFd& operator=(UniqueFd&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~UniqueFd();

    /// Never has the number of a standard stream. Empty if that fails.
    static UniqueFd duplicate(int fd);

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_ = -1;
};

/// Writes all of `bytes`, or throws an Error that calls the target `name`.
void write_all(int fd, std::string_view bytes, std::string_view name);

/// errno, for the files of this folder.
std::error_code last_error();

} // namespace relaylens
