#include "models/log/files/log_sequence.h"

#include "models/log/files/input_stream.h"
#include "models/log/files/log_file.h"
#include "models/log/log_name.h"

#include <fmt/format.h>

#include <map>

namespace relaylens::log {
namespace {

/// It has the server's id, the time of creation and the first transactions, so no two logs share it.
/// Empty for what cannot be looked at, which fails when its turn comes.
std::string beginning_of_log(const std::filesystem::path& log) {
    constexpr std::size_t in_use_flag_offset = LogFile::first_position + 17;
    try {
        std::string bytes = is_pipe(log) ? "" : read_head(log, 4096);
        if (!bytes.starts_with(binlog::file_magic) ||
            bytes.size() < LogFile::first_position + binlog::header_size)
            return {};
        bytes[in_use_flag_offset] = 0;
        return bytes.substr(LogFile::first_position);
    } catch (const Error&) {
        return {};
    }
}

} // namespace

SequenceProblems check_sequence(const std::vector<std::filesystem::path>& logs) {
    SequenceProblems problems;
    if (logs.size() < 2)
        return problems;
    std::map<std::size_t, std::filesystem::path> by_beginning;
    std::filesystem::path previous;
    std::string previous_beginning;
    for (const auto& log : logs) {
        std::string beginning = beginning_of_log(log);
        if (beginning.empty())
            continue;
        const bool same_series =
            log_number(log) && log_number(previous) && log_series(log) == log_series(previous);
        const auto [first, is_new] = by_beginning.emplace(std::hash<std::string>()(beginning), log);
        if (!is_new || (same_series && log_number(log) == log_number(previous)))
            throw Error(
                fmt::format("{} is a copy of {}, so its changes would come twice. Name each log once.",
                            log.native(), (is_new ? previous : first->second).native()));
        if (!previous.empty()) {
            const binlog::Event format{beginning}, previous_format{previous_beginning};
            const bool same_server = same_series || format.server_id() == previous_format.server_id();
            const bool older = same_series ? log_number(log) < log_number(previous)
                                           : format.timestamp() < previous_format.timestamp();
            if (!same_server && !problems.other_server)
                problems.other_server =
                    fmt::format("{} and {} are the logs of two servers.", previous.native(), log.native());
            if (same_server && older && !problems.disorder)
                problems.disorder =
                    fmt::format("{} comes after {}, but is older.", log.native(), previous.native());
        }
        previous = log;
        previous_beginning = std::move(beginning);
    }
    return problems;
}

} // namespace relaylens::log
