#pragma once

#include "models/log/place.h"

#include <filesystem>

namespace relaylens::log {

/// Reads files, `.index` files, folders and `-` in order, within `range`. They may be compressed. With
/// `follow`, waits at the end for the last file to grow and for the files after it.
std::unique_ptr<EventSource> open_files(const std::vector<std::filesystem::path>& paths,
                                        const Range& range = {}, bool follow = false);

} // namespace relaylens::log
