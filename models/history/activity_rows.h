#pragma once

#include "models/history/activity.h"
#include "models/history/chart.h"
#include "models/history/query.h"

namespace relaylens::history {

/// Leaves out the activity of a server that has never been recorded.
void write_activity(SQLite::Database& database, const Activity& activity);

/// One entry for each server that has any in `range`, oldest rows first.
std::vector<Activity> read_activity(SQLite::Database& database, TimeRange range);

} // namespace relaylens::history
