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
    for (unsigned seed = 1; seed <= 12; ++seed) {
        const auto verdict = run_trial(testbed, seed);
        EXPECT_TRUE(verdict.outcome != Verdict::Outcome::Failed) << verdict.reproduction;
        restored += verdict.outcome == Verdict::Outcome::Restored;
    }
    EXPECT_GT(restored, 0U);
}

RELAYLENS_ON_EACH_FLAVOUR(RandomMistakes);

} // namespace
} // namespace relaylens::test::undo
