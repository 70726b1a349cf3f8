#pragma once

#include "models/history/reader.h"

namespace relaylens::report {

/// Starts with a byte order mark if Excel needs one to read the names of `replicas`.
std::string csv_header(const std::vector<history::Series>& replicas);
void append_csv_row(std::string& text, const history::LagRow& row);

} // namespace relaylens::report
