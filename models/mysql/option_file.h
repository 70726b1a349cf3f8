#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace relaylens::mysql {

struct FileOption {
    std::string group;                ///< In lower case.
    std::string name;                 ///< In lower case, with dashes, and without "loose-".
    std::optional<std::string> value; ///< Empty if there is no equals sign.
    std::string place;                ///< "/home/ann/.my.cnf, line 3"
};

/// The options in `content`, read as the mysql client reads them, with those of included files in their
/// place. Throws an Error that names the line, but never quotes it.
std::vector<FileOption> parse_option_file(std::string_view content, const std::filesystem::path& file);

/// The options in a file; empty if it does not exist.
std::optional<std::vector<FileOption>> read_option_file(const std::filesystem::path& file);

} // namespace relaylens::mysql
