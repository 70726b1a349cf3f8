#pragma once

#include "models/binlog/event.h"
#include "models/gtid/gtid_set.h"
#include "models/gtid/mariadb_gtid.h"
#include "models/mysql/binlog_files.h"

#include <limits>
#include <variant>

struct MYSQL_RPL;

namespace relaylens::mysql {

/// The start of an event (with no file: the oldest binlog), or the transactions to leave out.
using DumpStart = std::variant<LogPosition, gtid::GtidSet, gtid::MariadbPosition>;

/// The protocol has 32 bits for the position to start at.
constexpr std::uint64_t max_dump_offset = std::numeric_limits<std::uint32_t>::max();

/// The server cannot read its log from the place asked for, though it has the file.
class UnreadableLog : public Error {
public:
    using Error::Error;
};

/// For a dump that ended before it should have. It counts as a lost connection.
[[noreturn]] void throw_ended_early(const Connection& connection);

enum class AtLogEnd { Stop, Wait };

struct DumpedEvent {
    std::string_view bytes; ///< Header, body and checksum. Valid until the next event is read.
    std::uint64_t offset = 0;
};

/// A server's binlog, read as a replica reads it but without registering as one. It yields the events that
/// are stored in the files, and none of those that exist only on the wire. This is the protocol alone:
/// logs are read through log::BinlogReader and log::ServerStream.
///
/// The connection is good for nothing else afterwards. The server sends a heartbeat each second, so the
/// connection's read timeout tells a dead link from an idle source. Calls throw ServerError, LogPurged,
/// UnreadableLog, or Cancelled by the connection's stop token.
class BinlogDump {
public:
    /// Returns once the server has accepted the request.
    BinlogDump(Connection& connection, DumpStart start, AtLogEnd at_end);
    ~BinlogDump();

    /// Empty when the server ends the dump: at the end of its log, but also when it shuts down.
    std::optional<DumpedEvent> next();

    /// Just past the latest event.
    const LogPosition& end() const { return end_; }
    /// The format description of its file, as sent and as parsed.
    const std::string& format_event() const { return format_event_; }
    const binlog::Format& format() const { return format_; }

private:
    void request(AtLogEnd at_end);
    std::string_view fetch();
    std::optional<DumpedEvent> take(std::string_view event);
    [[noreturn]] void throw_explained();

    Connection& connection_;
    DumpStart start_;
    std::unique_ptr<MYSQL_RPL> dump_;
    std::string account_;
    LogPosition end_;
    std::string format_event_;
    binlog::Format format_;
    std::optional<DumpedEvent> held_;
};

} // namespace relaylens::mysql
