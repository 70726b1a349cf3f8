#include "models/findings/causes/poll_causes.h"

#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/findings/causes/cause_rules.h"
#include "models/topology/error_text.h"
#include "models/topology/graph.h"
#include "models/topology/health.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

bool cannot_connect(const ChannelStatus& status) {
    return status.receiver == ThreadState::Connecting &&
           (status.receiver_error.code == 0 ||
            classify(status.receiver_error) == ReceiverFault::CannotConnect);
}

std::optional<Diagnosis> as_stopped(const ServerStatus& replica, const ChannelStatus& status) {
    const auto start = [&](std::string_view thread) {
        return start_replica_sql(replica, status.name, thread);
    };
    Diagnosis diagnosis{.cause = Cause::Stopped};
    if (status.applier == ThreadState::Error) {
        const auto fault = applier_fault(status, replica);
        diagnosis.summary = fmt::format("Its applier stopped on error {}.", fault.code);
        diagnosis.evidence = {fault.message};
        diagnosis.transaction = fault.gtid;
        if (!fault.table.empty())
            diagnosis.tables = {fault.table};
    } else if (status.applier == ThreadState::Stopped) {
        const bool both = status.receiver == ThreadState::Stopped;
        diagnosis.summary = both ? "Its replication is stopped." : "Its applier is stopped.";
        diagnosis.repair_sql = start(both ? "" : "SQL_THREAD");
    } else if (status.receiver == ThreadState::Stopped) {
        diagnosis.summary = "Its receiver is stopped.";
        diagnosis.repair_sql = start("IO_THREAD");
    } else if (status.receiver != ThreadState::Running && !cannot_connect(status)) {
        diagnosis.summary = fmt::format("Its receiver failed with error {}.", status.receiver_error.code);
        diagnosis.evidence = {status.receiver_error.message};
    } else {
        return std::nullopt;
    }
    return diagnosis;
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
    Diagnosis diagnosis{
        .cause = Cause::Upstream,
        .summary = fmt::format("Its source {} is itself behind.", source.name),
        .evidence = {fmt::format("{} is {} behind, and this hop adds {}.", source.name, describe(above.lag),
                                 format_duration(std::max<Duration>(own, 0s)))}};
    if (const auto& reason = above.diagnosis) {
        diagnosis.evidence.push_back(fmt::format("{}: {}", source.name, reason->summary));
        diagnosis.tables = reason->tables;
        if (names_gtid(*reason))
            diagnosis.transaction = reason->transaction;
    }
    return diagnosis;
}

std::optional<Diagnosis> as_cut_off(const Evidence& evidence) {
    const auto& channel = evidence.channel;
    // Only a source that answers us shows that the fault lies between the two.
    if (!is_answering(evidence.source) || !is_underfed(channel))
        return std::nullopt;
    const auto& source = evidence.source.name;
    Diagnosis diagnosis{.cause = Cause::Network};
    if (cannot_connect(channel.status) && (evidence.underfed >= 1s || evidence.previous == Cause::Network)) {
        diagnosis.summary = fmt::format("It cannot connect to {}, which is up.", source);
        if (channel.status.receiver_error.code != 0)
            diagnosis.evidence.push_back(channel.status.receiver_error.message);
    } else if (channel.starved_for >= stall_time) {
        diagnosis.summary = fmt::format("Nothing arrives from {}, which is up and has more to send.", source);
        diagnosis.evidence.push_back(fmt::format("Its receiver has stood at {} for {}.",
                                                 channel.status.received.text(),
                                                 format_duration(*channel.starved_for)));
    } else {
        return std::nullopt;
    }
    return diagnosis;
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

std::optional<Diagnosis> diagnose_threads(const ServerStatus& replica, const ChannelStatus& status,
                                          std::string_view source_name) {
    if (auto stopped = as_stopped(replica, status); stopped || !cannot_connect(status))
        return stopped;
    const auto& error = status.receiver_error;
    if (error.code == 0)
        return Diagnosis{.summary = fmt::format("Its receiver is still connecting to {}.", source_name)};
    return Diagnosis{.summary = fmt::format("Its receiver cannot connect to {}.", source_name),
                     .evidence = {fmt::format("Error {}: {}", error.code, error.message)}};
}

std::optional<Diagnosis> diagnose_from_polls(const Evidence& evidence) {
    return as_stopped(*evidence.replica.status, evidence.channel.status)
        .or_else([&] { return as_cut_off(evidence); })
        .or_else([&] { return as_upstream(evidence); });
}

} // namespace relaylens::replication
