#pragma once

#include "models/log/place.h"
#include "models/log/server/stream_chunk.h"
#include "models/mysql/connection.h"

#include <functional>
#include <memory>

namespace relaylens::log {

/// The server at an address, or its binlog, is not the one that was being read.
class LogChanged : public Error {
public:
    using Error::Error;
};

/// "server_uuid 3e11…", or for MariaDB "server_id 1".
std::string identity_of(mysql::Connection& connection);

struct OldestLog {};
struct PresentEnd {};
/// A LogPosition is taken as it is, and must be the start of an event. For a Place, see `locate`.
using StreamStart = std::variant<OldestLog, PresentEnd, LogPosition, Place>;

struct StreamState {
    enum class Phase { Streaming, Reconnecting };

    Phase phase = Phase::Streaming;
    /// Where reading goes on. The file is empty before the first connection.
    LogPosition position;
    /// While reconnecting, why.
    std::string problem;
};

struct StreamRequest {
    StreamStart from;
    /// Whether to wait for new transactions, or to stop where the log ended on connecting.
    bool follow = false;
    /// How long to try reconnecting; for ever if empty.
    std::optional<Duration> patience;
    /// Called on the stream's own thread, on connecting and after each failed attempt.
    std::function<void(const StreamState&)> on_state;
};

/// A server's binlog as one unbroken run of events, read ahead by a few megabytes on a thread of its own.
/// After a lost connection or a restart it goes on with the very next event, also within a transaction.
class ServerStream {
public:
    /// Returns at once.
    ServerStream(mysql::ConnectionOptions server, StreamRequest request);
    /// Interrupts the connection, and does not wait for the server.
    ~ServerStream();

    /// Waits for events and replaces `chunk` with those that have arrived. Returns false at the end.
    /// Throws Cancelled at once on `stop`. What trying again cannot mend is thrown after all the
    /// events before it: a refused login, a missing grant, `log_bin` off, mysql::LogPurged, or LogChanged.
    bool read(StreamChunk& chunk, const std::stop_token& stop);

private:
    class Reader;
    std::unique_ptr<Reader> reader_;
};

} // namespace relaylens::log
