#pragma once

#include "models/findings/causes/backlog.h"
#include "models/mysql/connection.h"

namespace relaylens::mysql {

/// Empty if the table has a primary key, or a unique key that serves as one. Throws ServerError, also for a
/// table that is missing or that the account may not see.
std::optional<replication::KeylessTable> probe_keys(Connection& replica, std::string_view schema,
                                                    std::string_view table);

/// Looks up the keys of the tables in which `transactions` seek rows. Returns what could not be read.
/// `filters` are those of the replica's channel, if known.
std::vector<replication::BlindSpot> look_up_keys(Connection& replica,
                                                 std::span<replication::LoggedTransaction> transactions,
                                                 std::string_view filters = {});

} // namespace relaylens::mysql
