#pragma once

#include "models/mysql/connection.h"
#include "models/replication/causes/inquiry.h"

namespace relaylens::mysql {

/// A connection to a server in trouble: its statements give up after a second or two, whatever they wait for.
std::unique_ptr<Connection> connect_gently(const ConnectionOptions& options, const std::stop_token& stop);

/// What the threads of the channel's applier wait for. It reads only the locks that someone waits for, and
/// never `data_locks`. What the account may not see is said in the notes. Throws ServerError.
replication::ApplierView probe_applier(Connection& replica, const replication::Inquiry& inquiry);

/// Empty if the table has a primary key, or a unique key that serves as one. Throws ServerError, also for a
/// table that is missing or that the account may not see.
std::optional<replication::KeylessTable> probe_keys(Connection& replica, std::string_view schema,
                                                    std::string_view table);

} // namespace relaylens::mysql
