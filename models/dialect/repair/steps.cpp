#include "models/dialect/repair/steps.h"

#include "models/topology/variables.h"

#include <algorithm>

namespace relaylens::replication {

RepairSteps set_variable(const ServerSettings& settings, std::string_view variable, std::string_view value) {
    const auto name = own_name(settings, variable);
    return {step::SetVariable{name, std::string(value), true},
            step::OptionFileLine{name, std::string(value)}};
}

RepairSteps set_at_restart(const ServerSettings& settings, std::string_view variable,
                           std::string_view value) {
    return {step::OptionFileLine{own_name(settings, variable), std::string(value), true}};
}

RepairSteps while_stopped(std::span<const ChannelStatus> channels, Threads threads, const RepairSteps& change,
                          FailedThreads failed) {
    const auto is_to_run = [&](ThreadState state) {
        return state != ThreadState::Stopped &&
               (state != ThreadState::Error || failed == FailedThreads::Restarted);
    };
    RepairSteps stop, start;
    for (const auto& channel : channels) {
        const bool applier = threads != Threads::Receiver && is_to_run(channel.applier);
        const bool receiver = threads != Threads::Applier && is_to_run(channel.receiver);
        if (!applier && !receiver)
            continue;
        const auto running = applier && receiver ? Threads::Both
                             : applier           ? Threads::Applier
                                                 : Threads::Receiver;
        stop.emplace_back(step::StopReplica{channel.name, running});
        start.emplace_back(step::StartReplica{channel.name, running});
    }
    return stop + change + start;
}

RepairSteps commit_empty_transactions(const gtid::GtidSet& gtids) {
    constexpr std::uint64_t max_empty_transactions = 100;
    if (gtids.empty() || gtids.count() > max_empty_transactions)
        return {};
    return {step::CommitEmptyTransactions{gtids}};
}

bool has_kill(const RepairSteps& steps) {
    return std::ranges::any_of(steps,
                               [](const auto& one) { return std::holds_alternative<step::Kill>(one); });
}

bool needs_restart(const RepairSteps& steps) {
    return std::ranges::any_of(steps, [](const RepairStep& one) {
        const auto* line = std::get_if<step::OptionFileLine>(&one);
        return line && line->needs_restart;
    });
}

} // namespace relaylens::replication
