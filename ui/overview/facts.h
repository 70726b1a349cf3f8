#pragma once

#include "ui/state/appearance.h"

namespace relaylens::overview {

/// One row of a server's details. Without a value, a heading.
struct Fact {
    QString label;
    state::Phrase value;
    /// What to copy, where `value` is cut short or has names for UUIDs.
    std::function<std::string()> whole;
};

std::vector<Fact> facts_about(const state::ViewState& view_state, const state::Server& server);

} // namespace relaylens::overview
