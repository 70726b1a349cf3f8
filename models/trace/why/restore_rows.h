#pragma once

#include "models/recovery/drift/stopped_applier.h"
#include "models/trace/why/answer.h"
#include "models/trace/why/conflicting_rows.h"

namespace relaylens::trace {

/// The repair for a duplicate key or a missing row in the transaction of `answer`. `conflicts` may be empty.
/// Throws an Error that says why there is none.
Repair restore_rows(const Inquiry& inquiry, const recovery::StoppedApplier& applier, const Answer& answer,
                    std::span<const Conflict> conflicts, const std::stop_token& stop);

} // namespace relaylens::trace
