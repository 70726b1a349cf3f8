#pragma once

#include "ui/board/appearance.h"

namespace relaylens::overview {

/// One row of a server's details. Without a value, a heading.
struct Fact {
    QString label;
    board::Phrase value;
    /// What to copy, where `value` is cut short or has names for UUIDs.
    std::function<std::string()> whole;
};

std::vector<Fact> facts_about(const board::Board& board, const board::Server& server);

} // namespace relaylens::overview
