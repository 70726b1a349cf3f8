#pragma once

#include "models/monitor/past_spike.h"
#include "tests/support/causes/scenarios.h"
#include "tests/support/monitoring/snapshot_waiter.h"

namespace relaylens::test {

/// How the monitor did on one staging, from before its lag began until the replica had caught up.
struct Trial {
    /// The lag at which it first gave the right cause, transaction, table and KILL.
    std::optional<Duration> named_at;
    /// Every other cause that it gave, and the right one with another transaction or KILL.
    std::vector<std::string> wrong;
    /// How often the right cause came back after it had gone.
    unsigned flaps = 0;
    std::string story; ///< Each change of diagnosis, a line each.
    replication::Diagnosis second_opinion;
    monitor::Spike spike;
    Truth truth;
};

/// Whether a new monitor is asked once the fault is named, as a one-shot `status` is.
enum class SecondOpinion : bool { No, Yes };
Trial run_trial(Stage& stage, SnapshotWaiter& watch, const Scenario& scenario, unsigned round,
                SecondOpinion second);

const demo::Server& lagging_in(const Stage& stage, const Truth& truth);

/// Whether a diagnosis that has a cause has the staged one, and blames no other transaction or connection.
bool is_true(const replication::Diagnosis& diagnosis, const Scenario& scenario, const Truth& truth);

/// Each KILL that a repair may run, in its quotes.
std::string kills_in(std::string_view sql);

} // namespace relaylens::test
