#pragma once

#include "models/log/server/server_stream.h"

namespace relaylens::log {

/// A server's binlog within `range`. Without `range.from` it starts at the oldest binlog, or with `follow` at
/// the present end. A lost connection is tried again for a minute, or with `follow` for ever.
/// `on_state` is that of StreamRequest. Returns at once: failures come from reading.
std::unique_ptr<EventSource> open_server(mysql::ConnectionOptions server, const Range& range, bool follow,
                                         std::function<void(const StreamState&)> on_state = {});

} // namespace relaylens::log
