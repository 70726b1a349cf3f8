#include "models/topology/wording.h"

#include "models/base/text.h"

#include <array>
#include <utility>

namespace relaylens::replication {

std::string describe(const Lag& lag) {
    if (lag.value)
        return format_duration(*lag.value);
    if (lag.at_least > Duration::zero())
        return "≥ " + format_duration(*lag.at_least);
    return "unknown";
}

std::string_view name_of(ThreadState state) {
    return std::array{"running", "connecting", "stopped", "error"}[std::to_underlying(state)];
}

std::string_view name_of(Health health) {
    return std::array{
        "unknown", "source", "in sync", "lagging", "stalled", "stopped", "error"}[std::to_underlying(health)];
}

std::string_view name_of(Severity severity) {
    return std::array{"advice", "warning", "critical"}[std::to_underlying(severity)];
}

std::string executed_gtids(const ServerStatus& status) {
    return status.settings->mariadb ? status.mariadb_logged.text() : status.executed.text();
}

std::string source_address(const ChannelStatus& channel) {
    return host_and_port(channel.source_host, channel.source_port);
}

std::string channel_name(const Server& replica, const Channel& channel) {
    const bool unnamed = channel.status.name.empty() || channel.group_applier;
    return unnamed ? replica.name : replica.name + " (channel " + channel.status.name + ')';
}

} // namespace relaylens::replication
