#pragma once

#include "models/log/pipeline/change_writer.h"

namespace relaylens::report {

/// A line of JSON for each changed row and each statement.
std::unique_ptr<log::ChangeWriter> json_change_writer();

} // namespace relaylens::report
