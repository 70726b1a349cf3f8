#pragma once

#include "models/log/pipeline/change_writer.h"

namespace relaylens::report {

/// For people: a heading for each transaction, then what changed. Long values are cut, and say so.
std::unique_ptr<log::ChangeWriter> text_change_writer(bool colour);

} // namespace relaylens::report
