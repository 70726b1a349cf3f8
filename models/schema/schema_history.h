#pragma once

#include "models/log/event_source.h"
#include "models/mysql/binlog_files.h"
#include "models/sql/statement_tables.h"

#include <filesystem>

namespace relaylens::schema {

using replication::LogPosition;
/// Gets the number of bytes searched so far. May be empty.
using SearchProgress = std::function<void(std::uint64_t)>;

/// The times in a log and in a server's statistics are rounded to seconds, and not taken at once.
constexpr std::chrono::seconds time_rounding{2};

inline LogPosition position_of(const binlog::Transaction& transaction) {
    return {transaction.file, transaction.position};
}

/// A sql::SchemaChange as a log records it. A time known only to the second is the end of that second.
struct LoggedChange {
    sql::SchemaChange change;
    LogPosition position; ///< Of its transaction.
    binlog::TransactionId gtid;
    WallTime begun;          ///< Rounded down.
    WallTime done_here;      ///< On the server that wrote this log.
    WallTime done_at_origin; ///< On the server that ran it first, if known; else the same.
    /// Equal for the same statement in the logs of different servers.
    std::size_t fingerprint = 0;
};

/// The schema changes in files, in order.
class FileHistory {
public:
    /// Reads all the files, up to any fault in them.
    FileHistory(const std::vector<std::filesystem::path>& paths, const SearchProgress& progress,
                const std::stop_token& stop);

    const std::vector<LoggedChange>& changes() const { return changes_; }
    /// Whether `change` comes after that place. A file that was not read comes after all that were.
    bool follows(const LoggedChange& change, const LogPosition& place) const;

private:
    std::vector<LoggedChange> changes_;
    std::vector<std::string> files_;
};

/// The schema changes in a stretch of a server's binlog, which grows as it is asked for more.
class ServerHistory {
public:
    ServerHistory(mysql::ConnectionOptions server, std::uint64_t max_bytes, SearchProgress progress);

    /// Makes sure that `changes` has all from `from` to the end of `files`, or only until the log passes
    /// the time `enough`. Throws as BinlogReader does, or an Error if that means reading more than the limit.
    void cover(const LogPosition& from, const std::vector<mysql::BinlogFile>& files,
               std::optional<WallTime> enough, const std::stop_token& stop);

    /// In no order.
    const std::vector<LoggedChange>& changes() const { return changes_; }

private:
    struct Reach {
        LogPosition position;
        WallTime time;
    };
    Reach search(const LogPosition& from, const LogPosition& to, const std::vector<mysql::BinlogFile>& files,
                 std::optional<WallTime> enough, const std::stop_token& stop);

    mysql::ConnectionOptions server_;
    std::uint64_t max_bytes_;
    SearchProgress progress_;
    LogPosition start_;
    Reach end_;
    std::vector<LoggedChange> changes_;
};

} // namespace relaylens::schema
