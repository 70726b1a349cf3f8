#pragma once

#include "models/findings/causes/evidence_request.h"
#include "models/mysql/connection_options.h"

namespace relaylens::monitor {

/// The first transactions that the channel has yet to apply, a few megabytes at most. The dump starts at the
/// applier's position, so the source seeks nothing. Throws as BinlogReader does, or an Error if that position
/// does not lead to them.
replication::Backlog sample_backlog(const mysql::ConnectionOptions& source,
                                    const replication::EvidenceRequest& inquiry, const std::stop_token& stop);

} // namespace relaylens::monitor
