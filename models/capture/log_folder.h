#pragma once

#include <filesystem>
#include <vector>

namespace relaylens::capture {

/// The logs in a folder, oldest first, told by their content. One that cannot be read is among them if its
/// name gives it a place, so that it fails there. Any other file that may be a log makes this throw an Error.
std::vector<std::filesystem::path> logs_in_folder(const std::filesystem::path& folder);

} // namespace relaylens::capture
