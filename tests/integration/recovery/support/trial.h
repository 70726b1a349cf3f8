#pragma once

#include "tests/integration/recovery/support/testbed.h"

namespace relaylens::test::undo {

struct Verdict {
    enum class Outcome { Restored, Refused, Failed };

    Outcome outcome = Outcome::Failed;
    /// One of a few phrases, fit for counting.
    std::string reason;
    /// All SQL, the command line, the script and the rows that are wrong.
    std::string reproduction;
};

/// Makes the mistake that the seed and flavour give, has Relaylens and the mysql client undo it, and judges
/// the rows that result.
Verdict run_trial(Testbed& testbed, unsigned seed);

} // namespace relaylens::test::undo
