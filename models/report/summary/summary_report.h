#pragma once

#include "models/capture/browse/summary.h"

namespace relaylens::report {

/// One object on one line, with every table.
std::string summary_json(const capture::Summary& summary);
/// For people, with the busiest tables only.
std::string summary_table(const capture::Summary& summary);

} // namespace relaylens::report
