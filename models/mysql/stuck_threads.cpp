#include "models/mysql/stuck_threads.h"

#include "models/mysql/cells.h"
#include "models/mysql/connection.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::mysql {
namespace {

using namespace std::chrono_literals;

/// The process list counts the seconds that have begun, so 1 may be no time at all.
constexpr auto min_stall = 2s;
/// Dumps may be seeking their place, but not for so long, nor so many at once.
constexpr auto max_dump_start = 60s;
constexpr std::ptrdiff_t max_starting_dumps = 3;

} // namespace

std::string_view binlog_status_statement(const ServerVersion& version) {
    return !version.mariadb && version.number >= 80200 ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
}

bool has_statement(std::string_view batch, std::string_view statement) {
    for (auto at = batch.find(statement); at != batch.npos; at = batch.find(statement, at + 1)) {
        const auto before = trimmed(batch.substr(0, at)), after = batch.substr(at + statement.size());
        if ((before.empty() || before.ends_with(';')) && (after.empty() || after.starts_with(';')))
            return true;
    }
    return false;
}

std::string StuckThreads::query(std::chrono::seconds read_timeout) {
    return fmt::format(
        "SELECT kind, time, info FROM (SELECT time, info, CASE "
        "WHEN info IN ('SHOW BINARY LOG STATUS', 'SHOW MASTER STATUS') AND state IN ('starting', 'init', "
        "'executing', 'checking permissions') THEN 'binlog' "
        "WHEN CAST(user AS BINARY) <> CAST(SUBSTRING_INDEX(USER(), '@', 1) AS BINARY) THEN NULL "
        "WHEN command LIKE 'Binlog Dump%' AND COALESCE(state, '') IN ('', 'starting', 'init') THEN 'dump' "
        "WHEN time >= {} AND (info LIKE 'SHOW %' OR info LIKE 'SELECT %') THEN 'statement' END kind "
        "FROM information_schema.processlist WHERE time >= {} AND command <> 'Sleep') threads "
        "WHERE kind IS NOT NULL",
        read_timeout.count(), min_stall.count());
}

StuckThreads StuckThreads::from(const Result& result) {
    StuckThreads stuck;
    for (const auto& row : result.rows) {
        const Duration time = std::chrono::seconds(number_in<std::int64_t>(row.at(1)));
        if (row[0] == "statement") {
            stuck.statements.emplace(text_in(row.at(2)));
        } else {
            auto& longest = row[0] == "binlog" ? stuck.binlog : stuck.dump;
            longest = std::max(longest.value_or(time), time);
        }
    }
    const auto dumps = std::ranges::count_if(result.rows, [](const Row& row) { return row[0] == "dump"; });
    if (!stuck.binlog && stuck.dump < max_dump_start && dumps < max_starting_dumps)
        stuck.dump.reset();
    return stuck;
}

} // namespace relaylens::mysql
