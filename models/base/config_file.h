#pragma once

#include "models/base/unique_fd.h"

#include <filesystem>
#include <optional>
#include <string>

namespace relaylens {

/// The bytes of a configuration file; empty if it does not exist. Throws Error beyond 16 MB.
std::optional<std::string> read_small_file(const std::filesystem::path& file);

/// Creates the folder of `file` and waits for an exclusive lock on it, held until the result is destroyed.
/// The file itself cannot carry the lock, since saving replaces it.
[[nodiscard]] UniqueFd lock_folder_of(const std::filesystem::path& file);

} // namespace relaylens
