#include "models/schema/log_origin.h"

#include "models/binlog/event_time.h"
#include "models/log/files/file_source.h"
#include "models/log/files/input_stream.h"
#include "models/log/files/log_file.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"

#include <algorithm>

namespace relaylens::schema {
namespace {

using binlog::Transaction;

/// Empty if the account may not read binlogs.
std::optional<WallTime> creation_time_if_allowed(const mysql::ConnectionOptions& server,
                                                 const std::string& file, const std::stop_token& stop) {
    try {
        return log::creation_time(server, file, stop);
    } catch (const mysql::ServerError& error) {
        if (!error.access_denied())
            throw;
        return std::nullopt;
    }
}

struct LogHeader {
    std::uint32_t server_id = 0;
    WallTime created;
};

/// Empty unless just one of `logs` is that file, perhaps compressed.
std::optional<LogHeader> header_of(const std::string& file, std::vector<std::filesystem::path> logs,
                                   const std::stop_token& stop) {
    std::erase_if(logs, [&](const auto& log) {
        return (log.filename() != file && log.stem() != file) || log::is_pipe(log);
    });
    log::Block block;
    if (logs.size() != 1 || !log::open_files(logs)->read(block, stop))
        return std::nullopt;
    const binlog::Event format{.bytes = block.bytes.view()};
    return LogHeader{format.server_id(), binlog::header_time(format)};
}

/// Whether a server's binlog has that very transaction at that very place.
bool holds(const mysql::ConnectionOptions& server, const Transaction& transaction,
           const std::stop_token& stop) {
    try {
        log::BinlogReader reader(server, {position_of(transaction)}, stop);
        const auto* found = reader.next_event() ? reader.transaction() : nullptr;
        const auto traits = [](const Transaction& of) {
            return std::tie(of.position, of.server_id, of.gtid.id, of.time);
        };
        return found && traits(*found) == traits(transaction);
    } catch (const mysql::UnreadableLog&) {
        return false;
    }
}

} // namespace

bool LogOrigin::may_search(const SchemaActivity& activity) {
    if (activity.binlogs.empty())
        return false;
    if (!log_begins_)
        log_begins_ = creation_time_if_allowed(request_.server, activity.binlogs.front().name, stop_);
    return log_begins_->has_value();
}

bool LogOrigin::is_own_file(const Transaction& transaction, const SchemaActivity& activity) {
    if (!own_files_.contains(transaction.file))
        own_files_.emplace(transaction.file, may_search(activity) && finds_file(transaction, activity));
    return own_files_.at(transaction.file);
}

/// A dump takes a login. So one answers for all that comes from one server, and for all files that were
/// written under this server's id since its log began.
bool LogOrigin::finds_file(const Transaction& transaction, const SchemaActivity& activity) {
    const auto listed = std::ranges::find(activity.binlogs, transaction.file, &mysql::BinlogFile::name);
    if (listed == activity.binlogs.end() || listed->size <= transaction.position)
        return false;
    if (!request_.log_server) {
        if (logs_.empty())
            logs_ = log::list_logs(request_.log_files);
        const auto header = header_of(transaction.file, logs_, stop_);
        if (!header)
            return holds(request_.server, transaction, stop_);
        if (header->server_id != activity.server_id || header->created < **log_begins_)
            return false;
    }
    if (!holds_log_)
        holds_log_ = holds(request_.server, transaction, stop_);
    return *holds_log_;
}

} // namespace relaylens::schema
