#pragma once

#include "models/log/cache/continuity.h"
#include "models/log/server/server_stream.h"

namespace relaylens::log {

/// Where events come from, and where they go.
struct CaptureRoute {
    mysql::ConnectionOptions server;
    CaptureCache cache;
    /// Called on the downloading thread when there is more to read, and whether new files may hold it.
    std::function<void(bool new_files)> on_stored;
};

/// The first transaction from `place` on, which is looked for no earlier than `not_before`. Nothing is
/// stored. Throws mysql::LogPurged, or an Error if there is none.
LogPosition pinpoint(const mysql::ConnectionOptions& server, const Place& place,
                     const LogPosition& not_before, const std::stop_token& stop);

/// The first transaction from `from` on, which lies between transactions.
std::optional<LogPosition> next_transaction(const mysql::ConnectionOptions& server, const LogPosition& from,
                                            const std::stop_token& stop);

/// Caches the transaction at `target` and `more` bytes of those after it, without any that are cached.
/// Returns false, having done nothing, while another holds the right to write there. Throws LogChanged.
bool fetch(const CaptureRoute& route, const MatchedLog& log, const LogPosition& target, std::uint64_t more,
           const std::stop_token& stop);

/// Caches what the server writes, from where the cache ends. The caller holds the right to write there.
/// It ends only by an exception: LogChanged, or those of a ServerStream.
[[noreturn]] void follow(const CaptureRoute& route, const MatchedLog& log,
                         const std::function<void(const StreamState&)>& on_state,
                         const std::stop_token& stop);

} // namespace relaylens::log
