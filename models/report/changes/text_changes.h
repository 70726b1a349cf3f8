#pragma once

#include "models/capture/change_writer.h"

namespace relaylens::report {

/// For people: a heading for each transaction, then what changed. Long values are cut, and say so.
std::unique_ptr<capture::ChangeWriter> text_change_writer(bool colour);

} // namespace relaylens::report
