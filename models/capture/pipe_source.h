#pragma once

#include "models/capture/event_source.h"

#include <filesystem>

namespace relaylens::capture {

/// Reads a log that can be read only once, from standard input ("-") or another pipe. Several logs may
/// follow each other in it.
std::unique_ptr<EventSource> open_pipe(const std::filesystem::path& path);

/// Whether it is "-", a named pipe or a device.
bool is_pipe(const std::filesystem::path& path);

} // namespace relaylens::capture
