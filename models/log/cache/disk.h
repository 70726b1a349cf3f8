#pragma once

#include "models/base/unique_fd.h"

#include <filesystem>
#include <string>
#include <vector>

// What the cache asks of the file system. Another window may change or erase any of it at any moment.
namespace relaylens::log {

/// One word that is safe as a file name, whatever a server has called the thing.
std::string escape_name(std::string_view name);
std::string unescape_name(std::string_view word);

/// Sorted, without hidden ones. Empty if the folder is gone.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Locks a file or folder until the result is destroyed or the process ends. `operation` is that of flock.
/// Empty if it is gone, or if another holds the lock and `operation` does not wait.
[[nodiscard]] UniqueFd lock_path(const std::filesystem::path& path, int operation);

} // namespace relaylens::log
