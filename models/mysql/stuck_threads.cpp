#include "models/mysql/stuck_threads.h"

#include "models/mysql/cells.h"

#include <algorithm>
#include <array>

namespace relaylens::mysql {
namespace {

using namespace std::chrono_literals;

/// The process list counts the seconds that have begun, so 1 may be no time at all.
constexpr auto min_stall = 2s;
/// Dumps may be seeking their place, but not for so long, nor so many at once.
constexpr auto max_dump_start = 60s;
constexpr std::ptrdiff_t max_starting_dumps = 3;
constexpr std::size_t shown_statement_length = 100;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::ranges::contains(choices, text);
}

/// Other clients spell it in many ways.
bool is_replica_status(std::string_view statement) {
    const auto text = lowercase(trimmed(statement));
    return std::ranges::any_of(
               std::array{"show slave ", "show replica ", "show all slaves ", "show all replicas "},
               [&](const char* start) { return text.starts_with(start); }) &&
           text.contains(" status");
}

} // namespace

std::string_view user_of(std::string_view login) {
    return login.substr(0, login.rfind('@'));
}

bool has_statement(std::string_view batch, std::string_view statement) {
    for (auto at = batch.find(statement); at != batch.npos; at = batch.find(statement, at + 1)) {
        const auto before = trimmed(batch.substr(0, at)), after = batch.substr(at + statement.size());
        if ((before.empty() || before.ends_with(';')) && (after.empty() || after.starts_with(';')))
            return true;
    }
    return false;
}

bool StuckThreads::may_be_cut() const {
    return std::ranges::any_of(
        statements, [](const std::string& statement) { return statement.size() >= shown_statement_length; });
}

StuckThreads StuckThreads::from(const Result& process_list, std::string_view user,
                                std::chrono::seconds read_timeout) {
    StuckThreads stuck;
    std::ptrdiff_t dumps = 0;
    bool queueing = false;
    for (const auto& row : process_list.rows) {
        const auto field = [&](std::string_view column) { return text_in(process_list.cell(row, column)); };
        const auto command = field("Command"), state = field("State"), info = field("Info");
        const Duration time = std::chrono::seconds(number_in<std::int64_t>(process_list.cell(row, "Time")));
        stuck.relay_log |= command == "Slave_IO" && state == "Waiting for someone to free space";
        queueing |= state == "Queueing master event to the relay log";
        if (time < min_stall || command == "Sleep")
            continue;
        if (is_one_of(info, {"SHOW BINARY LOG STATUS", "SHOW MASTER STATUS"}) &&
            is_one_of(lowercase(state), {"starting", "init", "executing", "checking permissions"})) {
            stuck.binlog = std::max(stuck.binlog.value_or(time), time);
        } else if (is_replica_status(info)) {
            stuck.replica_status = true;
        } else if (field("User") != user) {
            continue;
        } else if (command.starts_with("Binlog Dump") &&
                   is_one_of(lowercase(state), {"", "starting", "init"})) {
            stuck.dump = std::max(stuck.dump.value_or(time), time);
            ++dumps;
        } else if (time >= read_timeout && (info.starts_with("SHOW ") || info.starts_with("SELECT "))) {
            stuck.statements.emplace(info);
        }
    }
    // MySQL 5.7 has no state for it.
    stuck.relay_log |= queueing && stuck.replica_status;
    if (!stuck.binlog && stuck.dump < max_dump_start && dumps < max_starting_dumps)
        stuck.dump.reset();
    return stuck;
}

} // namespace relaylens::mysql
