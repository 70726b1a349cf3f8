#pragma once

#include <filesystem>

namespace relaylens::bench {

/// Browses any log, and prints a line of milliseconds: until the first transaction is shown and until all are
/// listed; to select the last, filter by a value, search for a word and show Activity; and the longest stall.
void tour(const std::filesystem::path& log);

} // namespace relaylens::bench
