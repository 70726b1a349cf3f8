#pragma once

#include "models/log/event_source.h"

#include <filesystem>

namespace relaylens::log {

/// Reads a log once, from first byte to last: from standard input ("-"), another pipe or a compressed file.
/// Several logs may follow each other in it. Only the last log of all may end within an event.
std::unique_ptr<EventSource> open_sequential(const std::filesystem::path& path, bool is_last);

} // namespace relaylens::log
