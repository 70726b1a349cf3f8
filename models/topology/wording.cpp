#include "models/topology/wording.h"

#include "models/base/text.h"
#include "models/topology/progress.h"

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
    return has_gtid_domains(status) ? status.mariadb_logged.text() : status.executed.text();
}

std::string errant_gtids(const Server& server) {
    auto text = server.errant.text();
    for (const auto& last : server.mariadb_errant)
        text += (text.empty() ? "" : ",") + last.text();
    return text;
}

void restore_gtids(std::string_view executed, std::string_view errant, Server& server, ServerStatus& status) {
    if (has_gtid_domains(status)) {
        status.mariadb_logged = gtid::MariadbPosition::parse(executed);
        const auto position = gtid::MariadbPosition::parse(errant);
        server.mariadb_errant.assign(position.gtids().begin(), position.gtids().end());
    } else {
        status.executed = gtid::GtidSet::parse(executed);
        server.errant = gtid::GtidSet::parse(errant);
    }
}

std::vector<std::pair<std::string_view, std::string>> domain_positions(const ServerStatus& status) {
    if (!has_gtid_domains(status))
        return {};
    return {{"gtid_binlog_pos", status.mariadb_logged.text()},
            {"gtid_slave_pos", status.mariadb_replicated.text()}};
}

std::string source_address(const ChannelStatus& channel) {
    return host_and_port(channel.source_host, channel.source_port);
}

std::string channel_name(const Server& replica, const Channel& channel) {
    const bool unnamed = channel.status.name.empty() || !traits_of(channel.kind).has_replica_status;
    return unnamed ? replica.name : replica.name + " (channel " + channel.status.name + ')';
}

} // namespace relaylens::replication
