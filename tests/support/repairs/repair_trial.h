#pragma once

#include "tests/support/repairs/pair.h"

namespace relaylens::test {

struct RepairVerdict {
    enum class Outcome {
        Repaired,  ///< The replica caught up.
        Refused,   ///< By `why` or by its script, with nothing changed.
        Disturbed, ///< Something happened before the script ran, and it did no harm.
        NoStop,    ///< The drift stopped nothing, or not with error 1062 or 1032.
    };

    Outcome outcome = Outcome::NoStop;
    std::string reason; ///< Of a refusal, or the other error.
};

/// Creates the accounts that trials use.
void prepare_for_trials(Pair& pair);

/// Stops the replica by random drift, and repairs it. A repair may only remove rows that the source did not
/// have at the replica's position and add those that it had. Throws an Error with the whole story otherwise.
RepairVerdict run_repair_trial(Pair& pair, unsigned seed);

} // namespace relaylens::test
