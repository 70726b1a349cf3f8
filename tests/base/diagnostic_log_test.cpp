#include "models/base/diagnostic_log.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens {
namespace {

using namespace testing;

class RecentDiagnostics : public Test {
protected:
    RecentDiagnostics() { keep_recent_diagnostics(); }
};

TEST_F(RecentDiagnostics, AreStampedAndCannotSteerATerminal) {
    diagnostic("{} says {}", "db1", "\x1b[2J\n{}\xff");
    EXPECT_THAT(recent_diagnostics().back(), AllOf(MatchesRegex("[-0-9]{10}T[:.0-9]{12}Z db1 .*"),
                                                   EndsWith(R"(db1 says \x1b[2J\n{}\xff)")));
}

TEST_F(RecentDiagnostics, ALongLineIsCut) {
    diagnostic("{}", std::string(100'000, 'x'));
    EXPECT_THAT(recent_diagnostics().back(), AllOf(SizeIs(Lt(4100)), EndsWith("x…")));
}

TEST_F(RecentDiagnostics, FrequentLinesPushOutOnlyTheirOwnKind) {
    diagnostic("lost {}", "db7");
    for (int poll = 1; poll <= 20'000; ++poll) {
        diagnostic("poll {}", poll);
        diagnostic("lag {}", poll);
    }
    const auto lines = recent_diagnostics();
    ASSERT_EQ(lines.size(), 5000U);
    EXPECT_EQ(std::ranges::count_if(lines, [](const auto& line) { return line.ends_with("lost db7"); }), 1);
    EXPECT_THAT(std::span(lines).last(3),
                ElementsAre(EndsWith("lag 19999"), EndsWith("poll 20000"), EndsWith("lag 20000")));
}

} // namespace
} // namespace relaylens
