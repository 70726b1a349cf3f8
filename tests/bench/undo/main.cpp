#include "models/base/text_table.h"
#include "tests/integration/recovery/support/trial.h"
#include "tests/support/flavours.h"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace relaylens::test::undo {
namespace {

using Counts = std::map<demo::Flavour, unsigned>;
/// By outcome and reason. The empty reason has the sum.
using Tally = std::map<std::pair<Verdict::Outcome, std::string>, Counts>;

void print(const Tally& tally, const std::vector<demo::Flavour>& flavours, std::size_t trials) {
    std::vector<TextTable::Column> columns{{format_count(trials, "undo")}};
    for (const auto flavour : flavours)
        columns.push_back({std::string(name_of(flavour)), TextTable::Align::Right});
    columns.push_back({"share", TextTable::Align::Right});
    TextTable table(columns);
    for (auto [kind, counts] : tally) {
        const auto& [outcome, reason] = kind;
        std::vector<std::string> cells{
            reason.empty() ? std::array{"restored", "refused", "FAILED"}[std::to_underlying(outcome)]
                           : "  " + reason};
        double sum = 0;
        for (const auto flavour : flavours) {
            cells.push_back(format_count(counts[flavour]));
            sum += counts[flavour];
        }
        cells.push_back(fmt::format("{:.1f}%", 100 * sum / static_cast<double>(trials)));
        table.add(cells);
    }
    for (const auto& line : table.lines())
        fmt::println("{}", line);
}

bool prove(unsigned first_seed, unsigned count) {
    const auto flavours = flavours_under_test();
    Tally tally;
    for (const auto flavour : flavours) {
        Testbed testbed(flavour);
        for (auto seed = first_seed; seed < first_seed + count; ++seed) {
            const auto verdict = run_trial(testbed, seed);
            ++tally[{verdict.outcome, ""}][flavour];
            ++tally[{verdict.outcome, verdict.reason}][flavour];
            if (verdict.outcome == Verdict::Outcome::Failed || count == 1) {
                fmt::println("{}", verdict.reproduction);
                std::fflush(stdout);
            }
        }
    }
    print(tally, flavours, count * flavours.size());
    return !tally.contains({Verdict::Outcome::Failed, ""});
}

} // namespace
} // namespace relaylens::test::undo

int main(int argc, char** argv) try {
    using namespace relaylens;
    const auto first_seed = argc == 3 ? parse_number<unsigned>(argv[1]) : std::nullopt;
    const auto count = argc == 3 ? parse_number<unsigned>(argv[2]) : std::nullopt;
    if (!first_seed || !count)
        throw UsageError("undo_bench FIRST_SEED COUNT");
    return test::undo::prove(*first_seed, *count) ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
