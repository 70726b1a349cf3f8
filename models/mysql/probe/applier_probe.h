#pragma once

#include "models/mysql/connection.h"
#include "models/replication/causes/inquiry.h"

namespace relaylens::mysql {

/// What the threads of the channel's applier wait for. It reads only the locks that someone waits for, and
/// never `data_locks`. What the account may not see is said in the notes. Throws ServerError.
replication::ApplierView probe_applier(Connection& replica, const replication::Inquiry& inquiry);

} // namespace relaylens::mysql
