#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What the cache asks of the file system. Another window may change or erase any of it at any moment.
namespace relaylens::log {

/// One word that is safe as a file name, whatever a server has called the thing.
std::string escape_name(std::string_view name);
std::string unescape_name(std::string_view word);

/// Returns whether it was there and is gone.
bool try_remove(const std::filesystem::path& path);

/// Sorted, without hidden ones. Empty if the folder is gone.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

} // namespace relaylens::log
