#pragma once

#include "tests/integration/recovery/support/story.h"

namespace relaylens::test::undo {

/// Arguments of `relaylens events` that select the mistake and no other write, in one of the ways that can.
std::vector<std::string> draw_selection(Dice& dice, const Story& story, demo::Flavour flavour);

} // namespace relaylens::test::undo
