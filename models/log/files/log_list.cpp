#include "models/base/text.h"
#include "models/log/files/log_file.h"
#include "models/log/files/log_folder.h"
#include "models/log/log_name.h"
#include "models/platform/io/files.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace relaylens::log {
namespace {

using Paths = std::vector<std::filesystem::path>;

bool is_index(const std::filesystem::path& file) {
    return equals_ignoring_case(file.extension().native(), ".index");
}

} // namespace

Paths logs_in_index(const std::filesystem::path& index) {
    constexpr std::size_t max_index = 64 << 20;
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string text = read_file(index, max_index);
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
    Paths logs;
    for (const std::filesystem::path listed : lines) {
        // In a copy of the folder, the paths still lead to the originals.
        const auto original = (index.parent_path() / listed).lexically_normal();
        const auto beside = find_log(index.parent_path() / listed.filename());
        logs.push_back(beside ? *beside : find_log(original).value_or(original));
    }
    return logs;
}

std::optional<std::string> absent_neighbour(const std::filesystem::path& log, Side side) {
    const auto number = log_number(log);
    std::map<std::uint64_t, std::string> absent;
    std::error_code unreadable;
    for (const auto& file : std::filesystem::directory_iterator(log.parent_path(), unreadable)) {
        if (!number || !is_index(file.path()) || !file.is_regular_file(unreadable))
            continue;
        try {
            for (const auto& listed : logs_in_index(file.path())) {
                const auto beside = log.parent_path() / log_name(listed);
                if (const auto other = log_number(beside);
                    other && log_series(beside) == log_series(log) &&
                    (side == Side::Before ? other < number : other > number) && !find_log(beside))
                    absent.emplace(*other, log_name(beside));
            }
        } catch (const Error&) {
            continue; // It is no list of logs.
        }
    }
    if (absent.empty())
        return std::nullopt;
    return side == Side::Before ? absent.rbegin()->second : absent.begin()->second;
}

Paths list_logs(const Paths& paths) {
    Paths logs;
    for (const auto& path : paths) {
        std::error_code failure;
        const bool is_folder = path != "-" && is_directory(path, failure);
        if (failure)
            throw SystemError("Cannot open " + path.native(), failure);
        if (is_folder)
            logs.append_range(logs_in_folder(path));
        else if (is_index(path))
            logs.append_range(logs_in_index(path));
        else
            logs.push_back(path);
    }
    // `bin.*` names each log twice: by itself, and through bin.index.
    std::set<std::filesystem::path> seen;
    std::erase_if(logs, [&](const auto& log) { return !seen.insert(log.lexically_normal()).second; });
    return logs;
}

} // namespace relaylens::log
