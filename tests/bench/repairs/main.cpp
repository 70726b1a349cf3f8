#include "tests/support/repairs/repair_trial.h"

#include <fmt/format.h>

#include <iostream>
#include <regex>

namespace relaylens::bench {
namespace {

using Outcome = test::RepairVerdict::Outcome;

/// Returns how many went wrong. A seed always meets the same positioning.
int run_seeds(demo::Flavour flavour, unsigned first, unsigned count) {
    const auto positionings = test::positionings_of(flavour);
    const std::regex particulars(R"(Step \d+: |Reason: | at bin\.[\d:]+|(127\.0\.0\.1|bin\.\d+):\d+|'$)");
    std::map<Outcome, int> outcomes;
    std::map<std::string, int> reasons;
    int wrong = 0;
    for (std::size_t turn = 0; turn < positionings.size(); ++turn) {
        std::optional<test::Pair> pair;
        for (unsigned seed = first; seed < first + count; ++seed) {
            if (seed % positionings.size() != turn)
                continue;
            if (!pair)
                test::prepare_for_trials(pair.emplace(flavour, positionings[turn]));
            try {
                const auto verdict = test::run_repair_trial(*pair, seed);
                ++outcomes[verdict.outcome];
                if (!verdict.reason.empty())
                    ++reasons[std::regex_replace(verdict.reason, particulars, "").substr(0, 100)];
            } catch (const Error& fault) {
                ++wrong;
                std::cerr << fault.what() << "\n\n";
            }
        }
    }
    const int refused = outcomes[Outcome::Refused], asked = refused + outcomes[Outcome::Repaired];
    fmt::println(
        "{}: {} seeds, {} wrong. Of {} stops, {} were repaired and {} refused ({:.0f}%). {} scripts met "
        "a disturbance and did no harm. {} seeds gave no such stop.",
        name_of(flavour), count, wrong, asked, outcomes[Outcome::Repaired], refused,
        100.0 * refused / std::max(asked, 1), outcomes[Outcome::Disturbed], outcomes[Outcome::NoStop]);
    for (const auto& [reason, times] : reasons)
        fmt::println("{:6}  {}", times, reason);
    return wrong;
}

} // namespace
} // namespace relaylens::bench

int main(int argc, char** argv) {
    using namespace relaylens;
    try {
        if (argc != 4)
            throw UsageError("usage: repair_bench SERVER FIRST-SEED COUNT");
        return bench::run_seeds(demo::parse_flavour(argv[1]), parse_number<unsigned>(argv[2]).value(),
                                parse_number<unsigned>(argv[3]).value()) > 0;
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return 1;
    }
}
