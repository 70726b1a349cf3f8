#pragma once

#include "models/findings/causes/backlog.h"
#include "models/log/server/binlog_reader.h"

namespace relaylens::monitor {

/// Counts what the transaction that `reader` has just begun does, in about its first `max_bytes`.
replication::LoggedTransaction sample_transaction(log::BinlogReader& reader, std::uint64_t max_bytes);

} // namespace relaylens::monitor
