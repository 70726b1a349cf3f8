#pragma once

#include "models/platform/io/unique_fd.h"

#include <filesystem>

namespace relaylens {

/// A new owner-only folder. It is removed with this object, and with this process however that ends.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
    /// A shell waits for this pipe to close, and then removes whatever is left.
    UniqueFd lifeline_;
};

} // namespace relaylens
