#pragma once

#include "models/log/place.h"

#include <filesystem>

namespace relaylens::log {

/// How many of the first `logs` lie wholly before `place`, as their beginnings show.
std::size_t locate(const std::vector<std::filesystem::path>& logs, const Place& place);

} // namespace relaylens::log
