#pragma once

#include <optional>
#include <string_view>

namespace relaylens::log {

/// How many bytes "KB", "m", "GiB" and their like stand for, in powers of 1024. No unit means bytes.
std::optional<double> size_unit(std::string_view text);

} // namespace relaylens::log
