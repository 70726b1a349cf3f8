#pragma once

#include "models/dialect/repair/steps.h"

// Statements that are shown to the user and never run.
namespace relaylens::replication {

/// In the server's dialect, a statement a line.
std::string sql_of(const RepairSteps& steps, const ServerStatus& status);
/// With the heading of its group. Empty if the steps have no line for it.
std::string option_file_of(const RepairSteps& steps);

/// An SQL condition that holds on this server alone.
std::string is_server_sql(const ServerStatus& status);
/// Commits an empty transaction for each GTID, if the SQL `condition` is empty or true.
std::string empty_transactions_sql(const gtid::GtidSet& gtids, std::string_view condition = {});

} // namespace relaylens::replication
