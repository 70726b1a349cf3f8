#pragma once

#include "models/findings/causes/backlog.h"
#include "models/mysql/connection.h"

namespace relaylens::mysql {

/// Looks up the keys of the tables in which `transactions` seek rows. Returns what could not be read.
/// `filters` are those of the replica's channel, if known.
std::vector<replication::BlindSpot> look_up_keys(Connection& replica,
                                                 std::span<replication::LoggedTransaction> transactions,
                                                 std::string_view filters = {});

} // namespace relaylens::mysql
