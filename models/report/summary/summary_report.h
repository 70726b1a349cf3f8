#pragma once

#include "models/log/browse/workload_summary.h"

namespace relaylens::report {

/// One object on one line, with every table.
std::string summary_json(const log::WorkloadSummary& summary);
/// For people, with the busiest tables only.
std::string summary_table(const log::WorkloadSummary& summary);

} // namespace relaylens::report
