#pragma once

#include "models/mysql/connection.h"
#include "models/topology/server_status.h"

#include <vector>

namespace relaylens::mysql {

using replication::BinlogFile;
using replication::LogPosition;

/// Where the first event of a binlog begins, after the magic number.
constexpr std::uint64_t first_event_offset = 4;

/// The server no longer has the part of its binlog that was asked for.
class LogPurged : public Error {
public:
    using Error::Error;
};

/// From the result of SHOW BINARY LOGS.
std::vector<BinlogFile> binlogs_in(const Result& listed);

// Both need REPLICATION CLIENT. Their errors name the remedy for a missing grant and for `log_bin` off.

/// Oldest first; never empty.
std::vector<BinlogFile> list_binlogs(Connection& connection);
/// Where the next transaction will be written.
LogPosition binlog_end(Connection& connection);

/// How much of `files` lies from `from` up to `to`.
std::uint64_t bytes_between(const std::vector<BinlogFile>& files, const LogPosition& from,
                            const LogPosition& to);

[[noreturn]] void throw_binlog_off(const Connection& connection);
/// `account` is as CURRENT_USER() spells it; `purpose` completes "may not".
[[noreturn]] void throw_missing_grant(const Connection& connection, std::string_view account,
                                      std::string_view privilege, std::string_view purpose);

} // namespace relaylens::mysql
