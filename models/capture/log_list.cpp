#include "models/base/files.h"
#include "models/base/text.h"
#include "models/capture/log_file.h"
#include "models/capture/log_folder.h"
#include "models/capture/log_name.h"

#include <fmt/format.h>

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
        const auto original = (index.parent_path() / listed).lexically_normal();
        const auto beside = find_log(index.parent_path() / listed.filename());
        logs.push_back(beside ? *beside : find_log(original).value_or(original));
    }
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
            logs.append_range(logs_in_folder(path));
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

} // namespace relaylens::capture
