#pragma once

#include "models/findings/diagnosis.h"

namespace relaylens::replication {

/// What a channel's threads alone say, with no lag to go by: one is stopped, has failed or cannot connect.
std::optional<Diagnosis> diagnose_threads(const Server& replica, const ChannelStatus& status,
                                          std::string source_name);

} // namespace relaylens::replication
