#include "tests/support/causes/trial.h"

#include "models/report/words/words.h"
#include "models/topology/health.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using namespace replication;

/// A fault that is not named after this long counts as missed.
constexpr Duration time_to_name = 30s;

/// As long as `status` waits for a snapshot to settle.
constexpr Duration one_shot_limit = 8s;

bool is_complete(const Diagnosis& diagnosis, const Scenario& scenario, const Truth& truth) {
    return diagnosis.cause == scenario.cause && is_true(diagnosis, scenario, truth) &&
           (truth.transactions.empty() || !diagnosis.transaction.empty()) &&
           (truth.table.empty() || std::ranges::contains(diagnosis.tables, truth.table)) &&
           (truth.kill.empty() || !truth.kill_is_visible || !diagnosis.repair.sql().empty());
}

bool is_caught_up(const Snapshot& snapshot) {
    return std::ranges::all_of(snapshot.servers, [](const Server& server) {
        return server.health == Health::Source ||
               (server.health == Health::InSync && server.channels.front().lag.value < 400ms);
    });
}

class Jury {
public:
    Jury(const Stage& stage, const Scenario& scenario, Trial& trial)
        : lagging_(lagging_in(stage, trial.truth)), scenario_(scenario), trial_(trial) {}

    void hear(const Snapshot& snapshot) {
        const auto& channel = channel_in(snapshot, lagging_);
        const auto lag = lag_beyond(channel.lag, 0s);
        auto& spike = trial_.spike;
        if (lag > spike.peak_lag)
            spike = {spike.peak_lag < 1s ? snapshot.time - lag : spike.from, snapshot.time, snapshot.time,
                     lag};
        over_ = spike.peak_lag > 2s && lag < 400ms;

        const auto diagnosis = channel.diagnosis ? *channel.diagnosis : Diagnosis();
        const auto line =
            fmt::format("{} | {} | {} | {}", diagnosis.cause ? name_of(*diagnosis.cause) : "-",
                        report::words_of(diagnosis).summary, diagnosis.transaction, diagnosis.repair.sql());
        if (std::exchange(last_line_, line) != line)
            trial_.story += fmt::format("  at {}: {} | {}\n", format_duration(lag), line,
                                        report::words_of(diagnosis).evidence);
        if (diagnosis.cause && !is_true(diagnosis, scenario_, trial_.truth))
            trial_.wrong.push_back(line);
        const bool has_cause = diagnosis.cause.has_value();
        if (!std::exchange(had_cause_, has_cause) && has_cause && trial_.named_at)
            ++trial_.flaps;
        if (!trial_.named_at && channel.diagnosis && is_complete(diagnosis, scenario_, trial_.truth))
            trial_.named_at = lag;
    }

    /// The lag has come and gone.
    bool is_over() const { return over_; }

private:
    const demo::Server& lagging_;
    const Scenario& scenario_;
    Trial& trial_;
    std::string last_line_;
    bool had_cause_ = false;
    bool over_ = false;
};

/// Returns every snapshot that comes while `work` is done.
std::vector<monitor::SnapshotPtr> watch_during(SnapshotWaiter& watch, const std::function<void()>& work) {
    std::vector<monitor::SnapshotPtr> seen;
    for (auto done = std::async(std::launch::async, work);; seen.push_back(watch.next())) {
        if (done.wait_for(0s) == std::future_status::ready) {
            done.get();
            return seen;
        }
    }
}

} // namespace

const demo::Server& lagging_in(const Stage& stage, const Truth& truth) {
    return truth.is_chained ? stage.chained() : stage.replica();
}

std::string kills_in(std::string_view sql) {
    std::string kills;
    for (auto at = sql.find("'KILL "); at != std::string_view::npos; at = sql.find("'KILL ", at + 1))
        kills += sql.substr(at, sql.find('\'', at + 1) + 1 - at);
    return kills;
}

bool is_true(const Diagnosis& diagnosis, const Scenario& scenario, const Truth& truth) {
    return diagnosis.cause == scenario.cause &&
           (truth.transactions.empty() || diagnosis.transaction.empty() ||
            std::ranges::contains(truth.transactions, diagnosis.transaction)) &&
           (!diagnosis.repair.sql().contains("KILL") || kills_in(diagnosis.repair.sql()) == truth.kill);
}

Trial run_trial(Stage& stage, SnapshotWaiter& watch, const Scenario& scenario, unsigned round,
                SecondOpinion second) {
    const auto act = scenario.prepare(stage, round);
    watch.until(is_caught_up);
    Trial trial;
    const auto during_staging = watch_during(watch, [&] { trial.truth = act(); });
    Jury jury(stage, scenario, trial);
    for (const auto& snapshot : during_staging)
        jury.hear(*snapshot);
    for (const auto end = instant_now() + time_to_name;
         instant_now() < end && !jury.is_over() && !trial.named_at;)
        jury.hear(*watch.next());
    const auto ask_anew = [&] {
        if (second == SecondOpinion::No)
            return;
        const auto end = instant_now() + one_shot_limit;
        const auto snapshot = SnapshotWaiter(stage.servers(), 250ms).until([&](const Snapshot& seen) {
            return seen.settled || instant_now() > end;
        });
        if (const auto diagnosis = channel_in(*snapshot, lagging_in(stage, trial.truth)).diagnosis)
            trial.second_opinion = *diagnosis;
    };
    for (const auto& snapshot : watch_during(watch, ask_anew))
        jury.hear(*snapshot);
    const auto during_cure = watch_during(watch, [&] {
        stage.clear();
        if (trial.truth.cure)
            trial.truth.cure();
        stage.wait_until_caught_up();
    });
    for (const auto& snapshot : during_cure)
        jury.hear(*snapshot);
    return trial;
}

} // namespace relaylens::test
