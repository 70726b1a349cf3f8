#pragma once

#include "models/findings/causes/evidence_request.h"
#include "models/mysql/connection.h"

namespace relaylens::mysql {

/// What the threads of the channel's applier wait for. It reads only the locks that someone waits for, and
/// never `data_locks`. What the account may not see is among its blind spots. Throws ServerError.
replication::ApplierView probe_applier(Connection& replica, const replication::EvidenceRequest& inquiry);

} // namespace relaylens::mysql
