#include "models/capture/log_sequence.h"

#include "models/capture/log_file.h"
#include "models/capture/pipe_source.h"
#include "models/capture/place.h"

#include <fmt/format.h>

#include <fstream>
#include <map>

namespace relaylens::capture {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// It has the server's id, the time of creation and the first transactions, so no two logs share it.
std::string first_bytes_of(const std::filesystem::path& log) {
    std::string bytes(4096, '\0');
    std::ifstream file(log, std::ios::binary);
    bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
}

std::optional<std::string> find_copy(const Paths& logs) {
    std::map<std::size_t, std::filesystem::path> seen;
    for (const auto& log : logs) {
        const auto beginning = is_pipe(log) ? "" : first_bytes_of(log);
        if (!beginning.starts_with(binlog::file_magic))
            continue;
        if (const auto [first, is_new] = seen.emplace(std::hash<std::string>()(beginning), log); !is_new)
            return fmt::format("{} is a copy of {}, so its changes come twice.", log.native(),
                               first->second.native());
    }
    return std::nullopt;
}

} // namespace

SequenceProblems check_sequence(const Paths& logs) {
    SequenceProblems problems{.disorder = find_copy(logs)};
    // Logs of one name in two folders may be two servers'.
    std::map<std::filesystem::path, Paths> series;
    const auto precedes = [](const std::filesystem::path& left, const std::filesystem::path& right) {
        return compare_log_names(left.native(), right.native()) < 0;
    };
    for (const auto& log : logs) {
        if (!next_log_path(log))
            continue;
        const auto path = log.lexically_normal();
        auto& members = series[path.parent_path() / path.stem()];
        if (!problems.disorder && !members.empty() && precedes(path, members.back()))
            problems.disorder =
                fmt::format("{} comes after {}, but is older.", path.native(), members.back().native());
        members.push_back(path);
    }
    for (auto& [name, members] : series) {
        std::ranges::sort(members, precedes);
        for (std::size_t index = 1; index < members.size(); ++index) {
            if (next_log_path(members[index - 1]) != members[index])
                problems.gaps.push_back(fmt::format("Left out: what was logged between {} and {}.",
                                                    members[index - 1].filename().native(),
                                                    members[index].filename().native()));
        }
    }
    return problems;
}

} // namespace relaylens::capture
