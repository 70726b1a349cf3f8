#include "models/findings/rules/rules.h"
#include "models/topology/health.h"

#include <algorithm>
#include <ranges>

namespace relaylens::replication {
namespace {

constexpr Code lagging = fact::ReplicaLagging::code;

/// Lag must fall this far below a threshold to leave it, so that lag near one does not flap.
constexpr double release = 0.8;

std::optional<Severity> severity_of(Duration lag, const RuleContext& context, const Server& replica,
                                    const Channel& channel) {
    const auto standing = std::ranges::find_if(context.standing, [&](const Finding& finding) {
        return finding.code == lagging && finding.server == replica.key &&
               finding.channel == channel.status.name;
    });
    for (const auto& [severity, threshold] : {std::pair(Severity::Critical, context.thresholds.critical),
                                              std::pair(Severity::Warning, context.thresholds.warning)}) {
        const bool held = standing != context.standing.end() && standing->severity >= severity;
        if (lag >= threshold * (held ? release : 1.0))
            return severity;
    }
    return std::nullopt;
}

/// Whether a finding that is not muted already says why nothing comes through this channel.
bool is_broken(const Server& replica, const Channel& channel, const RuleContext& context,
               const PendingFindings& found) {
    bool has_muted_fault = false;
    for (const auto& other : found | std::views::transform(&PendingFinding::finding)) {
        if (other.server != replica.key)
            continue;
        const bool of_channel = other.channel == channel.status.name && other.code.stops_thread();
        if (context.is_muted(other))
            has_muted_fault = true;
        else if (other.code.stops == Stops::Server || (of_channel && channel.health >= Health::Stalled))
            return true;
    }
    // What stops it may have its finding on another server, such as its source.
    return channel.health >= Health::Stalled && !has_muted_fault;
}

/// Whether the source is behind for a reason that gets a finding of its own.
bool is_held_up(const Server& source, const RuleContext& context, const PendingFindings& found) {
    return is_answering(source) && std::ranges::any_of(source.channels, [&](const Channel& channel) {
               return is_broken(source, channel, context, found) ||
                      (lag_beyond(channel.lag, channel.path_delay) >= context.thresholds.warning * release &&
                       !context.is_muted(source, lagging));
           });
}

} // namespace

void suspect_lag(const RuleContext& context, PendingFindings& found) {
    for (const auto& replica : context.servers) {
        for (const auto& channel : replica.channels) {
            if (!is_examined(replica))
                continue;
            const bool inherits = is_held_up(*context.graph.source_of(channel), context, found);
            const auto lag = inherits ? lag_beyond(channel.hop_lag, channel.status.configured_delay)
                                      : lag_beyond(channel.lag, channel.path_delay);
            const auto severity = severity_of(lag, context, replica, channel);
            if (!severity || is_broken(replica, channel, context, found))
                continue;
            found.emplace_back(lagging_finding(replica, channel)).finding.severity = *severity;
        }
    }
}

} // namespace relaylens::replication
