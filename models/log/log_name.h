#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace relaylens::log {

/// What the server called the log in a file: bin.000042 for backup/bin.000042.gz.
std::string log_name(const std::filesystem::path& file);
/// 42 for that file. Nothing for a name that no server would give.
std::optional<std::uint64_t> log_number(const std::filesystem::path& file);
/// backup/bin for that file: what the logs of one series share.
std::filesystem::path log_series(const std::filesystem::path& file);

/// Where the server puts the log after `file`: bin.000043 for bin.000042. Nothing for a name without a
/// number.
std::optional<std::filesystem::path> next_log_path(const std::filesystem::path& file);
/// The file itself, or else what compressing it has left in its place.
std::optional<std::filesystem::path> find_log(const std::filesystem::path& file);

} // namespace relaylens::log
