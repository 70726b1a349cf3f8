#include "tests/integration/recovery/support/trial.h"
#include "tests/support/flavours.h"

#include <gmock/gmock.h>

namespace relaylens::test::undo {
namespace {

class RandomMistakes : public testing::TestWithParam<demo::Flavour> {};

/// `./dev bench undo` goes on from here.
TEST_P(RandomMistakes, AreUndoneWhollyOrNotAtAll) {
    Testbed testbed(GetParam());
    unsigned restored = 0;
    // The last keeps the later DELETE of a row that the mistake had replaced.
    for (const unsigned seed : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 3038}) {
        const auto verdict = run_trial(testbed, seed);
        EXPECT_TRUE(verdict.outcome != Verdict::Outcome::Failed) << verdict.reproduction;
        restored += verdict.outcome == Verdict::Outcome::Restored;
    }
    EXPECT_GT(restored, 0U);
}

RELAYLENS_ON_EACH_FLAVOUR(RandomMistakes);

} // namespace
} // namespace relaylens::test::undo
