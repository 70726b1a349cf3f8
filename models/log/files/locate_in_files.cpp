#include "models/log/files/locate_in_files.h"
#include "models/binlog/event_time.h"
#include "models/log/files/input_stream.h"
#include "models/log/files/log_file.h"
#include "models/log/log_name.h"

#include <algorithm>

namespace relaylens::log {
namespace {

using binlog::EventType;

/// Whether one of the first events of a log shows that the logs before it end before `place`.
bool shows_before(const binlog::Event& event, const Place& place) {
    if (const auto* time = std::get_if<WallTime>(&place)) // A file's creation is rounded down.
        return event.type() == EventType::FormatDescription &&
               binlog::header_time(event) + std::chrono::seconds(1) <= *time;
    if (const auto* wanted = std::get_if<gtid::Gtid>(&place))
        return event.type() == EventType::PreviousGtids &&
               !binlog::parse_previous_gtids(event).contains(*wanted);
    const auto& wanted = std::get<gtid::MariadbGtid>(place);
    return event.type() == EventType::MariadbGtidList &&
           std::ranges::none_of(binlog::parse_gtid_list(event), [&](const gtid::MariadbGtid& last) {
               return last.domain == wanted.domain && last.sequence >= wanted.sequence;
           });
}

bool all_earlier_logs_precede(const std::filesystem::path& log, const Place& place) {
    constexpr std::size_t beginning_size = 16 << 10;
    try {
        const LogFile file(log);
        const auto format = file.format();
        Block block;
        // In relay logs a transaction may span files, and its time is another server's.
        if (!format || format->relay_log || !file.read(LogFile::first_position, block, beginning_size))
            return false;
        auto rest = block.bytes.view();
        for (int i = 0; i < 2 && !rest.empty(); ++i) {
            const auto event = binlog::event_at(rest, 0, *format);
            binlog::verify_checksum(event);
            if (shows_before(event, place))
                return true;
            rest.remove_prefix(event.bytes.size());
        }
        return false;
    } catch (const Error&) {
        return false; // Reading will report it, after all that comes before.
    }
}

} // namespace

std::size_t locate(const std::vector<std::filesystem::path>& logs, const Place& place) {
    if (const auto* position = std::get_if<FilePosition>(&place)) {
        const auto named =
            std::ranges::find_if(logs, [&](const auto& log) { return log_name(log) == position->file; });
        return named == logs.end() ? 0 : named - logs.begin();
    }
    std::size_t passed = 0;
    while (passed + 1 < logs.size() && log_series(logs[passed]) == log_series(logs[passed + 1]) &&
           log_number(logs[passed]) < log_number(logs[passed + 1]) && !is_pipe(logs[passed + 1]) &&
           all_earlier_logs_precede(logs[passed + 1], place))
        ++passed;
    return passed;
}

} // namespace relaylens::log
