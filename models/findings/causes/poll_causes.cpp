#include "models/findings/causes/poll_causes.h"

#include "models/findings/causes/cause_rules.h"
#include "models/topology/error_text.h"
#include "models/topology/graph.h"
#include "models/topology/health.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

bool cannot_connect(const ChannelStatus& status) {
    return status.receiver == ThreadState::Connecting &&
           (status.receiver_error.code == 0 ||
            classify(status.receiver_error) == ReceiverFault::CannotConnect);
}

std::optional<Diagnosis> as_stopped(const Server& replica, const ChannelStatus& status) {
    if (status.applier == ThreadState::Error) {
        const auto fault = applier_fault(status, *replica.status);
        return diagnosis_of(reason::ThreadFailed{Threads::Applier, {fault.code, {fault.message}}}, fault.gtid,
                            fault.table.empty() ? std::vector<std::string>() : std::vector{fault.table});
    }
    const bool applier = status.applier == ThreadState::Stopped;
    const bool receiver = status.receiver == ThreadState::Stopped;
    if (applier || receiver) {
        const auto threads = applier && receiver ? Threads::Both
                             : applier           ? Threads::Applier
                                                 : Threads::Receiver;
        auto diagnosis = diagnosis_of(reason::ThreadStopped{threads});
        diagnosis.repair = {{step::StartReplica{status.name, threads}}, replica.status};
        return diagnosis;
    }
    if (status.receiver != ThreadState::Running && !cannot_connect(status))
        return diagnosis_of(reason::ThreadFailed{Threads::Receiver, receiver_fault(status)});
    return std::nullopt;
}

std::optional<Diagnosis> as_upstream(const Evidence& evidence) {
    const auto& source = evidence.source;
    if (!is_answering(source) || source.channels.empty())
        return std::nullopt;
    const auto lag_of = [](const Channel& channel) { return lag_beyond(channel.lag, channel.path_delay); };
    const auto& above = *std::ranges::max_element(source.channels, {}, lag_of);
    const auto lag = lag_of(evidence.channel);
    const auto own = own_lag(evidence.channel);
    // With that much lag of its own, it gets a finding of its own, which must name its own cause.
    const bool adds_much = own >= evidence.thresholds.warning * 0.8 ||
                           own > lag / (evidence.previous == Cause::Upstream ? 2 : 4);
    if (adds_much || lag_of(above) < lag / 2 || above.source == evidence.replica.key)
        return std::nullopt;
    auto diagnosis = diagnosis_of(
        reason::SourceBehind{source.name, above.lag, std::max<Duration>(own, 0s), above.diagnosis});
    if (const auto& theirs = above.diagnosis) {
        diagnosis.tables = theirs->tables;
        if (names_gtid(*theirs))
            diagnosis.transaction = theirs->transaction;
    }
    return diagnosis;
}

std::optional<Diagnosis> as_cut_off(const Evidence& evidence) {
    const auto& channel = evidence.channel;
    // Only a source that answers us shows that the fault lies between the two.
    if (!is_answering(evidence.source) || !is_underfed(channel))
        return std::nullopt;
    const auto& source = evidence.source.name;
    if (cannot_connect(channel.status) && (evidence.underfed >= 1s || evidence.previous == Cause::Network))
        return diagnosis_of(reason::CannotReachSource{source, {channel.status.receiver_error.message}});
    if (channel.starved_for >= stall_time)
        return diagnosis_of(reason::NothingArrives{source, channel.status.received, *channel.starved_for});
    return std::nullopt;
}

} // namespace

Duration own_lag(const Channel& channel) {
    return lag_beyond(channel.hop_lag, channel.status.configured_delay);
}

bool is_underfed(const Channel& channel) {
    const auto& status = channel.status;
    // In any other state, the receiver is held up by its own disk or by the limit on relay log space.
    const bool listens = status.receiver == ThreadState::Connecting ||
                         status.receiver_activity.contains("to send event") ||
                         status.receiver_activity.contains("econnect");
    const auto on_the_way = lag_beyond(channel.receive_lag, status.configured_delay);
    return listens && on_the_way > 0s && on_the_way >= own_lag(channel) * 0.75;
}

std::optional<Diagnosis> diagnose_threads(const Server& replica, const ChannelStatus& status,
                                          std::string source_name) {
    if (auto stopped = as_stopped(replica, status); stopped || !cannot_connect(status))
        return stopped;
    return diagnosis_of(reason::Connecting{std::move(source_name), receiver_fault(status)});
}

std::optional<Diagnosis> diagnose_from_polls(const Evidence& evidence) {
    return as_stopped(evidence.replica, evidence.channel.status)
        .or_else([&] { return as_cut_off(evidence); })
        .or_else([&] { return as_upstream(evidence); });
}

} // namespace relaylens::replication
