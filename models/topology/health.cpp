#include "models/topology/health.h"

#include "models/topology/graph.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

/// Too little for a finding, but more than "in sync" can honestly cover.
constexpr Duration noticeable_lag = std::chrono::seconds(2);

Health health_of(const Channel& channel, const LagThresholds& thresholds) {
    const auto& status = channel.status;
    if (status.applier == ThreadState::Error ||
        (status.receiver != ThreadState::Running && status.receiver_error.code != 0))
        return Health::Error;
    if (status.applier == ThreadState::Stopped || status.receiver == ThreadState::Stopped)
        return Health::Stopped;
    if (channel.starved_for >= stall_time || status.receiver == ThreadState::Connecting)
        return Health::Stalled;
    if (lag_beyond(channel.lag, channel.path_delay) >= std::min(noticeable_lag, thresholds.warning))
        return Health::Lagging;
    return channel.lag.value ? Health::InSync : Health::Unknown;
}

} // namespace

Duration lag_beyond(const Lag& lag, Duration delay) {
    return lag.value.value_or(lag.at_least.value_or(Duration())) - delay;
}

void assess_health(Server& server, const LagThresholds& thresholds) {
    if (!is_answering(server) || server.status->missing_grants.contains(Privilege::ReplicaStatus))
        return;
    server.health = Health::Source;
    bool partly_unknown = false;
    for (auto& channel : server.channels) {
        channel.health = health_of(channel, thresholds);
        server.health = std::max(server.health, channel.health);
        partly_unknown |= channel.health == Health::Unknown;
    }
    if (partly_unknown && server.health <= Health::InSync)
        server.health = Health::Unknown;
    if (server.status->binlog_stalled_for)
        server.health = std::max(server.health, Health::Stalled);
    const auto own = std::ranges::find(server.status->group, server.uuid, &GroupMember::uuid);
    if (own != server.status->group.end() && (own->state == "OFFLINE" || own->state == "ERROR"))
        server.health = std::max(server.health, own->state == "ERROR" ? Health::Error : Health::Stopped);
}

} // namespace relaylens::replication
