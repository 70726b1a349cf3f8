#pragma once

#include "models/log/cache/capture_cache.h"
#include "models/mysql/binlog_files.h"

namespace relaylens::log {

/// A server's log as it is now, and the copy that belongs to it.
struct MatchedLog {
    LogCopy copy;
    std::vector<mysql::BinlogFile> files;
    /// The first place after all that is cached which the server still has. Empty if nothing is cached.
    std::optional<LogPosition> sequel;

    LogPosition end() const { return {files.back().name, files.back().size}; }
    std::uint64_t bytes_between(const LogPosition& from, const LogPosition& to) const {
        return mysql::bytes_between(files, from, to);
    }
};

/// Checks that the server still has the log of its last copy, and begins a new copy if not. The server must
/// have the same identity and must send the last cached event again; or, if it has purged that, its GTIDs
/// must have come at least as far. Throws as a connection does.
MatchedLog match_log(const CaptureCache& cache, const mysql::ConnectionOptions& server,
                     const std::stop_token& stop);

/// What came before a file, as its head says.
GtidMarks marks_before(const mysql::ConnectionOptions& server, const std::string& file,
                       const std::stop_token& stop);

} // namespace relaylens::log
