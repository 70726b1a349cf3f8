#pragma once

#include "models/history/chart.h"
#include "models/history/query.h"
#include "models/history/stream_activity.h"

namespace relaylens::history {

/// Leaves out the activity of a server that has never been recorded.
void write_activity(SQLite::Database& database, const StreamActivity& activity);

/// One entry for each server that has any in `range`, oldest rows first.
std::vector<StreamActivity> read_activity(SQLite::Database& database, TimeRange range);

} // namespace relaylens::history
