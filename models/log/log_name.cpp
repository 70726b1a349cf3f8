#include "models/log/log_name.h"

#include "models/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace relaylens::log {
namespace {

/// Also of formats that are not read, so that their files keep their place and get their error.
constexpr std::array<std::string_view, 10> compression_extensions{".gz",  ".zst", ".xz",  ".gzip", ".zstd",
                                                                  ".bz2", ".lz4", ".zip", ".lzma", ".br"};
constexpr std::size_t min_digits = 6;

} // namespace

std::string log_name(const std::filesystem::path& file) {
    return std::ranges::contains(compression_extensions, lowercase(file.extension().native()))
               ? file.stem()
               : file.filename();
}

std::optional<std::uint64_t> log_number(const std::filesystem::path& file) {
    const std::string extension = std::filesystem::path(log_name(file)).extension();
    return extension.size() > min_digits ? parse_number<std::uint64_t>(std::string_view(extension).substr(1))
                                         : std::nullopt;
}

std::filesystem::path log_series(const std::filesystem::path& file) {
    return (file.parent_path() / log_name(file)).replace_extension().lexically_normal();
}

std::optional<std::filesystem::path> next_log_path(const std::filesystem::path& file) {
    return log_number(file).transform([&](std::uint64_t number) {
        auto path = file.parent_path() / log_name(file);
        return path.replace_extension(
            fmt::format("{:0{}}", number + 1, path.extension().native().size() - 1));
    });
}

std::optional<std::filesystem::path> find_log(const std::filesystem::path& file) {
    std::error_code unreadable;
    if (exists(file, unreadable))
        return file;
    for (const auto extension : compression_extensions) {
        if (auto compressed = std::filesystem::path(file) += extension; exists(compressed, unreadable))
            return compressed;
    }
    return std::nullopt;
}

} // namespace relaylens::log
