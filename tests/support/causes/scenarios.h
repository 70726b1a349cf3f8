#pragma once

#include "models/findings/diagnosis.h"
#include "tests/support/causes/stage.h"

namespace relaylens::test {

/// What was staged, as the servers tell it.
struct Truth {
    /// Any of these is the right transaction. Empty if no single one is to blame.
    std::vector<std::string> transactions;
    std::string table;
    /// The KILL of the root of the lock chain, and whether this server shows enough to find it.
    std::string kill;
    bool kill_is_visible = true;
    bool is_chained = false;    ///< The server to diagnose is the replica's replica.
    std::function<void()> cure; ///< What Stage::clear does not undo.
};

struct Scenario {
    std::string_view name;
    std::optional<replication::Cause> cause; ///< Empty if naming any would be wrong.
    bool decoy = false;                      ///< It is made to look like another cause.
    /// Makes the tables, and returns what makes the lag. `round` counts from 0, and varies the sizes.
    std::function<Truth()> (*prepare)(Stage& stage, unsigned round) = nullptr;
};

std::span<const Scenario> scenarios();

} // namespace relaylens::test
