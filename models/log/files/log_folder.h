#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace relaylens::log {

/// The logs in a folder, oldest first, told by their content. One that cannot be read is among them if its
/// name gives it a place, so that it fails there. Any other file that may be a log makes this throw an Error.
std::vector<std::filesystem::path> logs_in_folder(const std::filesystem::path& folder);

/// The logs that an `.index` file lists, whether or not they exist. Throws Error.
std::vector<std::filesystem::path> logs_in_index(const std::filesystem::path& index);

enum class Side { Before, After };

/// The name of the nearest log on that side of `log` which an index file in its folder lists, but which is
/// not there.
std::optional<std::string> absent_neighbour(const std::filesystem::path& log, Side side);

} // namespace relaylens::log
