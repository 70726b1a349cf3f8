#include "models/base/text.h"
#include "models/report/words/words.h"
#include "tests/support/causes/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;

/// Enough for each variant of a decoy.
constexpr unsigned decoy_rounds = 2;

constexpr auto row_format = "{:28} {:>6} {:>9} {:>7} {:>10} {:>9} {:>10}";

/// How often one way of asking named the staged cause, and how often another.
struct Tally {
    unsigned right = 0;
    unsigned wrong = 0;

    void add(const replication::Diagnosis& diagnosis, const Scenario& scenario, const Truth& truth) {
        if (diagnosis.cause)
            ++(is_true(diagnosis, scenario, truth) ? right : wrong);
    }
    std::string text() const { return fmt::format("{} / {}", right, wrong); }
};

struct Score {
    unsigned staged = 0;
    unsigned flapped = 0;
    Tally watching;
    Tally one_shot;
    Tally afterwards;
    std::vector<Duration> lags;

    void add(const Scenario& scenario, const Trial& trial, const replication::Diagnosis& past) {
        ++staged;
        watching.right += trial.named_at.has_value();
        watching.wrong += !trial.wrong.empty();
        flapped += trial.flaps > 0;
        one_shot.add(trial.second_opinion, scenario, trial.truth);
        afterwards.add(past, scenario, trial.truth);
        if (trial.named_at)
            lags.insert(std::ranges::upper_bound(lags, *trial.named_at), *trial.named_at);
    }

    unsigned wrong() const { return watching.wrong + one_shot.wrong + afterwards.wrong; }

    void print(std::string_view name) const {
        fmt::println(row_format, name, staged, watching.text(), flapped,
                     lags.empty() ? "-" : format_duration(lags[lags.size() / 2]), one_shot.text(),
                     afterwards.text());
        std::fflush(stdout);
    }
};

/// With `only`, runs just those scenarios, and tells the story of each staging.
bool measure(demo::Flavour flavour, unsigned rounds, std::span<const std::string_view> only) {
    Stage stage(flavour);
    SnapshotWaiter watch(stage.servers(), 1s);
    fmt::println(row_format, fmt::format("{}: right / wrong", name_of(flavour)), "staged", "watching",
                 "flapped", "median lag", "one-shot", "afterwards");
    Score causes;
    Score decoys;
    for (const auto& scenario : scenarios()) {
        if (!only.empty() && !std::ranges::contains(only, scenario.name))
            continue;
        Score score;
        for (unsigned round = 0; round < (scenario.decoy ? std::min(rounds, decoy_rounds) : rounds);
             ++round) {
            const auto trial = run_trial(stage, watch, scenario, round, SecondOpinion::Yes);
            const auto& source = trial.truth.is_chained ? stage.replica() : stage.source();
            const auto past = monitor::diagnose_past(
                source.monitor_login(), lagging_in(stage, trial.truth).monitor_login(), trial.spike, {});
            const auto wrong_before = score.wrong();
            score.add(scenario, trial, past);
            (scenario.decoy ? decoys : causes).add(scenario, trial, past);
            if (!only.empty() || !trial.named_at || trial.flaps > 0 || score.wrong() > wrong_before)
                fmt::println(stderr, "{} {}, peak {}:\n{}  one-shot: {}\n  afterwards: {}", scenario.name,
                             round, format_duration(trial.spike.peak_lag), trial.story,
                             report::words_of(trial.second_opinion).summary, report::words_of(past).summary);
            // A fresh file keeps the look into the past short.
            stage.source().rotate_binlog();
        }
        score.print(scenario.name);
    }
    causes.print("all causes");
    decoys.print("all decoys");
    return causes.wrong() + decoys.wrong() == 0 && causes.watching.right * 10 >= causes.staged * 9;
}

} // namespace
} // namespace relaylens::test

int main(int argc, char** argv) try {
    using namespace relaylens;
    const std::vector<std::string_view> arguments(argv + 1, argv + argc);
    const auto rounds = arguments.size() >= 2 ? parse_number<unsigned>(arguments[1]) : std::nullopt;
    if (!rounds)
        throw UsageError("causes_bench FLAVOUR ROUNDS [SCENARIO...]");
    return test::measure(demo::parse_flavour(arguments[0]), *rounds, std::span(arguments).subspan(2)) ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
