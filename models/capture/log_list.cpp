#include "models/base/files.h"
#include "models/base/text.h"
#include "models/capture/log_file.h"
#include "models/capture/place.h"

#include <fmt/format.h>

#include <fstream>
#include <set>

namespace relaylens::capture {
namespace {

using Paths = std::vector<std::filesystem::path>;

void append_indexed_logs(Paths& logs, const std::filesystem::path& index) {
    constexpr std::size_t largest_index = 64 << 20;
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string text = read_file(index, largest_index);
    if (text.starts_with(byte_order_mark))
        text.erase(0, byte_order_mark.size());
    if (text.contains('\0'))
        throw Error(
            fmt::format("{} is not a list of logs. If it is UTF-16, save it as UTF-8.", index.native()));
    std::ranges::replace(text, '\r', '\n');
    std::ranges::replace(text, '\\', '/'); // From a server on Windows.
    const auto lines = split(text, '\n');
    if (lines.empty())
        throw Error(fmt::format("{} lists no logs.", index.native()));
    for (const std::filesystem::path listed : lines) {
        // In a copy of the folder, the paths still lead to the originals.
        const auto beside = index.parent_path() / listed.filename();
        std::error_code unreadable;
        logs.push_back(exists(beside, unreadable) ? beside
                                                  : (index.parent_path() / listed).lexically_normal());
    }
}

/// bin.000042
bool is_named_like_a_log(const std::filesystem::path& file) {
    const std::string extension = file.extension();
    return extension.size() > 6 && parse_number<std::uint64_t>(std::string_view(extension).substr(1));
}

/// bin.000042.gz, without bin.000042 beside it.
bool is_packed_log(const std::filesystem::path& file) {
    constexpr std::array<std::string_view, 5> extensions{".gz", ".zst", ".xz", ".bz2", ".lz4"};
    return std::ranges::contains(extensions, file.extension().native()) && is_named_like_a_log(file.stem()) &&
           !exists(file.parent_path() / file.stem());
}

enum class LogKind : std::uint8_t { None, Binlog, Relay };

LogKind kind_of_log(const std::filesystem::path& file) {
    std::string head(binlog::file_magic.size() + binlog::header_size, '\0');
    std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
    if (!head.starts_with(binlog::file_magic))
        return LogKind::None;
    const binlog::Event first{std::string_view(head).substr(binlog::file_magic.size())};
    return (first.flags() & binlog::event_flag::relay_log) != 0 ? LogKind::Relay : LogKind::Binlog;
}

void append_folder_logs(Paths& logs, const std::filesystem::path& folder) {
    Paths found, unreadable_logs;
    std::set<std::string> series;
    bool has_binlogs = false, has_relay_logs = false;
    std::error_code failure, unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
        if (!entry.is_regular_file(unreadable) || entry.path().filename().native().starts_with('.'))
            continue;
        const LogKind kind = kind_of_log(entry);
        has_binlogs |= kind == LogKind::Binlog;
        has_relay_logs |= kind == LogKind::Relay;
        if (kind != LogKind::None) {
            found.push_back(entry);
            series.insert(entry.path().stem());
        } else if (is_named_like_a_log(entry) || is_packed_log(entry)) {
            unreadable_logs.push_back(entry);
        }
    }
    // A damaged, packed or encrypted log must get its error, but MariaDB's aria_log.00000001 is none.
    std::ranges::copy_if(unreadable_logs, std::back_inserter(found), [&](const std::filesystem::path& file) {
        return series.empty() || series.contains((is_packed_log(file) ? file.stem() : file).stem());
    });
    if (failure)
        throw SystemError("Cannot list " + folder.native(), failure.value());
    if (found.empty())
        throw Error(fmt::format("{} holds no binlogs or relay logs.", folder.native()));
    if (has_binlogs && has_relay_logs)
        throw Error(
            fmt::format("{} holds both binlogs and relay logs, which repeat each other's changes. Give "
                        "the .index file of those that you mean.",
                        folder.native()));
    std::ranges::sort(found, [](const auto& left, const auto& right) {
        return compare_log_names(left.native(), right.native()) < 0;
    });
    logs.insert(logs.end(), found.begin(), found.end());
}

} // namespace

Paths list_logs(const Paths& paths) {
    Paths logs;
    for (const auto& path : paths) {
        std::error_code failure;
        const bool is_folder = path != "-" && is_directory(path, failure);
        if (failure)
            throw SystemError("Cannot open " + path.native(), failure.value());
        if (is_folder)
            append_folder_logs(logs, path);
        else if (equals_ignoring_case(path.extension().native(), ".index"))
            append_indexed_logs(logs, path);
        else
            logs.push_back(path);
    }
    // `bin.*` names each log twice: by itself, and through bin.index.
    std::set<std::filesystem::path> seen;
    std::erase_if(logs, [&](const auto& log) { return !seen.insert(log.lexically_normal()).second; });
    return logs;
}

std::optional<std::filesystem::path> next_log_path(const std::filesystem::path& path) {
    if (!is_named_like_a_log(path))
        return std::nullopt;
    const std::string digits = path.extension().native().substr(1);
    return std::filesystem::path(path).replace_extension(
        fmt::format("{:0{}}", *parse_number<std::uint64_t>(digits) + 1, digits.size()));
}

} // namespace relaylens::capture
