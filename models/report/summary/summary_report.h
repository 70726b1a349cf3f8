#pragma once

#include "models/log/browse/summary.h"

namespace relaylens::report {

/// One object on one line, with every table.
std::string summary_json(const log::Summary& summary);
/// For people, with the busiest tables only.
std::string summary_table(const log::Summary& summary);

} // namespace relaylens::report
