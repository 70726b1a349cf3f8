#pragma once

#include "tests/integration/recovery/support/circumstances.h"
#include "tests/integration/recovery/support/story.h"

namespace relaylens::test::undo {

/// Why this undo may be refused, if it may. Nothing that Relaylens says enters into it.
std::optional<std::string> excuse_for_refusal(const Story& story, const Circumstances& circumstances);

} // namespace relaylens::test::undo
